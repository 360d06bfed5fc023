//! What the versions share whose probes read their slot's flag.

use crate::counting::{UnitRef, Word};

pub(crate) const TESTS_SIGN: bool = false;

/// The current thread's counters for one function. It must not leave the thread, so a closure
/// makes its own and async code makes one for each probe.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Frame {
    pub(crate) counters: *const Word,
    pub(crate) unit: UnitRef,
}

impl Frame {
    /// # Safety
    ///
    /// Only the version for x86-64 needs anything.
    #[inline(always)]
    pub(crate) unsafe fn unit(self) -> UnitRef {
        self.unit
    }
}

macro_rules! frame {
    ($unit:expr, $counters:expr) => {
        $crate::counting::Frame { counters: $counters, unit: $unit }
    };
}

macro_rules! call_seldom {
    ($function:path, $handle:expr $(, const $slot:ident)?) => {
        $function($handle $(, $slot)?)
    };
}

pub(crate) use {call_seldom, frame};
