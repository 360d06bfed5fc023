//! The recording of this process: its start, its threads' names, its forks and its failures.

use super::file::{CountsFile, Words};
use super::{FOLDER, format, inherited, maps, seal};
use crate::counters::Block;
use crate::lock;
use crate::sys;
use crate::unit::{self, UnitRef};
use std::cell::Cell;
use std::io;
use std::mem::ManuallyDrop;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard};

struct Recording {
    folder: &'static str,
    file: CountsFile,
    newest_described: Option<UnitRef>,
    main_thread_name: [u8; sys::THREAD_NAME_BYTES],
    /// Before Rust 1.93 a new thread allocates before std has set its handle, and asking for the
    /// handle at that point aborts the process.
    has_probed_allocator: bool,
    last_owner: u64,
}

static RECORDING: Mutex<Option<Result<Recording, ()>>> = Mutex::new(None);

/// Runs after the units' constructors, so that a program that hits no probe is recorded too.
#[used]
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs"))]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
static CONSTRUCTOR: [extern "C" fn(); super::IS_ON as usize] = {
    extern "C" fn start() {
        sys::keeping_errno(describe_new_units);
    }
    [start; super::IS_ON as usize]
};

/// Runs `work` on the recording, starting it if need be. A failure is noted for the report, and
/// the program goes on with counters in memory.
fn with_recording<T>(work: impl FnOnce(&mut Recording) -> io::Result<T>) -> Option<T> {
    let folder = FOLDER?;
    let mut state = lock(&RECORDING);
    let started = || Recording::start(folder).map_err(|error| seal::break_it(folder, &error));
    let recording = state.get_or_insert_with(started).as_mut().ok()?;
    work(recording).inspect_err(|_| recording.file.note_loss()).ok()
}

pub(crate) fn counter_words(length: usize, owner: u64) -> Option<Words> {
    with_recording(|recording| recording.file.append(format::COUNTERS, owner, length))
}

pub(crate) fn note_loss() {
    // The caller may be a signal handler that has interrupted the holder of the lock.
    if let Some(folder) = FOLDER {
        seal::break_it(folder, &io::ErrorKind::Interrupted.into());
    }
}

pub(super) fn note_test_list(name: &str) {
    with_recording(|recording| recording.file.append_text(format::TEST_LIST, 0, name.as_bytes()));
}

/// Keeps whatever this process counts, as in a measured allocator, out of the run.
pub(super) fn leave_run() {
    if let Ok(recording) = lock(&RECORDING).get_or_insert(Err(()))
        && recording.file.append(format::ONLY_LISTS, 0, 0).is_err()
    {
        recording.file.note_loss();
    }
}

/// Call it before a thread gets counters for `unit`.
pub(crate) fn note_use(unit: UnitRef) {
    inherited::note_use(unit);
    describe_new_units();
}

fn describe_new_units() {
    with_recording(|recording| {
        let described = recording.newest_described;
        let units = unit::registered().take_while(move |&unit| Some(unit) != described);
        let Some(newest) = units.clone().next() else { return Ok(()) };
        recording.newest_described = Some(newest);
        let is_allocator =
            |unit: UnitRef| unit.type_name().ends_with("::dealloc::__probe_register");
        recording.has_probed_allocator |= units.clone().any(is_allocator);
        let name = maps::describe(recording.folder, sys::program_path(&mut [0; 4096]), units)?;
        recording.file.append_text(format::MAP, 0, name.as_str().as_bytes())
    });
}

/// A new owner for the calling thread if it has a name, which libtest makes the test's. Else 0.
pub(crate) fn thread_owner() -> u64 {
    thread_local!(static HAS_ASKED: Cell<bool> = const { Cell::new(false) });

    // A thread that has the main thread's name in the system was not named by Rust, and may not
    // be Rust's at all. One that asks twice is being torn down.
    let may_have_name = !HAS_ASKED.replace(true)
        && with_recording(|recording| {
            Ok(!recording.has_probed_allocator && sys::thread_name() != recording.main_thread_name)
        }) == Some(true);
    let thread =
        may_have_name.then(|| std::panic::catch_unwind(std::thread::current).ok()).flatten();
    let Some(name) = thread.as_ref().and_then(|thread| thread.name()) else { return 0 };
    let owner = with_recording(|recording| {
        recording.last_owner += 1;
        recording.file.append_text(format::THREAD, recording.last_owner, name.as_bytes())?;
        Ok(recording.last_owner)
    });
    owner.unwrap_or(0)
}

impl Recording {
    fn start(folder: &'static str) -> io::Result<Self> {
        seal::find(folder);
        let mut file = CountsFile::create(folder)?;
        file.append_text(format::PROGRAM, 0, sys::program_path(&mut [0; 4096]))?;
        let ids = [std::process::id(), std::os::unix::process::parent_id()];
        for (word, id) in file.append(format::PROCESS_IDS, 0, ids.len())?.iter().zip(ids) {
            word.store(id.into(), Relaxed);
        }
        let variables = [
            (format::NEXTEST_BINARY, c"NEXTEST_BINARY_ID"),
            (format::NEXTEST_TEST, c"NEXTEST_TEST_NAME"),
            (format::RUN, format::RUN_VARIABLE),
        ];
        for (kind, variable) in variables {
            sys::with_variable(variable, |value| file.append_text(kind, 0, value)).transpose()?;
        }
        // Cargo sets both for a build script. A test that imitates one has no jobserver.
        let is_set = |name| sys::with_variable(name, |_| ()).is_some();
        if is_set(c"CARGO_CFG_TARGET_ARCH") && is_set(c"CARGO_MAKEFLAGS") {
            file.append(format::IN_BUILD_SCRIPT, 0, 0)?;
        }
        sys::at_fork(before_fork, in_parent, in_child);
        Ok(Self {
            folder,
            file,
            newest_described: None,
            main_thread_name: sys::thread_name(),
            has_probed_allocator: false,
            last_owner: 0,
        })
    }
}

type Guard = MutexGuard<'static, Option<Result<Recording, ()>>>;

// The lock is held across a fork, or the child could inherit it from a thread that it lacks.
thread_local!(static FORKING: Cell<Option<ManuallyDrop<Guard>>> = const { Cell::new(None) });

extern "C" fn before_fork() {
    let state = lock(&RECORDING);
    if let Some(Ok(recording)) = &*state
        && sys::keeping_errno(|| inherited::save(recording.file.segments())).is_none()
    {
        recording.file.note_loss();
    }
    FORKING.set(Some(ManuallyDrop::new(state)));
}

extern "C" fn in_parent() {
    drop(FORKING.take().map(ManuallyDrop::into_inner));
}

extern "C" fn in_child() {
    let Some(mut state) = FORKING.take().map(ManuallyDrop::into_inner) else { return };
    sys::keeping_errno(|| {
        let Some(Ok(recording)) = &mut *state else { return };
        // The parent may have added chunks to these extents before they were copied.
        Block::all().for_each(Block::close_extent);
        if let Err(error) = recording.file.part_from_parent(recording.folder) {
            recording.file.note_loss();
            seal::break_it(recording.folder, &error);
            // The free part of the file is the parent's, and new counters there would overlap its own.
            *state = Some(Err(()));
        }
    });
}
