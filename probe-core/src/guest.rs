//! Runs the probes that were inserted at run time, as generated code runs its own.

use crate::counting::UnitRef;
use crate::{Call, NodeKind, Probe, Value};

impl Probe {
    /// Records one execution of a probe that was [inserted at run time](crate::insert_probe).
    /// For a function, listeners hear a call that returns at once.
    ///
    /// # Panics
    ///
    /// If `#[probe]` made the probe: only its own code may count it.
    #[inline]
    #[track_caller]
    pub fn hit(self) {
        if self.kind() == NodeKind::Function {
            drop(self.enter());
        } else {
            // SAFETY: such a unit has one slot.
            unsafe { self.run_time_unit().frame() }.hit::<0>();
        }
    }

    /// Like [`hit`](Self::hit), for a function of a guest language: listeners hear that the call
    /// has ended when the returned guard is dropped.
    ///
    /// # Panics
    ///
    /// If `#[probe]` made the probe.
    #[inline]
    #[track_caller]
    pub fn enter(self) -> Call {
        // SAFETY: such a unit has one slot.
        unsafe { self.run_time_unit().enter() }
    }

    /// Like [`enter`](Self::enter), with arguments for listeners to see.
    ///
    /// # Panics
    ///
    /// If `#[probe]` made the probe.
    #[track_caller]
    pub fn enter_with(self, arguments: &[Value<'_>]) -> Call {
        let unit = self.run_time_unit();
        // SAFETY: such a unit has one slot.
        if unsafe { unit.frame() }.count_heard_entry() {
            unit.announce_call(arguments)
        } else {
            Call::unheard()
        }
    }

    #[inline]
    #[track_caller]
    fn run_time_unit(self) -> UnitRef {
        let unit = self.0.unit;
        assert!(unit.table.is_empty(), "only a probe from `insert_probe` can be hit by hand");
        unit
    }
}
