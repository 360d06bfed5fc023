//! The recording of this process: its start, its forks and its failures.

use super::file::{CountsFile, Words};
use super::maps::{self, Naming};
use super::{folder, format, seal};
use crate::counting::{self, Extent, UnitRef, Word};
use crate::sys::{self, lock};
use std::io;
use std::sync::{Mutex, MutexGuard};

struct Recording {
    file: CountsFile,
    newest_described: Option<UnitRef>,
    maps: u64,
}

/// `None` before the start, and `Err` if that has failed.
type State = Option<Result<Recording, ()>>;

static RECORDING: Mutex<State> = Mutex::new(None);

/// Runs `work` on the recording, starting it if need be. A failure is noted for the report, and
/// the program goes on with counters in memory.
fn with_recording<T>(work: impl FnOnce(&mut Recording) -> io::Result<T>) -> Option<T> {
    let folder = folder()?;
    let mut state = lock(&RECORDING);
    let started = || Recording::start(folder).map_err(|error| seal::break_it(folder, &error));
    let recording = state.get_or_insert_with(started).as_mut().ok()?;
    work(recording).inspect_err(|_| recording.file.note_loss()).ok()
}

pub(crate) fn counter_words(length: usize, owner: u64) -> Option<&'static [Word]> {
    with_recording(|recording| recording.file.append_counters(owner, length))
}

/// Appends a record, and returns its contents.
pub(crate) fn note(kind: u64, owner: u64, words: &[u64]) -> Option<Words> {
    with_recording(|recording| recording.file.append(kind, owner, words.iter().copied()))
}

pub(crate) fn note_text(kind: u64, owner: u64, text: &[u8]) -> Option<()> {
    with_recording(|recording| recording.file.append_text(kind, owner, text))
}

pub(crate) fn note_loss() {
    // The caller may be a signal handler that has interrupted the holder of the lock.
    if let Some(folder) = folder() {
        seal::break_it(folder, &io::ErrorKind::Interrupted.into());
    }
}

/// Keeps whatever this process counts, as in a measured allocator, out of the run.
pub(super) fn leave_run() {
    if let Ok(recording) = lock(&RECORDING).get_or_insert(Err(()))
        && recording.file.append(format::ONLY_LISTS, 0, []).is_err()
    {
        recording.file.note_loss();
    }
}

pub(crate) fn describe_new_units(naming: Naming) -> Option<()> {
    with_recording(|recording| {
        let described = recording.newest_described;
        let units = counting::registered().take_while(move |&unit| Some(unit) != described);
        let Some(newest) = units.clone().next() else { return Ok(()) };
        recording.newest_described = Some(newest);
        let name = maps::describe(recording.file.folder, naming, units)?;
        recording.file.append(format::MAP, 0, [name])?;
        recording.maps += 1;
        Ok(())
    })
}

impl Recording {
    #[inline(never)]
    fn start(folder: &'static str) -> io::Result<Self> {
        seal::find(folder);
        let mut file = new_file(folder)?;
        file.append_text(format::PROGRAM, 0, sys::program_path(&mut [0; 4096]))?;
        let variables = [
            (format::NEXTEST_BINARY, c"NEXTEST_BINARY_ID"),
            (format::NEXTEST_TEST, format::NEXTEST_TEST_VARIABLE),
            (format::RUN, format::RUN_VARIABLE),
        ];
        for (kind, variable) in variables {
            sys::with_variable(variable, |value| file.append_text(kind, 0, value)).transpose()?;
        }
        // Cargo sets both for a build script. A test that imitates one has no jobserver.
        let is_set = |name| sys::with_variable(name, |_| ()).is_some();
        if is_set(c"CARGO_CFG_TARGET_ARCH") && is_set(c"CARGO_MAKEFLAGS") {
            file.append(format::IN_BUILD_SCRIPT, 0, [])?;
        }
        Ok(Self { file, newest_described: None, maps: 0 })
    }

    fn fork(
        &mut self,
        owner: u64,
        extents: impl Iterator<Item = &'static Extent> + Clone,
    ) -> io::Result<()> {
        // After a loss, some extents may lie among other memory.
        if self.file.has_lost() {
            return Err(io::ErrorKind::Other.into());
        }
        let parent = self.file.name;
        self.file = new_file(self.file.folder)?;
        self.file.append(format::FORK, owner, [(parent >> 64) as u64, parent as u64, self.maps])?;
        // SAFETY: the parent's file gave out the extents, and the child has forgotten all others.
        unsafe { self.file.take_over(owner, extents) }
    }
}

fn new_file(folder: &'static str) -> io::Result<CountsFile> {
    let mut file = CountsFile::create(folder)?;
    let (id, parent) = (std::process::id(), std::os::unix::process::parent_id());
    file.append(format::PROCESS, 0, [id.into(), parent.into(), sys::now()])?;
    Ok(file)
}

/// Keeps every other thread from changing the recording.
pub(crate) struct Frozen(MutexGuard<'static, State>);

impl Frozen {
    pub(crate) fn new() -> Self {
        Self(lock(&RECORDING))
    }

    /// In a forked child: goes on in a new file, with only these of the recording's extents.
    /// Returns whether they have moved there, and count from 0.
    pub(crate) fn part_from_parent(
        mut self,
        owner: u64,
        extents: impl Iterator<Item = &'static Extent> + Clone,
    ) -> bool {
        let Some(Ok(recording)) = &mut *self.0 else { return false };
        let Err(error) = recording.fork(owner, extents) else { return true };
        recording.file.note_loss();
        seal::break_it(recording.file.folder, &error);
        // The free part of the file may be the parent's.
        *self.0 = Some(Err(()));
        false
    }
}
