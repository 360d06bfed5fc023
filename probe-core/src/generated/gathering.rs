//! Declares units without a constructor each, which would be half of what they cost to compile.
//!
//! The linker gathers them in one section, and one constructor registers them all. That takes ELF,
//! and all probed code in the same file as this crate, so only `cargo probe` can choose it.
//!
//! What remains is the compiler's work on each static. So a declaration evaluates as little as it
//! can, and has only the arguments that it needs.

use crate::counting::unit::{HAS_FLAGS, Unit};
use crate::counting::{Storage, UnitRef};
use std::any::type_name;
use std::mem::{MaybeUninit, offset_of};

/// A unit, and what its constructor would know. It is always set: the compiler checks each field
/// of a static, except inside a union.
#[repr(transparent)]
pub struct Gathered<const FLAGS: usize>(MaybeUninit<Entry<FLAGS>>);

// SAFETY: each field is `Sync`. This spares the compiler from proving so for every static.
unsafe impl<const FLAGS: usize> Sync for Gathered<FLAGS> {}

#[repr(C)]
struct Entry<const FLAGS: usize> {
    /// Text compiles faster than a function that gives it, but stable Rust has only the function.
    #[cfg(probe_const)]
    type_name: &'static str,
    #[cfg(not(probe_const))]
    type_name: fn() -> &'static str,
    recordings: &'static str,
    storage: Storage<FLAGS>,
}

impl<const FLAGS: usize> Gathered<FLAGS> {
    #[expect(clippy::declare_interior_mutable_const, reason = "it is meant to be copied")]
    const BLANK: Entry<FLAGS> = Entry {
        #[cfg(probe_const)]
        type_name: "",
        #[cfg(not(probe_const))]
        type_name: || "",
        recordings: "",
        storage: Storage::new("", &[], register_all),
    };

    /// The path of `Here` names the function.
    pub const fn new<Here>(slots: u32, table: &'static str) -> Self {
        crate::counting::unit::check_slots(slots as usize);
        let mut entry = Self::BLANK;
        #[cfg(probe_const)]
        let name = type_name::<Here>();
        #[cfg(not(probe_const))]
        let name = type_name::<Here>;
        entry.type_name = name;
        entry.storage.unit.slots = slots;
        entry.storage.unit.table = table;
        Self(MaybeUninit::new(entry))
    }

    pub const fn with(mut self, recordings: &'static str, cfgs: &'static [bool]) -> Self {
        // SAFETY: it is always set.
        let entry = unsafe { self.0.assume_init_mut() };
        (entry.recordings, entry.storage.unit.cfgs) = (recordings, cfgs);
        self
    }

    pub const fn unit(&'static self) -> UnitRef {
        // SAFETY: the field lies within the static.
        UnitRef(unsafe { &raw const (*(self as *const Self as *const Entry<FLAGS>)).storage } as _)
    }
}

/// Makes sure that the section exists.
#[used]
#[unsafe(link_section = "probe_units")]
static EMPTY: Gathered<0> = Gathered::new::<()>(0, "");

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
        let entry = std::ptr::with_exposed_provenance::<Entry<0>>(next);
        // SAFETY: the section holds only such statics, which all have one alignment and so no gaps.
        unsafe {
            let unit = UnitRef((&raw const (*entry).storage).cast());
            let name = (*entry).type_name;
            #[cfg(not(probe_const))]
            let name = name();
            unit.register(name.strip_suffix("::Here").unwrap_or_default(), (*entry).recordings);
            let flags = if HAS_FLAGS { unit.slots as usize } else { 0 };
            let end = offset_of!(Entry<0>, storage) + size_of::<Unit>() + flags;
            next += end.next_multiple_of(align_of::<Entry<0>>());
        }
    }
}

/// Declares a function's unit. Each crate has one without slots, which is enough to say where to record.
#[doc(hidden)]
#[macro_export]
macro_rules! __probe_unit {
    ($unit:ident $_:ident 0 $table:literal $recordings:literal $($cfg:meta),*) => {
        $crate::__probe_unit!(@ $unit 0 $table .with($recordings, &[$(::core::cfg!($cfg)),*]));
    };
    ($unit:ident $_:ident $slots:literal $table:literal $recordings:literal $($($cfg:meta),+)?) => {
        $crate::__probe_unit!(@ $unit $slots $table $(.with("", &[$(::core::cfg!($cfg)),+]))?);
    };
    (@ $unit:ident $slots:literal $table:literal $($more:tt)*) => {
        const $unit: $crate::__private::UnitRef = {
            enum Here {}
            #[used]
            #[unsafe(link_section = "probe_units")]
            static __PROBE_STORAGE: $crate::__probe_gathered!($slots) =
                $crate::__private::Gathered::new::<Here>($slots, $table) $($more)*;
            __PROBE_STORAGE.unit()
        };
    };
}

/// The type of a unit with so many slots. Without flags, all units have the same.
#[cfg(probe_counts_only)]
#[doc(hidden)]
#[macro_export]
macro_rules! __probe_gathered {
    ($slots:literal) => { $crate::__private::Gathered<0> };
}

#[cfg(not(probe_counts_only))]
#[doc(hidden)]
#[macro_export]
macro_rules! __probe_gathered {
    ($slots:literal) => { $crate::__private::Gathered<$slots> };
}
