//! Declares units without a constructor each, which would be half of what they cost to compile.
//!
//! The linker gathers them in one section, and one constructor registers them all. That takes ELF,
//! and all probed code in the same file as this crate, so only `cargo probe` can choose it.

use crate::counting::unit::Unit;
use crate::counting::{Storage, UnitRef};
use std::mem::{MaybeUninit, offset_of};

/// A unit, and what its constructor would know.
#[repr(C)]
pub struct Gathered<const SLOTS: usize> {
    type_name: fn() -> &'static str,
    recordings: &'static str,
    /// Always set. The compiler checks each field of a static, except inside a union.
    storage: MaybeUninit<Storage<SLOTS>>,
}

impl<const SLOTS: usize> Gathered<SLOTS> {
    pub const fn new(
        table: &'static str,
        cfgs: &'static [bool],
        type_name: fn() -> &'static str,
        recordings: &'static str,
    ) -> Self {
        let storage = MaybeUninit::new(Storage::new(table, cfgs, register_all));
        Self { type_name, recordings, storage }
    }

    pub const fn unit(&'static self) -> UnitRef {
        UnitRef(&raw const self.storage as *const Unit)
    }
}

/// Makes sure that the section exists.
#[used]
#[unsafe(link_section = "probe_units")]
static EMPTY: Gathered<0> = Gathered::new("", &[], || "", "");

// The priority puts this before the program's own constructors.
#[used]
#[unsafe(link_section = ".init_array.00200")]
static CONSTRUCTOR: extern "C" fn() = register_all;

extern "C" fn register_all() {
    unsafe extern "C" {
        static __start_probe_units: u8;
        static __stop_probe_units: u8;
    }
    let mut next = (&raw const __start_probe_units).expose_provenance();
    while next < (&raw const __stop_probe_units).addr() {
        let entry = std::ptr::with_exposed_provenance::<Gathered<0>>(next);
        // SAFETY: the section holds only such statics, which all have one alignment and so no gaps.
        unsafe {
            let unit = UnitRef((&raw const (*entry).storage).cast());
            let constant = ((*entry).type_name)().strip_suffix("::Here").unwrap_or_default();
            unit.register(constant, (*entry).recordings);
            let end = offset_of!(Gathered<0>, storage) + size_of::<Unit>() + unit.slots as usize;
            next += end.next_multiple_of(align_of::<Gathered<0>>());
        }
    }
}

/// Declares a function's unit. The compiler names the function in the path of `Here`.
#[doc(hidden)]
#[macro_export]
macro_rules! __probe_unit {
    ($unit:ident $_:ident $slots:literal $table:literal $recordings:literal $($cfg:meta),*) => {
        const $unit: $crate::__private::UnitRef = {
            enum Here {}
            #[used]
            #[unsafe(link_section = "probe_units")]
            static __PROBE_STORAGE: $crate::__private::Gathered<$slots> =
                $crate::__private::Gathered::new(
                    $table,
                    &[$(::core::cfg!($cfg)),*],
                    ::core::any::type_name::<Here>,
                    $recordings,
                );
            __PROBE_STORAGE.unit()
        };
    };
}
