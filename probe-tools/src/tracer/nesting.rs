//! The calls and spans that are open, which give an entry its depth and call site.

use probe_core::{CallId, Event, EventKind, Probe};
use std::collections::BTreeMap;

#[derive(Default)]
pub(super) struct Nesting {
    /// Only the threads that have something open.
    stacks: BTreeMap<u32, Vec<Frame>>,
    /// Each with the span that was open inside it, and is to be resumed with it.
    suspended: BTreeMap<CallId, (Frame, Option<CallId>)>,
}

struct Frame {
    call: CallId,
    current: Probe,
}

impl Nesting {
    /// Takes note of an event, and returns its depth and call site.
    pub(super) fn follow(&mut self, thread: u32, event: &Event) -> (usize, Option<Probe>) {
        let mut stack = self.stacks.remove(&thread).unwrap_or_default();
        let (probe, mut depth) = (event.probe(), stack.len());
        let mut call_site = stack.last().map(|frame| frame.current);
        match (event.kind(), event.call()) {
            (EventKind::Enter, None) => {
                stack.last_mut().into_iter().for_each(|it| it.current = probe)
            }
            (_, None) => {}
            // One that can be suspended unseen would adopt whatever its thread runs next.
            _ if probe.site().hides_suspensions() => {}
            (EventKind::Resume, Some(call)) if self.suspended.contains_key(&call) => {
                self.resume(call, &mut stack);
            }
            (EventKind::Enter | EventKind::Begin | EventKind::Resume, Some(call)) => {
                stack.push(Frame { call, current: probe });
            }
            (kind, Some(call)) => match stack.iter().rposition(|frame| frame.call == call) {
                Some(at) => {
                    (depth, call_site) = (at, stack[..at].last().map(|frame| frame.current));
                    match kind {
                        EventKind::Suspend => self.suspend(probe, stack.split_off(at)),
                        // Guards can be dropped in any order, so those above it stay open.
                        _ => _ = stack.remove(at),
                    }
                }
                None => self.end_elsewhere(call),
            },
        }
        if !stack.is_empty() {
            self.stacks.insert(thread, stack);
        }
        (depth, call_site)
    }

    fn suspend(&mut self, function: Probe, frames: Vec<Frame>) {
        // The future may end outside the scope, so nothing is kept that its next event can tell.
        if matches!(&frames[..], [only] if only.current == function) {
            return;
        }
        let mut inner = None;
        for frame in frames.into_iter().rev() {
            let call = frame.call;
            self.suspended.insert(call, (frame, inner.replace(call)));
        }
    }

    fn resume(&mut self, call: CallId, stack: &mut Vec<Frame>) {
        let mut next = Some(call);
        while let Some((frame, inner)) = next.and_then(|call| self.suspended.remove(&call)) {
            stack.push(frame);
            next = inner;
        }
    }

    /// The call is suspended, or its guard was sent here from another thread.
    fn end_elsewhere(&mut self, call: CallId) {
        if self.suspended.remove(&call).is_none() {
            self.stacks.retain(|_, stack| {
                stack.retain(|frame| frame.call != call);
                !stack.is_empty()
            });
        }
    }
}
