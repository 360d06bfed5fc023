//! What generated code names under `__private`, in either root of this crate.

#[cfg(target_vendor = "apple")]
pub use super::declarations::register_all;
#[cfg(probe_gathered)]
pub use super::gathering::{Flagged, Gathered, register_other};
pub use crate::__probe_before_constructors as before_constructors;
pub use crate::__probe_gather as gather;
pub use crate::__probe_stand_in as stand_in;
pub use crate::__probe_unit as unit;
#[cfg(target_os = "linux")]
pub use crate::__probe_watch_spawning as watch_spawning;
pub use crate::counting::{Storage, UnitRef};
#[cfg(target_os = "linux")]
pub use crate::threads::recorded::spawning;
#[cfg(any(unix, windows))]
pub use crate::threads::recorded::{start_program, start_tests};
#[cfg(all(probe_relayed, not(probe_const)))]
pub use probe_macros::expansion;
#[cfg(probe_const)]
pub use probe_macros::expansion_const as expansion;
