//! The quickest look-up, where there is no assembly for it.

use crate::counting::UnitRef;

pub(crate) fn prepare(_: UnitRef) {}

/// The counters, or null if it takes more to find them.
macro_rules! glance {
    ($unit:expr) => {
        $crate::threads::look_up::in_first_page($unit)
    };
}
pub(crate) use glance;
