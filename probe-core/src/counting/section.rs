//! The section in which the linker gathers units, if they have no constructor each.

use core::ops::Range;

/// The addresses of the units in the file that the calling crate is linked into.
#[doc(hidden)]
#[macro_export]
macro_rules! __probe_section {
    () => {{
        unsafe extern "C" {
            static __start_probe_units: ::core::primitive::u8;
            static __stop_probe_units: ::core::primitive::u8;
        }
        (&raw const __start_probe_units).expose_provenance()..(&raw const __stop_probe_units).addr()
    }};
}

/// The units that lie in the same file as the runtime.
#[inline(never)]
pub(crate) fn section() -> Range<usize> {
    __probe_section!()
}
