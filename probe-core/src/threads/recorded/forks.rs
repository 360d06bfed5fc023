//! Gives a forked child a recording of its own.
//!
//! Only the forking thread goes on in the child, so only its counters move. The cost of a fork
//! therefore does not grow with the threads that the process has had.

use super::owners;
use crate::recording::{self, Frozen};
use crate::sys;
use crate::threads::Block;
use crate::threads::attachment::{BLOCK, BUSY};
use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Whether a probe has run that the program's own tools can see. If not, forks save nothing.
static TOOLS_SEE_COUNTS: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// The forking thread's owner, and the lock, which the child could otherwise inherit from a
    /// thread that it lacks.
    static FORKING: Cell<Option<(u64, ManuallyDrop<Frozen>)>> = const { Cell::new(None) };
}

pub(super) fn keep_counts_for_tools() {
    TOOLS_SEE_COUNTS.store(true, Relaxed);
}

/// Call it before the recording starts.
pub(super) fn watch() {
    static HANDLERS: sys::ForkHandlers = sys::ForkHandlers::new();
    HANDLERS.install(before, in_parent, in_child);
}

extern "C" fn before() {
    // A signal handler may have interrupted the holder of the lock.
    if BUSY.replace(true) {
        return;
    }
    sys::keeping_errno(|| {
        FORKING.set(Some((owners::of_this_thread(), ManuallyDrop::new(Frozen::new()))));
        let save = |block: &Block| block.inheritance.save(|| block.counters());
        if TOOLS_SEE_COUNTS.load(Relaxed) && Block::all().try_for_each(save).is_none() {
            recording::note_loss();
        }
    });
}

extern "C" fn in_parent() {
    if let Some((_, frozen)) = FORKING.take() {
        sys::keeping_errno(|| drop(ManuallyDrop::into_inner(frozen)));
        BUSY.set(false);
    }
}

extern "C" fn in_child() {
    sys::keeping_errno(|| {
        let Some((owner, frozen)) = FORKING.take() else { return recording::note_loss() };
        owners::give_process_to(owner);
        let own = BLOCK.get();
        let others = Block::all().filter(|&block| own.is_none_or(|own| !ptr::eq(own, block)));
        others.for_each(Block::leave_to_parent);
        let extents = own.into_iter().flat_map(|block| block.ledger.current_extents());
        let has_moved = ManuallyDrop::into_inner(frozen).part_from_parent(owner, extents);
        match own {
            Some(block) if has_moved => {
                block.ledger.forget_earlier();
                block.inheritance.receive();
            }
            // The room in the last extent is the parent's.
            Some(block) => _ = block.ledger.start_afresh(),
            None => {}
        }
        BUSY.set(false);
    });
}
