//! Units for a processor with little memory, which need nothing of the linker's script.
//!
//! Counters are zeroed as any static is. A unit joins a list when it first runs, so a dump finds
//! it, and the linker drops the counters of a function that nothing calls.

mod exclusive;

use crate::counting::UnitRef;
use crate::dump::Dump;
use crate::format::{KEYED, SATURATED};
use core::ptr;
use core::sync::atomic::Ordering::{Acquire, Relaxed};
use core::sync::atomic::{AtomicU32, AtomicUsize};
use exclusive::Update;

pub(crate) type Counter = AtomicU32;

/// What a function has in RAM.
#[repr(C)]
pub struct Counters<const SLOTS: usize> {
    /// The address of the unit that joined before it, or [`LAST`]. It is 0 until it joins.
    older: AtomicUsize,
    slots: [Counter; SLOTS],
}

const LAST: usize = 1;

static NEWEST: AtomicUsize = AtomicUsize::new(0);
static DUMPS: AtomicU32 = AtomicU32::new(0);

impl<const SLOTS: usize> Counters<SLOTS> {
    pub const fn zeroed() -> Self {
        Self { older: AtomicUsize::new(0), slots: [const { Counter::new(0) }; SLOTS] }
    }
}

/// What a function has in flash.
#[repr(C)]
pub struct Unit {
    counters: *const Counters<0>,
    slots: u32,
    key: u32,
}

// SAFETY: it points at a static that has only atomics.
unsafe impl Sync for Unit {}

impl Unit {
    pub const fn new<const SLOTS: usize>(counters: &'static Counters<SLOTS>, key: u32) -> Self {
        Self { counters: ptr::from_ref(counters).cast(), slots: SLOTS as u32, key }
    }

    pub const fn handle(&'static self) -> UnitRef {
        UnitRef(self)
    }

    fn older(&self) -> &AtomicUsize {
        // SAFETY: the pointer is that of a static.
        unsafe { &(*self.counters).older }
    }

    fn first_counter(&self) -> *const Counter {
        // SAFETY: as in `older`.
        unsafe { &raw const (*self.counters).slots }.cast()
    }

    #[inline(never)]
    pub(crate) extern "C" fn counters(&'static self) -> *const Counter {
        // Only the caller that takes the link from 0 adds the unit.
        if self.older().load(Relaxed) == 0 && self.older().change(|it| (it == 0).then_some(LAST)) {
            NEWEST.change(|older| {
                self.older().store(older.max(LAST), Relaxed);
                Some(ptr::from_ref(self).expose_provenance())
            });
        }
        self.first_counter()
    }
}

/// A call takes less flash than the instructions that it stands for.
///
/// # Safety
///
/// `first` must be the first counter of a unit that has the slot.
#[inline(never)]
pub(crate) unsafe extern "C" fn count(first: *const Counter, slot: usize) {
    // SAFETY: the caller vouches for the slot.
    unsafe { &*first.add(slot) }.change(|count| (count != SATURATED).then(|| count + 1));
}

/// Gives `sink` the counts so far, a few bytes at a time.
pub fn write_counts(mut sink: impl FnMut(&[u8])) {
    write_dump(&mut sink);
}

fn write_dump(sink: &mut dyn FnMut(&[u8])) {
    let mut dump = Dump::begin(KEYED, DUMPS.load(Relaxed), sink);
    DUMPS.change(|earlier| earlier.checked_add(1));
    let mut next = NEWEST.load(Acquire);
    while next > LAST {
        // SAFETY: the list has only the addresses of units, and each has its slots.
        let (unit, counters) = unsafe {
            let unit = &*ptr::with_exposed_provenance::<Unit>(next);
            (unit, core::slice::from_raw_parts(unit.first_counter(), unit.slots as usize))
        };
        dump.number(unit.slots);
        dump.number(unit.key);
        counters.iter().for_each(|counter| dump.number(counter.load(Relaxed)));
        next = unit.older().load(Relaxed);
    }
    dump.end();
}

/// Declares a function's unit. The table is text for the assembler, which alone can put it in a
/// section that is not loaded.
#[doc(hidden)]
#[macro_export]
macro_rules! __probe_unit {
    ($unit:ident $_:ident $slots:literal $table:literal $key:literal $($cfg:meta),*) => {
        const $unit: $crate::__private::UnitRef = {
            mod __probe {
                static COUNTERS: $crate::__private::Counters<$slots> =
                    $crate::__private::Counters::zeroed();
                pub static UNIT: $crate::__private::Unit =
                    $crate::__private::Unit::new(&COUNTERS, $key);
                // It makes the linker read this object, even if nothing calls the function.
                #[used]
                static NAME: () = ();
                ::core::arch::global_asm!(
                    ".pushsection .probe_sites, \"\", %progbits",
                    ".ascii \"\\001probe unit {key} {slots} \"",
                    $($crate::__probe_cfg_digit!($cfg),)*
                    ".asciz \" {name}\"",
                    ::core::concat!(".asciz \"", $table, "\""),
                    ".popsection",
                    $(const ::core::cfg!($cfg) as u8,)*
                    key = const $key,
                    slots = const $slots,
                    name = sym NAME,
                );
            }
            __probe::UNIT.handle()
        };
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __probe_cfg_digit {
    ($cfg:meta) => {
        ".ascii \"{}\""
    };
}
