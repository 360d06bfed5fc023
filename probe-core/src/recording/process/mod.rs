//! The recording of this process: its start, its growth and its failures.

#[cfg(unix)]
pub(super) mod forked;

use super::file::{CountsFile, Words};
use super::maps::{self, Naming};
use super::{folder, format, seal};
use crate::counting::{self, UnitRef, Word};
use crate::sys::{self, Lock};
use std::io;

struct Recording {
    file: CountsFile,
    newest_described: Option<UnitRef>,
    maps: u64,
}

/// `None` before the start, and `Err` if that has failed.
type State = Option<Result<Recording, ()>>;

static RECORDING: Lock<State> = Lock::new(None);

/// Runs `work` on the recording, starting it if need be. A failure is noted for the report, and
/// the program goes on with counters in memory.
fn with_recording<T>(work: impl FnOnce(&mut Recording) -> io::Result<T>) -> Option<T> {
    let folder = folder()?;
    let Some(mut state) = RECORDING.hold() else {
        note_loss();
        return None;
    };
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
    if let Some(mut state) = RECORDING.hold()
        && let Ok(recording) = state.get_or_insert(Err(()))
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
}

fn new_file(folder: &'static str) -> io::Result<CountsFile> {
    let mut file = CountsFile::create(folder)?;
    let (id, parent) = (std::process::id(), sys::parent_id());
    file.append(format::PROCESS, 0, [id.into(), parent.into(), sys::now()])?;
    Ok(file)
}
