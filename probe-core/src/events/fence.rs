//! Orders a reader's hazard pointer against an editor's change of a list.

pub(super) use version::{interrupt_every_thread, on_every_thread, prepare, store};

/// Readers are many and editors few, so where the system can fence every thread on an editor's
/// behalf, readers need no fence of their own.
#[cfg(all(target_os = "linux", target_arch = "x86_64", not(any(probe_portable, miri))))]
mod version {
    use std::ffi::c_long;
    use std::sync::Once;
    use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
    use std::sync::atomic::{AtomicBool, AtomicPtr, compiler_fence};

    const PRIVATE_EXPEDITED: c_long = 8;
    const REGISTER_PRIVATE_EXPEDITED: c_long = 16;

    /// Written once, by an editor, before there is any list.
    static EDITORS_FENCE: AtomicBool = AtomicBool::new(false);

    fn membarrier(command: c_long) -> bool {
        const MEMBARRIER: c_long = 324;
        unsafe extern "C" {
            fn syscall(number: c_long, ...) -> c_long;
        }
        // SAFETY: the call takes three integers and touches none of the process's memory.
        crate::sys::keeping_errno(|| unsafe { syscall(MEMBARRIER, command, 0_i64, 0_i64) } == 0)
    }

    pub(in crate::events) fn prepare() {
        static ONCE: Once = Once::new();
        ONCE.call_once(|| EDITORS_FENCE.store(membarrier(REGISTER_PRIVATE_EXPEDITED), Relaxed));
    }

    #[inline(always)]
    pub(in crate::events) fn store(place: &AtomicPtr<()>, list: *mut ()) {
        if EDITORS_FENCE.load(Relaxed) {
            place.store(list, Release);
            compiler_fence(SeqCst);
        } else {
            place.store(list, SeqCst);
        }
    }

    /// Returns whether every reader's earlier stores can now be seen.
    pub(in crate::events) fn on_every_thread() -> bool {
        !EDITORS_FENCE.load(Relaxed) || interrupt_every_thread()
    }

    /// Returns whether every thread has finished the instruction that it was in.
    pub(in crate::events) fn interrupt_every_thread() -> bool {
        membarrier(PRIVATE_EXPEDITED)
    }
}

#[cfg(not(all(target_os = "linux", target_arch = "x86_64", not(any(probe_portable, miri)))))]
mod version {
    use std::sync::atomic::{AtomicPtr, Ordering::SeqCst};

    pub(in crate::events) fn prepare() {}

    #[inline(always)]
    pub(in crate::events) fn store(place: &AtomicPtr<()>, list: *mut ()) {
        place.store(list, SeqCst);
    }

    pub(in crate::events) fn on_every_thread() -> bool {
        true
    }

    pub(in crate::events) fn interrupt_every_thread() -> bool {
        false
    }
}
