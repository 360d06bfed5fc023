//! The static record of one probed function, and its registration before `main`.
//!
//! Registration neither locks nor allocates, and leaves the site table as text. A program that no
//! tool looks at never pays for reading it.

use crate::Probe;
use std::ops::Deref;
use std::ptr::{self, NonNull};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicPtr, AtomicU32, AtomicU64, AtomicUsize};

/// One function's probes, or one probe inserted at run time. Each counter is called a slot.
#[repr(C)]
pub struct Unit {
    /// The unit's index in the first page of each thread's table, or 0 to take the slow path.
    pub(crate) fast_index: AtomicUsize,
    /// For an unoptimised look-up: how far from its thread pointer each thread keeps that page, or 0.
    pub(crate) page_offset: AtomicIsize,
    /// The unit's index in each thread's table, given out at its first call; 0 until then.
    pub(crate) index: AtomicU32,
    pub(crate) slots: u32,
    pub(crate) table: &'static str,
    pub(crate) cfgs: &'static [bool],
    constructor: extern "C" fn(),
    registration: OnceLock<Registration>,
    older: AtomicPtr<Unit>,
    /// The probes, sorted by slot, once the registry has read the table.
    pub(crate) probes: OnceLock<Box<[Probe]>>,
    pub(crate) counts_lost: AtomicBool,
    /// A `Route`, if the first slot has one listener and that takes tapes.
    pub(crate) tape_route: AtomicU64,
}

pub(crate) struct Registration {
    pub(crate) type_name: &'static str,
    /// Where the unit's slots start among all slots of the process.
    pub(crate) first_slot: u32,
}

/// A unit followed by one flag a slot, which is set while a listener wants that slot's events.
#[repr(C)]
pub struct Storage<const SLOTS: usize> {
    unit: Unit,
    armed: [AtomicBool; SLOTS],
}

pub(crate) const MAX_SLOTS: usize = 1 << 17;

/// The distance from a unit to its flags.
pub(crate) const ARMED_OFFSET: usize = std::mem::offset_of!(Storage<1>, armed);

impl<const SLOTS: usize> Storage<SLOTS> {
    /// `cfgs` are the values of the conditions that `table` refers to.
    pub const fn new(
        table: &'static str,
        cfgs: &'static [bool],
        constructor: extern "C" fn(),
    ) -> Self {
        assert!(SLOTS <= MAX_SLOTS, "this function has too many probes: add `#[probe(skip)]`");
        let unit = Unit {
            fast_index: AtomicUsize::new(0),
            page_offset: AtomicIsize::new(0),
            index: AtomicU32::new(0),
            slots: SLOTS as u32,
            table,
            cfgs,
            constructor,
            registration: OnceLock::new(),
            older: AtomicPtr::new(ptr::null_mut()),
            probes: OnceLock::new(),
            counts_lost: AtomicBool::new(false),
            tape_route: AtomicU64::new(0),
        };
        Self { unit, armed: [const { AtomicBool::new(false) }; SLOTS] }
    }

    /// The handle that generated code calls.
    pub const fn unit(&'static self) -> UnitRef {
        UnitRef(ptr::from_ref(self).cast())
    }
}

/// A `&'static Storage` of any length, in one word.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct UnitRef(pub(crate) *const Unit);

// SAFETY: it stands for a shared reference to a static `Storage`, which is `Sync`.
unsafe impl Send for UnitRef {}
// SAFETY: as for `Send`.
unsafe impl Sync for UnitRef {}

impl Deref for UnitRef {
    type Target = Unit;

    fn deref(&self) -> &Unit {
        // SAFETY: the pointer came from a static `Storage`, whose first field is the unit.
        unsafe { &*self.0 }
    }
}

static NEWEST: AtomicPtr<Unit> = AtomicPtr::new(ptr::null_mut());
static SLOTS_GIVEN: AtomicU32 = AtomicU32::new(0);

impl UnitRef {
    /// Called by the unit's constructor.
    pub fn register(self, type_name: &'static str) {
        self.number(type_name);
        crate::registry::unit_registered();
    }

    /// Gives the unit its slots and, if it has a table, adds it to the list. Repeats do nothing.
    pub(crate) fn number(self, type_name: &'static str) {
        let mut is_first = false;
        self.registration.get_or_init(|| {
            is_first = true;
            Registration { type_name, first_slot: SLOTS_GIVEN.fetch_add(self.slots, Relaxed) }
        });
        if is_first && !self.table.is_empty() {
            let _ = NEWEST.fetch_update(SeqCst, Acquire, |older| {
                self.older.store(older, Relaxed);
                Some(self.0.cast_mut())
            });
        }
    }

    /// The unit's registration. Another constructor can call a function before its own has run.
    pub(crate) fn registration(&self) -> &Registration {
        if self.registration.get().is_none() {
            (self.constructor)();
        }
        self.registration.wait()
    }

    pub(crate) fn armed(self, slot: u32) -> &'static AtomicBool {
        assert!(slot < self.slots);
        // SAFETY: the pointer covers the whole `Storage`, which has `slots` flags at this offset.
        unsafe { &*self.0.byte_add(ARMED_OFFSET + slot as usize).cast() }
    }

    /// The probes that share `slot`, in the order in which they run.
    pub(crate) fn probes_in(&self, slot: u32) -> &[Probe] {
        let probes = self.probes.get().map_or(&[][..], Box::as_ref);
        let start = probes.partition_point(|probe| probe.0.slot < slot);
        let length = probes[start..].iter().take_while(|probe| probe.0.slot == slot).count();
        &probes[start..start + length]
    }
}

/// Every compiled unit, the last to register first.
pub(crate) fn registered() -> impl Iterator<Item = UnitRef> + Clone {
    let follow =
        |link: &AtomicPtr<Unit>| NonNull::new(link.load(SeqCst)).map(|unit| UnitRef(unit.as_ptr()));
    std::iter::successors(follow(&NEWEST), move |unit| follow(&unit.older))
}

/// Declares a function's unit and the constructor that registers it.
///
/// This is a `macro_rules!` of probe-core so that the user's lints, `forbid(unsafe_code)` among
/// them, see it as outside code.
#[doc(hidden)]
#[macro_export]
macro_rules! __probe_unit {
    ($slots:literal $table:literal $($cfg:meta),*) => {
        const __PROBE: $crate::__private::UnitRef = {
            static __PROBE_STORAGE: $crate::__private::Storage<$slots> =
                $crate::__private::Storage::new($table, &[$(::core::cfg!($cfg)),*], __probe_register);
            #[used]
            #[cfg_attr(windows, unsafe(link_section = ".CRT$XCT"))]
            #[cfg_attr(
                target_vendor = "apple",
                unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs")
            )]
            // The priority puts this before the program's own constructors.
            #[cfg_attr(
                not(any(windows, target_vendor = "apple")),
                unsafe(link_section = ".init_array.00200")
            )]
            static __PROBE_CONSTRUCTOR: extern "C" fn() = __probe_register;
            __PROBE_STORAGE.unit()
        };
        extern "C" fn __probe_register() {
            __PROBE.register(::core::any::type_name_of_val(&__probe_register));
        }
    };
}
