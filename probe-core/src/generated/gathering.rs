//! Declares units without a constructor each, which would be half of what they cost to compile.
//!
//! The linker gathers them in one section, and one constructor registers them all. That takes ELF,
//! and a constructor in each crate that may end up in another file, so only `cargo probe` can choose it.
//!
//! What remains is the compiler's work on each static. So a declaration evaluates as little as it
//! can, and has only the arguments that it needs.

use crate::counting::section::section;
use crate::counting::unit::{ARMED_OFFSET, HAS_FLAGS, Unit, check_slots};
use crate::counting::{Storage, UnitRef};
use std::any::type_name;
use std::cell::UnsafeCell;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// A unit, which is always set. The wrappers hide its fields from the compiler, which for each static
/// would check their values and search them for a cell. A parameter would slow each evaluation.
#[repr(transparent)]
pub struct Gathered(UnsafeCell<MaybeUninit<Unit>>);

/// Where there are listeners, a unit's flags follow it.
#[repr(C)]
pub struct Flagged<const SLOTS: usize>(Gathered, [AtomicBool; SLOTS]);

const _: () = assert!(size_of::<Gathered>() == ARMED_OFFSET);

// SAFETY: a unit is `Sync`, and the cell is never written as a whole.
unsafe impl Sync for Gathered {}
// SAFETY: each field is `Sync`. This spares the compiler from proving so for every static.
unsafe impl<const SLOTS: usize> Sync for Flagged<SLOTS> {}

impl Gathered {
    #[expect(clippy::declare_interior_mutable_const, reason = "it is meant to be copied")]
    const BLANK: Self =
        Self(UnsafeCell::new(MaybeUninit::new(Storage::<0>::new("", &[], register_all).unit)));

    /// The path of `Here` names the function.
    pub const fn new<Here>(slots: u32, table: &'static str) -> Self {
        check_slots(slots as usize);
        let mut new = Self::BLANK;
        // SAFETY: it is always set. A method of `MaybeUninit` would be one more call to evaluate.
        let unit = unsafe { &mut *(&raw mut new as *mut Unit) };
        #[cfg(probe_const)]
        let name = type_name::<Here>();
        #[cfg(not(probe_const))]
        let name = type_name::<Here>;
        unit.origin.type_name = name;
        unit.slots = slots;
        unit.table = table;
        new
    }

    pub const fn with(mut self, recordings: &'static str, cfgs: &'static [bool]) -> Self {
        // SAFETY: it is always set.
        let unit = unsafe { self.0.get_mut().assume_init_mut() };
        (unit.origin.recordings, unit.cfgs) = (recordings, cfgs);
        self
    }

    pub const fn unit(&'static self) -> UnitRef {
        UnitRef(self as *const Self as _)
    }
}

impl<const SLOTS: usize> Flagged<SLOTS> {
    pub const fn new(gathered: Gathered) -> Self {
        Self(gathered, [const { AtomicBool::new(false) }; SLOTS])
    }

    pub const fn unit(&'static self) -> UnitRef {
        UnitRef(self as *const Self as _)
    }
}

/// Makes sure that the section exists.
#[used]
#[unsafe(link_section = "probe_units")]
static EMPTY: Gathered = Gathered::new::<()>(0, "");

// The priority puts this before the program's own constructors.
#[used]
#[unsafe(link_section = ".init_array.00200")]
static CONSTRUCTOR: extern "C" fn() = register_all;

/// Gives a crate the constructor that it needs if the runtime ends up in a dependency's `dylib`.
#[doc(hidden)]
#[macro_export]
macro_rules! __probe_gather {
    () => {
        const _: () = {
            #[used]
            #[unsafe(link_section = ".init_array.00200")]
            static __PROBE_GATHER: extern "C" fn() = __probe_gather;
            extern "C" fn __probe_gather() {
                unsafe { $crate::__private::register_other($crate::__probe_section!()) };
            }
        };
    };
}

/// # Safety
///
/// `units` must be the section of some file.
#[inline(never)]
pub unsafe fn register_other(units: Range<usize>) {
    // The constructors of a file run one after another.
    static LAST: AtomicUsize = AtomicUsize::new(0);
    if units != section() && LAST.swap(units.start, Relaxed) != units.start {
        #[cfg(probe_inlinable)]
        crate::threads::mirror::forgo();
        register(units);
    }
}

extern "C" fn register_all() {
    register(section());
}

fn register(Range { start: mut next, end }: Range<usize>) {
    while next < end {
        // The section holds only such statics, which all have one alignment and so no gaps.
        let unit = UnitRef(std::ptr::with_exposed_provenance(next));
        let name = unit.origin.type_name;
        #[cfg(not(probe_const))]
        let name = name();
        let name = name.strip_suffix("::Here").unwrap_or_default();
        // SAFETY: this is the unit's constructor.
        unsafe { unit.register(name, unit.origin.recordings) };
        let flags = if HAS_FLAGS { unit.slots as usize } else { 0 };
        next += (ARMED_OFFSET + flags).next_multiple_of(align_of::<Unit>());
    }
}

/// Declares a function's unit. Each crate has one without slots, which is enough to say where to record.
#[doc(hidden)]
#[macro_export]
macro_rules! __probe_unit {
    ($unit:tt $_:tt 0 $table:tt $recordings:tt $($cfg:meta),*) => {
        $crate::__probe_gathered!($unit 0 $table .with($recordings, &[$(::core::cfg!($cfg)),*]));
    };
    ($unit:tt $_:tt $slots:tt $table:tt $recordings:tt $($($cfg:meta),+)?) => {
        $crate::__probe_gathered!($unit $slots $table $(.with("", &[$(::core::cfg!($cfg)),+]))?);
    };
}

#[cfg(probe_counts_only)]
#[doc(hidden)]
#[macro_export]
macro_rules! __probe_gathered {
    ($unit:tt $slots:tt $table:tt $($more:tt)*) => {
        const $unit: $crate::__private::UnitRef = {
            enum Here {}
            #[used]
            #[unsafe(link_section = "probe_units")]
            static __PROBE_STORAGE: $crate::__private::Gathered =
                $crate::__private::Gathered::new::<Here>($slots, $table) $($more)*;
            __PROBE_STORAGE.unit()
        };
    };
}

#[cfg(not(probe_counts_only))]
#[doc(hidden)]
#[macro_export]
macro_rules! __probe_gathered {
    ($unit:tt $slots:tt $table:tt $($more:tt)*) => {
        const $unit: $crate::__private::UnitRef = {
            enum Here {}
            #[used]
            #[unsafe(link_section = "probe_units")]
            static __PROBE_STORAGE: $crate::__private::Flagged<$slots> = $crate::__private::Flagged::new(
                $crate::__private::Gathered::new::<Here>($slots, $table) $($more)*
            );
            __PROBE_STORAGE.unit()
        };
    };
}
