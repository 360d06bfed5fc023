//! Units for WebAssembly. A module has room for its site tables, so its dump describes itself.

mod exports;
#[cfg(target_os = "wasi")]
mod wasi;

use crate::counting::UnitRef;
use crate::dump::Dump;
use crate::format::DESCRIBED;
use core::ptr;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64};

pub(crate) type Counter = AtomicU64;

static NEWEST: AtomicPtr<Unit> = AtomicPtr::new(ptr::null_mut());
static DUMPS: AtomicU32 = AtomicU32::new(0);

pub struct Counters<const SLOTS: usize>([Counter; SLOTS]);

impl<const SLOTS: usize> Counters<SLOTS> {
    pub const fn zeroed() -> Self {
        Self([const { Counter::new(0) }; SLOTS])
    }
}

pub struct Unit {
    counters: &'static [Counter],
    table: &'static str,
    cfgs: &'static [bool],
    type_name: fn() -> &'static str,
    is_registered: AtomicBool,
    older: AtomicPtr<Unit>,
}

impl Unit {
    pub const fn new<const SLOTS: usize>(
        counters: &'static Counters<SLOTS>,
        (table, cfgs): (&'static str, &'static [bool]),
        type_name: fn() -> &'static str,
    ) -> Self {
        let (is_registered, older) = (AtomicBool::new(false), AtomicPtr::new(ptr::null_mut()));
        Self { counters: &counters.0, table, cfgs, type_name, is_registered, older }
    }

    pub const fn handle(&'static self) -> UnitRef {
        UnitRef(self)
    }

    /// The linker has each export of a library run the constructors again.
    pub fn register(&'static self, _recordings: &'static str) {
        if !self.is_registered.swap(true, Relaxed) {
            let _ = NEWEST.fetch_update(Release, Relaxed, |older| {
                self.older.store(older, Relaxed);
                Some(ptr::from_ref(self).cast_mut())
            });
            #[cfg(target_os = "wasi")]
            wasi::record_in(_recordings);
        }
    }

    #[inline(always)]
    pub(crate) fn counters(&self) -> *const Counter {
        self.counters.as_ptr()
    }
}

/// # Safety
///
/// `first` must be the first counter of a unit that has the slot.
#[inline(always)]
pub(crate) unsafe fn count(first: *const Counter, slot: usize) {
    // SAFETY: the caller vouches for the slot.
    unsafe { &*first.add(slot) }.fetch_add(1, Relaxed);
}

/// Gives `sink` the counts so far, a few bytes at a time.
pub fn write_counts(mut sink: impl FnMut(&[u8])) {
    write_dump(DUMPS.fetch_add(1, Relaxed), &mut sink);
}

fn write_dump(earlier: u32, sink: &mut dyn FnMut(&[u8])) {
    // SAFETY: each link is null, or points at a static.
    let follow = |link: &AtomicPtr<Unit>| unsafe { link.load(Acquire).as_ref() };
    let mut dump = Dump::begin(DESCRIBED, earlier, sink);
    for unit in core::iter::successors(follow(&NEWEST), |unit| follow(&unit.older)) {
        dump.number(unit.counters.len() as u32);
        for text in [(unit.type_name)(), unit.table] {
            dump.number(text.len() as u32);
            dump.bytes(text.as_bytes());
        }
        dump.number(unit.cfgs.len() as u32);
        unit.cfgs.iter().for_each(|&holds| dump.bytes(&[holds.into()]));
        unit.counters.iter().for_each(|counter| dump.bytes(&counter.load(Relaxed).to_le_bytes()));
    }
    dump.end();
}

/// Declares a function's unit and the constructor that registers it.
#[doc(hidden)]
#[macro_export]
macro_rules! __probe_unit {
    ($unit:ident $constructor:ident $slots:literal $table:literal $recordings:literal $($cfg:meta),*) => {
        const $unit: $crate::__private::UnitRef = {
            static __PROBE_COUNTERS: $crate::__private::Counters<$slots> =
                $crate::__private::Counters::zeroed();
            static __PROBE_STORAGE: $crate::__private::Unit = $crate::__private::Unit::new(
                &__PROBE_COUNTERS,
                ($table, &[$(::core::cfg!($cfg)),*]),
                || ::core::any::type_name_of_val(&$constructor),
            );
            #[used]
            #[unsafe(link_section = ".init_array.00200")]
            static __PROBE_CONSTRUCTOR: extern "C" fn() = {
                extern "C" fn register() {
                    __PROBE_STORAGE.register($recordings);
                }
                register
            };
            __PROBE_STORAGE.handle()
        };
        fn $constructor() {}
    };
}
