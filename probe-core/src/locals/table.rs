//! The tables of variables on one thread's stack.

use super::Variable;
use super::variable::{Identify, Shape, identify};
use crate::counting::UnitRef;
use crate::{CallId, Probe, Value};
use probe_model::{Absence, MOST_ARGUMENTS};
use std::cell::Cell;
use std::marker::PhantomData;
use std::pin::Pin;
use std::ptr::{NonNull, null};
use std::task::{Context, Poll};

type Link = Option<NonNull<Table<[Slot]>>>;

thread_local!(static INNERMOST: Cell<Link> = const { Cell::new(None) });

/// One variable of a table.
pub struct Slot {
    /// Null unless it is lent.
    at: Cell<*const ()>,
    shape: Cell<Option<&'static Shape>>,
    /// If it was lent again, the type that its name had then. A macro may have bound that anew.
    again_as: Cell<Option<Identify>>,
    /// While it is glimpsed, the slot that was glimpsed before it.
    earlier_glimpse: Cell<*const Slot>,
}

impl Slot {
    #[expect(clippy::declare_interior_mutable_const, reason = "it is meant to be copied")]
    const EMPTY: Self = Self {
        at: Cell::new(null()),
        shape: Cell::new(None),
        again_as: Cell::new(None),
        earlier_glimpse: Cell::new(null()),
    };

    /// `None` unless it is lent.
    fn variable(&self) -> Option<Result<Variable<'_>, Absence>> {
        let at = Some(self.at.get()).filter(|it| !it.is_null())?;
        let is_its_own =
            |shape: &&Shape| self.again_as.get().is_none_or(|it| it() == (shape.identify)());
        let shape = self.shape.get().filter(is_its_own).ok_or(Absence::Unknown);
        Some(shape.map(|shape| Variable { at, shape, borrow: PhantomData }))
    }
}

/// Whose variables a table has.
#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    /// A function that is announcing its call.
    Entry,
    /// The body of a function.
    Call(CallId),
    /// A closure or an async block.
    Closure,
}

/// One slot for each variable of a body.
pub struct Table<Slots: ?Sized> {
    unit: UnitRef,
    owner: Owner,
    /// With spaces between.
    names: &'static str,
    /// The letter of each one's [`Absence`], which holds whenever its slot is empty.
    absences: Cell<&'static str>,
    outer: Cell<Link>,
    is_linked: Cell<bool>,
    last_glimpse: Cell<*const Slot>,
    slots: Slots,
}

// SAFETY: only the thread that is running the body uses its table, or reads the variables in it.
unsafe impl<Slots: ?Sized> Send for Table<Slots> {}
// SAFETY: as for `Send`.
unsafe impl<Slots: ?Sized> Sync for Table<Slots> {}

impl<const SLOTS: usize> Table<[Slot; SLOTS]> {
    /// A table with no variable in scope.
    pub fn new(unit: UnitRef, owner: Owner, names: &'static str) -> Self {
        let (absences, outer, is_linked) = (Cell::new(""), Cell::new(None), Cell::new(false));
        let (last_glimpse, slots) = (Cell::new(null()), [Slot::EMPTY; SLOTS]);
        Self { unit, owner, names, absences, outer, is_linked, last_glimpse, slots }
    }
}

impl Table<[Slot]> {
    fn link(&self) {
        self.outer.set(INNERMOST.replace(Some(self.into())));
        self.is_linked.set(true);
    }

    fn unlink(&self) {
        if self.is_linked.replace(false) {
            INNERMOST.set(self.outer.get());
        }
    }

    fn locals(&self) -> impl Iterator<Item = Local<'_>> {
        let all = self.names.split(' ').zip(self.absences.get().bytes()).zip(&self.slots);
        all.filter_map(|((name, letter), slot)| {
            let variable = slot.variable().filter(|_| letter != Absence::OUT_OF_SCOPE);
            Some(Local { name, variable: variable.or(Absence::from_letter(letter).map(Err))? })
        })
    }
}

/// Keeps a table on its thread's list.
pub struct Linked<'a>(&'a Table<[Slot]>);

#[expect(
    improper_ctypes_definitions,
    reason = "only Rust calls these; the ABI rules out unwinding"
)]
impl<'a> Linked<'a> {
    /// # Safety
    ///
    /// This and each [`Lent`] must be locals that are not forgotten, and async code must be [`Lending`].
    /// Nothing but probes may come between a [`glimpse`](Self::glimpse) and its end.
    pub unsafe fn new(table: &'a Table<[Slot]>) -> Self {
        table.link();
        Self(table)
    }

    /// Stands in for one in code that is only checked.
    pub fn of_trial() -> Self {
        unreachable!("a trial is never run")
    }

    /// Says which variables the next statement has, and why each may be absent.
    pub extern "C" fn at(&self, absences: &&'static str) {
        self.0.absences.set(absences);
    }

    /// `at` must stay borrowed for as long as the guard lives.
    pub(super) extern "C" fn lend(
        &self,
        slot: usize,
        at: *const (),
        shape: &'static Shape,
    ) -> Lent<'_> {
        let slot = &self.0.slots[slot];
        slot.shape.set(Some(shape));
        slot.again_as.set(None);
        slot.at.set(at);
        Lent(slot)
    }

    /// Shows a variable that has been lent before, which is cheaper to compile than a [`Look`](super::Look).
    pub extern "C" fn again<'b, T>(&'b self, slot: usize, variable: &'b T) -> Lent<'b> {
        self.point(slot, variable as *const T as *const (), identify::<T>)
    }

    extern "C" fn point(&self, slot: usize, at: *const (), identify: Identify) -> Lent<'_> {
        let slot = &self.0.slots[slot];
        slot.again_as.set(Some(identify));
        slot.at.set(at);
        Lent(slot)
    }

    /// Ends a loan before a statement that needs the variable to itself.
    pub extern "C" fn release(&self, _: Lent<'_>) {}

    /// Makes a loan last until [`end_glimpses`](Self::end_glimpses), without its guard.
    pub extern "C" fn glimpse(&self, lent: Lent<'_>) {
        lent.0.earlier_glimpse.set(self.0.last_glimpse.replace(lent.0));
        std::mem::forget(lent);
    }

    /// [`again`](Self::again) and [`glimpse`](Self::glimpse) in one call.
    pub extern "C" fn glimpse_again<T>(&self, slot: usize, variable: &T) {
        self.glimpse(self.point(slot, variable as *const T as *const (), identify::<T>));
    }

    /// Ends them all.
    pub extern "C" fn end_glimpses(&self) {
        // SAFETY: each is a slot of this table.
        while let Some(slot) = unsafe { self.0.last_glimpse.get().as_ref() } {
            slot.at.set(null());
            self.0.last_glimpse.set(slot.earlier_glimpse.get());
        }
    }
}

impl Drop for Linked<'_> {
    fn drop(&mut self) {
        self.0.unlink();
    }
}

/// Runs `announce` with the `arguments` of the function of `unit` in a table.
pub(crate) fn with_arguments<R>(
    unit: UnitRef,
    names: &'static str,
    arguments: &[Variable<'_>],
    announce: impl FnOnce(&[Value<'_>]) -> R,
) -> R {
    static IN_SCOPE: [u8; MOST_ARGUMENTS] = [Absence::KEPT; MOST_ARGUMENTS];
    let table = Table::<[_; MOST_ARGUMENTS]>::new(unit, Owner::Entry, names);
    let mut values = [Value::skipped(""); MOST_ARGUMENTS];
    for (((slot, value), name), argument) in
        table.slots.iter().zip(&mut values).zip(names.split(' ')).zip(arguments)
    {
        slot.at.set(argument.at);
        slot.shape.set(Some(argument.shape));
        *value = argument.as_argument(name);
    }
    table.absences.set(str::from_utf8(&IN_SCOPE[..arguments.len()]).unwrap_or_default());
    // SAFETY: the table and the arguments outlive it.
    let _linked = unsafe { Linked::new(&table) };
    announce(&values[..arguments.len()])
}

/// The guard of a variable that is in a table.
#[repr(transparent)]
pub struct Lent<'a>(&'a Slot);

// SAFETY: as for a table.
unsafe impl Send for Lent<'_> {}
// SAFETY: as for a table.
unsafe impl Sync for Lent<'_> {}

impl Drop for Lent<'_> {
    fn drop(&mut self) {
        self.0.at.set(null());
    }
}

/// A future whose table is on a thread's list only while that thread polls it.
pub struct Lending<F> {
    future: F,
    suspended: Suspended,
}

struct Suspended(Link);

// SAFETY: it points into the future that it travels with.
unsafe impl Send for Suspended {}
// SAFETY: nothing reads it through a shared reference.
unsafe impl Sync for Suspended {}

/// A method, so that the user's statement still starts with its own `async`.
pub trait Lend: Future + Sized {
    /// The future may have one table.
    fn __probe_lending(self) -> Lending<Self> {
        Lending { future: self, suspended: Suspended(None) }
    }
}

impl<F: Future> Lend for F {}

impl<F: Future> Future for Lending<F> {
    type Output = F::Output;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        // SAFETY: the future is never moved out, and this type has no destructor. A table that
        // outlasts a poll is a local of the pinned future, which only its next poll can end.
        unsafe {
            let (Self { future, suspended }, outer) = (self.get_unchecked_mut(), INNERMOST.get());
            suspended.0.take().inspect(|table| table.as_ref().link());
            let poll = Pin::new_unchecked(future).poll(context);
            if poll.is_pending() && INNERMOST.get() != outer {
                suspended.0 = INNERMOST.get().inspect(|table| table.as_ref().unlink());
            }
            poll
        }
    }
}

/// A variable that is in scope.
#[derive(Clone, Copy)]
pub struct Local<'a> {
    /// As the source has it, without an `r#`. What a closure captures may have fields after dots.
    pub name: &'static str,
    /// Its value, or why that cannot be read.
    pub variable: Result<Variable<'a>, Absence>,
}

/// Gives `look` the variables of one frame of this thread, in their order. The frame is that of
/// `call`, in the function that has `probe`; without a call it is the innermost. `None` means that
/// the frame has no table.
pub fn with_frame<R>(
    probe: Probe,
    call: Option<CallId>,
    look: impl FnOnce(&[Local<'_>]) -> R,
) -> Option<R> {
    // SAFETY: each is a local of a body that this thread is in the middle of.
    let follow = |link: Link| link.map(|table| unsafe { table.as_ref() });
    let mut tables = std::iter::successors(follow(INNERMOST.get()), |it| follow(it.outer.get()));
    // A closure that the call itself has called takes over its frame.
    let mut closure = None;
    let own = match call {
        None => tables.next().filter(|it| it.unit == probe.0.unit),
        Some(call) => tables.find_map(|table| {
            let is_closure = table.unit == probe.0.unit && table.owner == Owner::Closure;
            let inner = closure.take();
            closure = inner.or(Some(table)).filter(|_| is_closure);
            (table.owner == Owner::Call(call)).then(|| inner.unwrap_or(table))
        }),
    };
    Some(look(&Vec::from_iter(own?.locals())))
}
