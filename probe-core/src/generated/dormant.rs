//! Chooses between the bodies of a dormant function.

use crate::counting::UnitRef;
use std::panic::Location;

impl UnitRef {
    /// Whether the function must run its probes.
    #[inline(always)]
    pub extern "C" fn is_awake(self) -> bool {
        crate::wake::is_awake()
    }

    /// The place of this call.
    #[track_caller]
    pub const fn here(self) -> &'static Location<'static> {
        Location::caller()
    }

    /// False only if the function that calls this is not `#[track_caller]`. `here` is the place of that call.
    #[inline(always)]
    #[track_caller]
    pub fn may_track_caller(self, here: &Location<'_>) -> bool {
        !std::ptr::eq(Location::caller(), here)
    }

    /// Calls `body`, whose parameters take their types from `arguments`.
    #[inline(always)]
    pub fn apart<A, R>(self, arguments: A, body: impl FnOnce(A) -> R) -> R {
        body(arguments)
    }
}
