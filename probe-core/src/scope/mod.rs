//! Which threads a tool watches.

mod narrow;

use crate::threads::{self, Block};
use crate::{Counts, without_events};
use narrow::Narrow;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::{fmt, mem};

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
            && let Some(block) = threads::block()
        {
            mem::forget(narrow.visit(block));
        }
    }

    /// Whether what the calling thread does now belongs to the scope.
    #[inline]
    pub fn includes_current_thread(&self) -> bool {
        self.0
            .as_ref()
            .is_none_or(|narrow| threads::block().is_some_and(|own| narrow.includes(own)))
    }

    /// Runs `work` on this thread as part of the scope.
    ///
    /// Entering and leaving each read the counters of the functions that this thread has called.
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> T {
        let narrow = self.0.as_deref();
        let _visit = narrow.and_then(|narrow| Some(narrow.visit(threads::block()?)));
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
            let mut counts = Counts::default();
            match &self.0 {
                Some(narrow) => counts = narrow.counts(),
                None => counts.add(Block::all().flat_map(Block::counters)),
            }
            counts
        })
    }
}

impl fmt::Debug for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.is_some() { "Scope(narrow)" } else { "Scope(process)" })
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
