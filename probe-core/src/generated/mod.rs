//! All that generated code calls.
//!
//! It calls methods of [`UnitRef`](crate::counting::UnitRef) and [`Frame`](crate::counting::Frame),
//! which take `self` by value so that no trait in the user's scope can take their place.

mod announcing;
#[cfg(probe_const)]
mod constants;
mod declarations;
mod dormant;
mod frame;
#[cfg(probe_gathered)]
mod gathering;
#[cfg(probe_recording)]
mod mutants;
pub(crate) mod names;
mod operands;
#[cfg(probe_recording)]
mod replaced;
mod stand_in;
mod suspensions;
mod values;

use std::thread::panicking as is_panicking;

/// The guard of a span that is compiled out.
#[inline]
pub fn no_span() -> crate::Call {
    crate::Call::unheard()
}
