//! What a thread does besides counting when its process records for `cargo probe`.

#[cfg(unix)]
mod forks;
mod owners;
#[cfg(target_os = "linux")]
pub mod spawning;

pub(crate) use crate::recording::IS_ON;
pub(super) use crate::recording::{counter_words, note_loss};

use super::attachment::{self, exclusively};
use crate::counting::UnitRef;
use crate::recording::listing::{self, Main};
use crate::recording::{self, Naming, format};
use crate::sys;

#[cfg(windows)]
mod forks {
    pub(super) fn watch() {}
    pub(super) fn keep_counts_for_tools() {}
}

/// Runs after the units' constructors, so that a program that hits no probe is recorded too.
#[used]
// In Mach-O, even an empty static takes a byte, which would spoil the list.
#[cfg_attr(
    all(probe_recording, target_vendor = "apple"),
    unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs")
)]
#[cfg_attr(windows, unsafe(link_section = ".CRT$XCU"))]
#[cfg_attr(not(any(windows, target_vendor = "apple")), unsafe(link_section = ".init_array"))]
static CONSTRUCTOR: [extern "C" fn(); IS_ON as usize] = {
    extern "C" fn start() {
        start_with(Naming::ByContents);
    }
    [start; IS_ON as usize]
};

/// Starts the recording of an executable, whose units must have registered. That is cheaper than
/// the start of a library, which cannot tell by its file whether its units have been described.
pub fn start_program() {
    start_with(Naming::ByProgram);
}

/// Like [`start_program`], and keeps the counts of each test apart.
///
/// # Safety
///
/// `main` must be that of a program with libtest's harness, and must not have been called.
pub unsafe fn start_tests(main: Main) {
    forks::watch();
    // SAFETY: the caller vouches for `main`.
    let list = sys::keeping_errno(|| unsafe { listing::list_tests(main, attachment::has_block) });
    start_program();
    if let Ok(list) = list {
        exclusively(|| recording::note(format::TEST_LIST, 0, &[list.name]));
        owners::follow_tests(list.harness_runs_probes);
    }
}

fn start_with(naming: Naming) {
    exclusively(|| {
        forks::watch();
        recording::describe_new_units(naming)
    });
}

/// Whose counts those of the calling thread are.
pub(super) fn owner() -> u64 {
    forks::watch();
    owners::of_this_thread()
}

/// Whether several threads may count for `owner` in turn, for a limited time.
pub(super) fn is_shared(owner: u64) -> bool {
    owner & format::HELPERS != 0
}

/// Call it before a thread gets counters for a unit.
pub(super) fn note_use(_unit: UnitRef) {
    #[cfg(not(probe_counts_only))]
    if !probe_model::table::is_spliced(_unit.table) {
        forks::keep_counts_for_tools();
    }
    recording::describe_new_units(Naming::ByContents);
}
