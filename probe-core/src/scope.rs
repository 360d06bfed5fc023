//! Which threads a tool watches.
//!
//! A narrow scope counts by windows. When a thread joins, the scope copies that thread's counters;
//! what they have gained when it leaves, or when somebody reads, belongs to the scope. The hot
//! path knows nothing of it.

use crate::counters::{Block, Hold, thread};
use crate::{
    Binding, Counts, ExecutionListener, Probe, Tape, events, lock, sys, tape, without_events,
};
use std::cell::Cell;
use std::pin::Pin;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};
use std::{fmt, mem, ptr};

/// The part of the program that a tool watches: the whole process, or one thread and the closures
/// and futures to which the scope is handed.
///
/// ```
/// use probe_core::{NodeKind, Scope, Site};
/// use std::thread;
///
/// let probe = probe_core::insert_probe(Site::new(NodeKind::Call, "example"));
/// let scope = Scope::current_thread();
/// thread::spawn(scope.wrap(move || probe.hit())).join().unwrap();
/// thread::spawn(move || probe.hit()).join().unwrap();
/// assert_eq!(scope.counts().get(probe), 1);
/// ```
#[derive(Clone)]
pub struct Scope(Option<Arc<Narrow>>);

#[derive(Default)]
struct Narrow {
    /// The block of the thread that belongs to the scope for good. Only its address is used.
    home: AtomicPtr<Block>,
    windows: Mutex<Windows>,
}

#[derive(Default)]
struct Windows {
    open: Vec<Window>,
    closed: Counts,
}

struct Window {
    block: Hold,
    at_opening: Vec<u64>,
}

impl Window {
    fn gained(&self) -> impl Iterator<Item = (usize, u64)> {
        let before = self.at_opening.iter().copied().chain(std::iter::repeat(0));
        let counters = self.block.counters().zip(before);
        counters.map(|((slot, now), before)| (slot, now.saturating_sub(before)))
    }
}

/// A scope that the current thread has entered. Visits nest, so they form a list on the stack.
struct Visit<'a> {
    scope: &'a Narrow,
    block: &'static Block,
    outer: *const Visit<'static>,
}

thread_local!(static INNERMOST: Cell<*const Visit<'static>> = const { Cell::new(ptr::null()) });

impl Scope {
    /// Every thread of the process, past and present.
    pub fn process() -> Self {
        Self(None)
    }

    /// The calling thread from now on, and whatever the scope is handed to.
    pub fn current_thread() -> Self {
        let scope = Self::narrow();
        scope.adopt_current_thread();
        scope
    }

    pub(crate) fn narrow() -> Self {
        Self(Some(Arc::default()))
    }

    pub(crate) fn adopt_current_thread(&self) {
        if let Some(narrow) = &self.0
            && let Some(block) = thread::block()
        {
            if !narrow.includes(block) {
                narrow.open(block);
            }
            narrow.home.store(ptr::from_ref(block).cast_mut(), Relaxed);
        }
    }

    /// Whether what the calling thread does now belongs to the scope.
    #[inline]
    pub fn includes_current_thread(&self) -> bool {
        self.0.as_ref().is_none_or(|narrow| thread::block().is_some_and(|own| narrow.includes(own)))
    }

    /// Runs `work` on this thread as part of the scope.
    ///
    /// Entering and leaving each read the counters of the functions that this thread has called.
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> T {
        let Some((scope, block)) = self.0.as_deref().zip(thread::block()) else { return work() };
        if scope.includes(block) {
            return work();
        }
        scope.open(block);
        let visit = Visit { scope, block, outer: INNERMOST.get() };
        INNERMOST.set(ptr::from_ref(&visit).cast());
        work()
    }

    /// Hands the scope to a closure that another thread will run.
    pub fn wrap<T, F: FnOnce() -> T>(&self, work: F) -> impl FnOnce() -> T + use<T, F> {
        let scope = self.clone();
        move || scope.run(work)
    }

    /// Hands the scope to a future: each poll and its drop belong to the scope, on any thread.
    pub fn wrap_future<F: IntoFuture>(&self, future: F) -> Scoped<F::IntoFuture> {
        Scoped { scope: self.clone(), future: mem::ManuallyDrop::new(future.into_future()) }
    }

    /// How often each probe has run in the scope so far.
    pub fn counts(&self) -> Counts {
        without_events(|| {
            let Some(narrow) = &self.0 else {
                let mut counts = Counts::default();
                counts.add(Block::all().flat_map(Block::counters));
                return counts;
            };
            let windows = lock(&narrow.windows);
            let mut counts = windows.closed.clone();
            counts.add(windows.open.iter().flat_map(Window::gained));
            counts
        })
    }

    /// Attaches `listener` to the probes that `select` chooses, until the binding is dropped.
    ///
    /// `select` is asked once for each probe, present or future; the others stay on the fast path.
    /// Statements of calls already running are heard at once, but not the end of those calls.
    pub fn add_execution_listener(
        &self,
        select: impl Fn(Probe) -> bool + Send + Sync + 'static,
        listener: impl ExecutionListener,
    ) -> Binding {
        events::attach(self.clone(), select, Box::new(listener), None)
    }

    /// Like [`add_execution_listener`](Self::add_execution_listener), but the entries and exits of
    /// plain functions are written to [`Tape`]s, which costs little more than reading a clock. A
    /// plain function is compiled, not `async`, and has no `values`. All other events go to
    /// `listener`.
    ///
    /// `next_tape` is called as a listener is, whenever a thread needs a tape: for its first mark,
    /// when its tape is full, and after it has left a scope or written another listener's tape. It
    /// must return a tape with room that no other thread writes. A thread holds on to its last
    /// tape until it gets another or ends, and may still mark the exits of running calls there
    /// after the binding is dropped.
    ///
    /// ```
    /// use probe_core::{Event, EventKind, NodeKind, Scope, Tape, probe};
    ///
    /// #[probe]
    /// fn work() {}
    ///
    /// let tape = Tape::new(100, || 7);
    /// let shared = tape.clone();
    /// let _binding = Scope::current_thread().add_tape_listener(
    ///     |probe| probe.kind() == NodeKind::Function,
    ///     |_: &Event| {},
    ///     move || shared.clone(),
    /// );
    /// work();
    /// let marks: Vec<_> = tape.marks_after(0).map(|mark| (mark.kind(), mark.time())).collect();
    /// assert_eq!(marks, [(EventKind::Enter, 7), (EventKind::Return, 7)]);
    /// ```
    pub fn add_tape_listener(
        &self,
        select: impl Fn(Probe) -> bool + Send + Sync + 'static,
        listener: impl ExecutionListener,
        next_tape: impl Fn() -> Tape + Send + Sync + 'static,
    ) -> Binding {
        events::attach(self.clone(), select, Box::new(listener), Some(Box::new(next_tape)))
    }
}

impl fmt::Debug for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.is_some() { "Scope(narrow)" } else { "Scope(process)" })
    }
}

impl Narrow {
    fn is_home(&self, block: &Block) -> bool {
        ptr::eq(self.home.load(Relaxed), block)
    }

    /// Whether the current thread, which owns `block`, is in the scope.
    fn includes(&self, block: &Block) -> bool {
        // SAFETY: a visit takes itself off the list before its stack frame ends.
        let follow = |visit: *const Visit<'static>| unsafe { visit.as_ref() };
        let mut visits =
            std::iter::successors(follow(INNERMOST.get()), |visit| follow(visit.outer));
        self.is_home(block) || visits.any(|visit| ptr::eq(visit.scope, self))
    }

    fn open(&self, block: &'static Block) {
        unnoticed(|| {
            let at_opening = block.counters().map(|(_, count)| count).collect();
            lock(&self.windows).open.push(Window { block: block.hold(), at_opening });
        });
    }

    fn close(&self, block: &Block) {
        unnoticed(|| {
            let Windows { open, closed } = &mut *lock(&self.windows);
            if let Some(at) = open.iter().position(|window| ptr::eq(&*window.block, block)) {
                closed.add(open.swap_remove(at).gained());
            }
        });
    }
}

/// Runs the bookkeeping round the program's own work, whose `errno` a contended lock would change.
fn unnoticed(bookkeeping: impl FnOnce()) {
    without_events(|| sys::keeping_errno(bookkeeping));
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        INNERMOST.set(self.outer);
        tape::writer::interrupt();
        // A tool installed during the visit has made this thread its home.
        if !self.scope.is_home(self.block) {
            self.scope.close(self.block);
        }
    }
}

/// A future that belongs to a scope, from [`Scope::wrap_future`].
#[derive(Debug)]
#[must_use = "futures do nothing unless polled"]
pub struct Scoped<F> {
    scope: Scope,
    future: mem::ManuallyDrop<F>,
}

impl<F: Future> Future for Scoped<F> {
    type Output = F::Output;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        // SAFETY: the future is never moved; the destructor drops it in place.
        let Self { scope, future } = unsafe { self.get_unchecked_mut() };
        // SAFETY: as above.
        scope.run(|| unsafe { Pin::new_unchecked(&mut **future) }.poll(context))
    }
}

impl<F> Drop for Scoped<F> {
    fn drop(&mut self) {
        // SAFETY: this is the only place that drops the future, and nothing uses it afterwards.
        self.scope.run(|| unsafe { mem::ManuallyDrop::drop(&mut self.future) });
    }
}
