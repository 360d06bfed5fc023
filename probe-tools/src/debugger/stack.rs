//! The probed calls of each thread, and the steps that are under way in them.
//!
//! A step belongs to a call, not to a thread, so that it travels with a suspended future.

use super::stop::{Frame, Resume, Thread};
use crate::{Captured, threads};
use dashmap::DashMap;
use probe_core::{CallId, Event, EventKind, Probe, SyntaxTag};

#[derive(Default)]
pub(super) struct Stacks {
    threads: DashMap<u32, Stack>,
    suspended: DashMap<CallId, Call>,
}

#[derive(Default)]
pub(super) struct Stack {
    calls: Vec<Call>,
    /// Set along with the first call.
    thread: Option<threads::Thread>,
    /// A step in code below the first call.
    outer_step: Option<Step>,
    /// The panic that is unwinding these calls has had its chance to stop.
    pub(super) knows_of_panic: bool,
    /// An event that a breakpoint's own listener has dealt with, and the stack's may hear next.
    handled: Option<EventKey>,
}

type EventKey = (Probe, EventKind, Option<CallId>);

struct Call {
    id: CallId,
    frame: Frame,
    step: Option<Step>,
}

/// What ends a step, while its call is the innermost. A *stray* statement is one that runs without
/// a call of its own function on top, as a closure's may.
#[derive(Clone, Copy, PartialEq)]
enum Step {
    FunctionOrStatement,
    Statement,
    StatementUnlessStray,
    StatementOutside(&'static str),
    Return,
}

impl Stacks {
    /// Lets `access` use this thread's stack. It must run none of the user's code.
    pub(super) fn with<T>(&self, access: impl FnOnce(&mut Stack) -> T) -> T {
        let thread = threads::number();
        let mut stack = self.threads.entry(thread).or_default();
        let result = access(&mut stack);
        if stack.calls.is_empty() && stack.outer_step.is_none() && stack.handled.is_none() {
            drop(stack);
            self.threads.remove(&thread);
        }
        result
    }

    pub(super) fn suspend(&self, id: CallId) {
        if let Some(call) = self.with(|stack| stack.remove(id)) {
            self.suspended.insert(id, call);
        }
    }

    pub(super) fn resume(&self, id: CallId, function: Probe) {
        // It may have begun outside the scope.
        let new = || Call { id, frame: Frame { current: function, arguments: vec![] }, step: None };
        let call = self.suspended.remove(&id).map_or_else(new, |(_, call)| call);
        self.with(|stack| stack.push(call));
    }

    pub(super) fn threads(&self) -> Vec<Thread> {
        let threads = self.threads.iter().filter_map(|stack| {
            let thread = stack.thread.filter(|_| !stack.calls.is_empty())?;
            let frames = stack.calls.iter().rev().map(|call| call.frame.clone()).collect();
            Some(Thread { number: thread.number, name: thread.name(), frames })
        });
        let mut threads = Vec::from_iter(threads);
        threads.sort_by_key(|thread| thread.number);
        threads
    }

    /// Ends a call, and returns whether that ends a step.
    pub(super) fn leave(&self, id: CallId, has_returned: bool) -> bool {
        if let Some(ends_step) = self.with(|stack| stack.leave(id, has_returned)) {
            return ends_step;
        }
        match self.suspended.remove(&id) {
            Some((_, cancelled)) => self.with(|stack| stack.inherit(cancelled.step)),
            // The guard of a guest function can be sent to another thread.
            None => _ = self.threads.iter_mut().any(|mut stack| stack.remove(id).is_some()),
        }
        false
    }
}

impl Stack {
    /// Notes that a breakpoint's own listener deals with `event`.
    pub(super) fn claim(&mut self, event: &Event) {
        self.drop_claim();
        self.handled = Some(key(event));
    }

    /// Whether `event`, which the stack's listener is hearing, has been dealt with.
    pub(super) fn take_claim(&mut self, event: &Event) -> bool {
        let is_claimed = self.handled.take_if(|handled| *handled == key(event)).is_some();
        self.drop_claim();
        is_claimed
    }

    /// A claim that is left over was made while the stack's listener was being attached. If it
    /// began a call, nobody will hear that call end.
    fn drop_claim(&mut self) {
        if let Some((_, EventKind::Enter, Some(call))) = self.handled.take() {
            self.leave(call, false);
        }
    }

    /// Starts a call, and returns whether that ends a step.
    pub(super) fn enter(&mut self, id: CallId, function: Probe, arguments: Vec<Captured>) -> bool {
        let ends_step = *self.step() == Some(Step::FunctionOrStatement);
        // One that can be suspended unseen would adopt whatever its thread runs next.
        if !function.site().hides_suspensions() {
            self.push(Call { id, frame: Frame { current: function, arguments }, step: None });
        }
        ends_step
    }

    fn push(&mut self, call: Call) {
        self.thread.get_or_insert_with(threads::Thread::current);
        self.calls.push(call);
    }

    /// Notes a probe inside a function, and returns whether it ends a step.
    pub(super) fn reach(&mut self, probe: Probe) -> bool {
        if !probe.is_tagged(SyntaxTag::Statement) {
            return false;
        }
        let own_frame = self.frame_of(probe);
        let is_stray = own_frame.is_none();
        own_frame.into_iter().for_each(|frame| frame.current = probe);
        self.step().is_some_and(|step| match step {
            Step::FunctionOrStatement | Step::Statement => true,
            Step::StatementUnlessStray => !is_stray,
            Step::StatementOutside(function) => probe.function() != function,
            Step::Return => false,
        })
    }

    fn leave(&mut self, id: CallId, has_returned: bool) -> Option<bool> {
        let step = self.remove(id)?.step;
        let ends_step = has_returned && step == Some(Step::Return);
        if !ends_step {
            self.inherit(step);
        }
        Some(ends_step)
    }

    /// Goes on with the step of a call that has ended.
    fn inherit(&mut self, step: Option<Step>) {
        match step {
            Some(Step::FunctionOrStatement) => *self.step() = step,
            Some(_) => *self.step() = Some(Step::Statement),
            None => {}
        }
    }

    /// The frames, innermost first, when the thread is at `probe`, and their calls.
    pub(super) fn frames(&mut self, probe: Option<Probe>) -> (Vec<Frame>, Vec<Option<CallId>>) {
        let stray = probe.filter(|&probe| self.frame_of(probe).is_none());
        let stray = stray.map(|current| (Frame { current, arguments: Vec::new() }, None));
        let calls = self.calls.iter().rev().map(|call| (call.frame.clone(), Some(call.id)));
        stray.into_iter().chain(calls).unzip()
    }

    /// Replaces the thread's steps with the one that a handler chose at `probe`.
    pub(super) fn go_on(&mut self, resume: Resume, probe: Option<Probe>) {
        self.outer_step = None;
        self.calls.iter_mut().for_each(|call| call.step = None);
        let stray = probe.filter(|&probe| self.frame_of(probe).is_none());
        let is_in_call = stray.is_none() && !self.calls.is_empty();
        *self.step() = match resume {
            Resume::Continue | Resume::Trap => None,
            Resume::StepInto => Some(Step::FunctionOrStatement),
            Resume::StepOver if is_in_call => Some(Step::StatementUnlessStray),
            Resume::StepOver => Some(Step::Statement),
            Resume::StepOut if is_in_call => Some(Step::Return),
            Resume::StepOut => Some(Step::StatementOutside(stray.map_or("", Probe::function))),
        };
    }

    /// The innermost frame, if it is one of the function that `probe` is in.
    pub(super) fn frame_of(&mut self, probe: Probe) -> Option<&mut Frame> {
        self.innermost().filter(|frame| frame.function() == probe.function())
    }

    pub(super) fn innermost(&mut self) -> Option<&mut Frame> {
        self.calls.last_mut().map(|call| &mut call.frame)
    }

    fn step(&mut self) -> &mut Option<Step> {
        self.calls.last_mut().map_or(&mut self.outer_step, |call| &mut call.step)
    }

    fn remove(&mut self, id: CallId) -> Option<Call> {
        Some(self.calls.remove(self.calls.iter().rposition(|call| call.id == id)?))
    }
}

fn key(event: &Event) -> EventKey {
    (event.probe(), event.kind(), event.call())
}
