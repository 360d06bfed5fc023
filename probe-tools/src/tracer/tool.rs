//! The tool that records a trace.

use super::nesting::Nesting;
use super::recorder::{Receiver, Recorder, State};
use super::{Entry, Trace};
use crate::Filter;
use probe_core::{Binding, Hooks, LifeCycle, NodeKind, Probe, Scope, without_events};
use std::fmt;
use std::sync::Arc;
use std::time::Instant;

/// Records calls, returns and the user's own events. It displays as its [`Trace`].
///
/// ```
/// use probe_core::probe;
/// use probe_tools::Tracer;
///
/// #[probe(values)]
/// fn fibonacci(n: u32) -> u32 {
///     if n < 2 { n } else { fibonacci(n - 1) + fibonacci(n - 2) }
/// }
///
/// let tracer = Tracer::for_test();
/// fibonacci(4);
/// println!("{tracer}");
/// let repeated = tracer.snapshot().repeated_calls();
/// assert_eq!(repeated.groups[0].groups[0].key, "n = 1");
/// ```
///
/// Statements and outcomes are recorded too if the filter asks for them by tag or by id.
#[derive(Default)]
pub struct Tracer {
    life_cycle: LifeCycle<Attachment>,
}

probe_core::impl_tool!(Tracer);

impl Tracer {
    /// The bytes that entries may take, unless [`with_memory_limit`](Self::with_memory_limit) says
    /// otherwise.
    pub const DEFAULT_MEMORY_LIMIT: usize = 64 << 20;
    /// The characters at which a value is cut, unless [`with_value_limit`](Self::with_value_limit)
    /// says otherwise.
    pub const DEFAULT_VALUE_LIMIT: usize = 120;

    /// Listens only to the probes that pass `filter`.
    #[must_use]
    pub fn with_filter(self, filter: Filter) -> Self {
        self.life_cycle.configure(|attachment| attachment.filter = filter);
        self
    }

    /// Past this many bytes of entries, the oldest are dropped and counted.
    #[must_use]
    pub fn with_memory_limit(self, bytes: usize) -> Self {
        self.with_state(|state| state.memory_limit = bytes);
        self
    }

    /// Cuts each value after this many characters.
    #[must_use]
    pub fn with_value_limit(self, characters: usize) -> Self {
        self.with_state(|state| state.value_limit = characters);
        self
    }

    /// From now on, keeps only the entries that `passes` accepts. It replaces an earlier one.
    pub fn set_entry_filter(&self, passes: impl Fn(&Entry) -> bool + Send + Sync + 'static) {
        let passes = Arc::new(passes);
        drop(self.with_state(|state| state.entry_filter.replace(passes)));
    }

    /// Keeps every entry again.
    pub fn remove_entry_filter(&self) {
        drop(self.with_state(|state| state.entry_filter.take()));
    }

    /// Gives `process` each new entry that is kept, on the thread where it happens, until the
    /// result is dropped.
    pub fn add_processor(
        &self,
        process: impl Fn(&Entry) + Send + Sync + 'static,
    ) -> ProcessorBinding {
        let receiver: Receiver = Arc::new(process);
        self.with_state(|state| state.receivers.push(receiver.clone()));
        ProcessorBinding {
            recorder: self.life_cycle.with(|attachment, _| attachment.recorder.clone()),
            receiver,
        }
    }

    /// Gives `process` each stored entry, oldest first.
    pub fn visit(&self, process: impl FnMut(&Entry)) {
        self.snapshot().entries().iter().for_each(process);
    }

    /// Forgets the stored entries. Unlike `reset`, it leaves the clock running.
    pub fn clear(&self) {
        self.with_state(State::clear);
    }

    /// The stored entries.
    pub fn snapshot(&self) -> Trace {
        self.with_state(|state| state.trace())
    }

    /// Asserts that the user's own event `category:name` happened.
    ///
    /// # Panics
    ///
    /// If it did not, with the events that did.
    #[track_caller]
    pub fn assert_event(&self, name: &str) {
        let trace = self.snapshot();
        if trace.occurrences(name).next().is_some() {
            return;
        }
        let exists =
            probe_core::probes().iter().any(|probe| probe.site().event_name() == Some(name));
        assert!(
            exists,
            "no event named `{name}` is compiled in; write its name as `category:name`"
        );
        let others = trace.filtered(|entry| entry.probe.kind() == NodeKind::Event).by_event();
        panic!("the event `{name}` did not happen; these did:\n{others}");
    }

    fn with_state<T>(&self, access: impl FnOnce(&mut State) -> T) -> T {
        self.life_cycle.with(|attachment, _| access(&mut attachment.recorder.lock()))
    }
}

impl fmt::Display for Tracer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.snapshot().fmt(f)
    }
}

impl fmt::Debug for Tracer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tracer")
            .field("state", &probe_core::Tool::state(self))
            .finish_non_exhaustive()
    }
}

/// Keeps a live processor attached to a [`Tracer`] until it is dropped.
#[must_use = "dropping this detaches the processor"]
pub struct ProcessorBinding {
    recorder: Recorder,
    receiver: Receiver,
}

impl Drop for ProcessorBinding {
    fn drop(&mut self) {
        without_events(|| {
            self.recorder.lock().receivers.retain(|other| !Arc::ptr_eq(other, &self.receiver))
        });
    }
}

impl fmt::Debug for ProcessorBinding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ProcessorBinding").finish_non_exhaustive()
    }
}

#[derive(Default)]
struct Attachment {
    recorder: Recorder,
    filter: Filter,
    binding: Option<Binding>,
    has_started: bool,
}

impl Hooks for Attachment {
    fn start(&mut self, scope: &Scope) {
        if !std::mem::replace(&mut self.has_started, true) {
            self.recorder.lock().start = Instant::now();
        }
        let filter = self.filter.clone();
        let select = move |probe: Probe| {
            let is_usual = matches!(probe.kind(), NodeKind::Function | NodeKind::Event);
            (is_usual || filter.chooses_kinds()) && filter.matches(probe)
        };
        // The calls that were open will not be heard to end.
        self.recorder.lock().nesting = Nesting::default();
        self.binding = Some(scope.add_execution_listener(select, self.recorder.clone()));
    }

    fn stop(&mut self) {
        self.binding = None;
    }

    fn clear(&mut self) {
        let mut state = self.recorder.lock();
        state.clear();
        state.start = Instant::now();
    }
}
