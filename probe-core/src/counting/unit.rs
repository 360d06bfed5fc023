//! The static record of one probed function, and its registration before `main`.
//!
//! Registration neither locks nor allocates, and leaves the site table as text. A program that no
//! tool looks at never pays for reading it.

use super::Word;
use core::ops::Deref;
use core::ptr::{self, NonNull};
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use core::sync::atomic::{AtomicBool, AtomicI32, AtomicPtr, AtomicU16, AtomicU32, AtomicU64};

/// One function's probes, or one probe inserted at run time. Each counter is called a slot.
///
/// It is kept small, because faulting in the units is most of what start-up pays for probes.
#[repr(C)]
pub struct Unit {
    /// The unit's index in the first page of each thread's table, or 0 to take the slow path.
    pub(crate) fast_index: AtomicU16,
    pub(crate) counts_lost: AtomicBool,
    /// For a look-up by a call: how far from its thread pointer each thread keeps that page, or 0.
    pub(crate) page_offset: AtomicI32,
    /// The unit's index in each thread's table, given out at its first call; 0 until then.
    pub(crate) index: AtomicU32,
    pub(crate) slots: u32,
    pub(crate) table: &'static str,
    pub(crate) cfgs: &'static [bool],
    constructor: extern "C" fn(),
    /// The name is set before `first_slot` is.
    type_name: AtomicPtr<u8>,
    type_name_length: AtomicU32,
    first_slot: AtomicU32,
    older: AtomicPtr<Unit>,
    /// What the registry has made of the table, once it has read it.
    pub(crate) probes: AtomicPtr<()>,
    /// A `Route`, if the first slot has one listener and that takes tapes.
    pub(crate) tape_route: AtomicU64,
    #[cfg(probe_gathered)]
    pub(crate) origin: Origin,
}

/// What a unit's own constructor would know, where units have none.
#[cfg(probe_gathered)]
pub(crate) struct Origin {
    /// Text compiles faster than a function that gives it, but stable Rust has only the function.
    #[cfg(probe_const)]
    pub(crate) type_name: &'static str,
    #[cfg(not(probe_const))]
    pub(crate) type_name: fn() -> &'static str,
    pub(crate) recordings: &'static str,
}

const UNNUMBERED: u32 = u32::MAX;

impl Unit {
    /// The compiler evaluates this once, and `Storage::new` for every function.
    #[expect(clippy::declare_interior_mutable_const, reason = "it is meant to be copied")]
    const BLANK: Self = Self {
        fast_index: AtomicU16::new(0),
        counts_lost: AtomicBool::new(false),
        page_offset: AtomicI32::new(0),
        index: AtomicU32::new(0),
        slots: 0,
        table: "",
        cfgs: &[],
        constructor: no_constructor,
        type_name: AtomicPtr::new(ptr::null_mut()),
        type_name_length: AtomicU32::new(0),
        first_slot: AtomicU32::new(UNNUMBERED),
        older: AtomicPtr::new(ptr::null_mut()),
        probes: AtomicPtr::new(ptr::null_mut()),
        tape_route: AtomicU64::new(0),
        #[cfg(probe_gathered)]
        origin: Origin {
            #[cfg(probe_const)]
            type_name: "",
            #[cfg(not(probe_const))]
            type_name: || "",
            recordings: "",
        },
    };
}

pub(crate) extern "C" fn no_constructor() {}

/// A unit followed by one flag a slot, which is set while a listener wants that slot's events.
#[repr(C)]
pub struct Storage<const SLOTS: usize> {
    pub(crate) unit: Unit,
    armed: [AtomicBool; SLOTS],
}

// SAFETY: each field is `Sync`. This spares the compiler from proving so for every static.
unsafe impl<const SLOTS: usize> Sync for Storage<SLOTS> {}

/// Where there are no listeners, no flag is read, and a unit need not have any.
pub(crate) const HAS_FLAGS: bool = !cfg!(probe_counts_only);

pub(crate) const MAX_SLOTS: usize = 1 << 17;

pub(crate) const fn check_slots(slots: usize) {
    assert!(slots <= MAX_SLOTS, "this function has too many probes: add `#[probe(skip)]`");
}

/// The distance from a unit to its flags.
pub(crate) const ARMED_OFFSET: usize = core::mem::offset_of!(Storage<1>, armed);

impl<const SLOTS: usize> Storage<SLOTS> {
    /// `cfgs` are the values of the conditions that `table` refers to.
    pub const fn new(
        table: &'static str,
        cfgs: &'static [bool],
        constructor: extern "C" fn(),
    ) -> Self {
        check_slots(SLOTS);
        let mut unit = Unit::BLANK;
        (unit.slots, unit.table, unit.cfgs, unit.constructor) =
            (SLOTS as u32, table, cfgs, constructor);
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
    /// # Safety
    ///
    /// `counters` must be those of a chunk, and the pointer must cover its prefix too.
    #[inline(always)]
    pub(crate) unsafe fn owning(counters: *const Word) -> Self {
        // SAFETY: the word before them is the exposed address of their unit.
        Self(ptr::with_exposed_provenance(unsafe { (*counters.sub(1)).get() } as usize))
    }

    /// Gives the unit its slots and, if it has a table, adds it to the list. Repeats do nothing,
    /// and must give the same name.
    pub(crate) fn number(self, type_name: &'static str) {
        if self.first_slot.load(Acquire) != UNNUMBERED {
            return;
        }
        self.type_name.store(type_name.as_ptr().cast_mut(), Relaxed);
        self.type_name_length.store(type_name.len() as u32, Relaxed);
        let slot = SLOTS_GIVEN.fetch_add(self.slots, Relaxed);
        let is_first = self.first_slot.compare_exchange(UNNUMBERED, slot, Release, Relaxed).is_ok();
        if is_first && !self.table.is_empty() {
            let _ = NEWEST.fetch_update(SeqCst, Acquire, |older| {
                self.older.store(older, Relaxed);
                Some(self.0.cast_mut())
            });
        }
    }

    /// Where the unit's slots start among all slots of the process.
    pub(crate) fn first_slot(self) -> u32 {
        // Another constructor can call a function before its own has run.
        if self.first_slot.load(Acquire) == UNNUMBERED {
            (self.constructor)();
        }
        self.first_slot.load(Acquire)
    }

    /// The path of an item that is nested in the function.
    pub(crate) fn type_name(self) -> &'static str {
        self.first_slot();
        let (start, length) = (self.type_name.load(Relaxed), self.type_name_length.load(Relaxed));
        // SAFETY: the unit is numbered, and whoever numbers it stores the parts of one static text.
        unsafe { str::from_utf8_unchecked(core::slice::from_raw_parts(start, length as usize)) }
    }

    pub(crate) fn armed(self, slot: u32) -> &'static AtomicBool {
        assert!(slot < self.slots);
        // SAFETY: the unit has the slot.
        unsafe { self.armed_unchecked(slot as usize) }
    }

    /// # Safety
    ///
    /// The unit must have the slot.
    #[inline(always)]
    pub(super) unsafe fn armed_unchecked(self, slot: usize) -> &'static AtomicBool {
        static NEVER: AtomicBool = AtomicBool::new(false);
        if !HAS_FLAGS {
            return &NEVER;
        }
        // SAFETY: the pointer covers the whole `Storage`, which has `slots` flags at this offset.
        unsafe { &*self.0.byte_add(ARMED_OFFSET + slot).cast() }
    }
}

/// Every compiled unit, the last to register first.
pub(crate) fn registered() -> impl Iterator<Item = UnitRef> + Clone {
    let follow =
        |link: &AtomicPtr<Unit>| NonNull::new(link.load(SeqCst)).map(|unit| UnitRef(unit.as_ptr()));
    core::iter::successors(follow(&NEWEST), move |unit| follow(&unit.older))
}
