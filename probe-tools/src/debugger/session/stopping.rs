//! Decides at each event whether its thread stops, and holds the stop.

use super::Session;
use crate::debugger::breakpoint::Entry;
use crate::debugger::{Hit, Reason, Resume, Stop, panics, trap};
use crate::{Captured, lock, threads};
use probe_core::{Event, EventKind, Probe, Value};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// The characters that are kept of a value.
const VALUE_LIMIT: usize = 1000;

/// Something that may stop a thread.
struct Occasion<'a> {
    reason: Reason,
    probe: Option<Probe>,
    /// Where the thread is, if that may be outside its innermost call.
    position: Option<Probe>,
    arguments: &'a [Value<'a>],
    value: &'a dyn Fn() -> Option<String>,
    ends_step: bool,
}

impl Session {
    pub(super) fn hear(self: &Arc<Self>, event: &Event, is_recorded: bool) {
        let (probe, arguments) = (event.probe(), event.arguments());
        let value = &|| event.value().map(|value| Captured::new(value, VALUE_LIMIT).text);
        let (reason, position) = (Reason::Breakpoint, Some(probe));
        let here =
            Occasion { reason, probe: position, position, arguments, value, ends_step: false };
        match (event.kind(), event.call()) {
            (EventKind::Enter, Some(call)) if is_recorded => {
                let arguments = captured(arguments);
                let ends_step = self.stacks.with(|stack| stack.enter(call, probe, arguments));
                self.consider(Occasion { ends_step, ..here });
            }
            (EventKind::Enter, _) => {
                let ends_step = self.in_stack(|stack| stack.reach(probe)).unwrap_or(false);
                self.consider(Occasion { ends_step, ..here });
            }
            (EventKind::Occur | EventKind::Begin, _) => {
                self.consider(Occasion { reason: Reason::Event, ..here });
            }
            (EventKind::Suspend, Some(call)) => self.stacks.suspend(call),
            (EventKind::Resume, Some(_)) if probe.site().hides_suspensions() => {}
            (EventKind::Resume, Some(call)) => self.stacks.resume(call, probe),
            (EventKind::End, _) | (_, None) => {}
            (kind, Some(call)) => {
                if kind == EventKind::ErrorReturn {
                    let error = value().unwrap_or_default();
                    *lock(&self.shared.last_error) =
                        Some(format!("{} returned {error}", probe.function()));
                    self.consider(Occasion { reason: Reason::Error, ..here });
                } else if kind == EventKind::Unwind
                    && !self.stacks.with(|stack| stack.knows_of_panic)
                {
                    self.panic_begins(None);
                }
                let has_returned = matches!(kind, EventKind::Return | EventKind::ErrorReturn);
                if is_recorded && self.stacks.leave(call, has_returned) {
                    let reason = Reason::Returned;
                    self.consider(Occasion { reason, position: None, ends_step: true, ..here });
                }
            }
        }
    }

    /// `message` is `None` for a panic that has bypassed the hook.
    fn panic_begins(self: &Arc<Self>, message: Option<&str>) {
        self.in_stack(|stack| stack.knows_of_panic = true);
        *lock(&self.shared.last_error) =
            Some(message.unwrap_or("a panic whose message is not known").to_owned());
        self.consider(Occasion {
            reason: Reason::Panic,
            probe: None,
            position: None,
            arguments: &[],
            value: &|| message.map(str::to_owned),
            ends_step: false,
        });
    }

    fn consider(self: &Arc<Self>, occasion: Occasion<'_>) {
        let argument = &|name: &str| {
            let given = occasion.arguments.iter().find(|argument| argument.name() == name);
            given.map(|&argument| Captured::new(argument, VALUE_LIMIT)).or_else(|| {
                self.in_stack(|stack| {
                    let frame = match occasion.position {
                        Some(probe) => stack.frame_of(probe),
                        None => stack.innermost(),
                    };
                    frame?.arguments.iter().find(|argument| argument.name == name).cloned()
                })?
            })
        };
        let hit = Hit { probe: occasion.probe, argument, value: occasion.value };
        let entries = self.shared.breakpoints.entries();
        let mut stopping: Vec<&Entry> = Vec::new();
        for entry in entries.iter().filter(|it| it.watches(occasion.reason, occasion.probe)) {
            if self.contained(|| entry.count(&hit)).unwrap_or(false) {
                stopping.push(entry);
            }
        }
        if occasion.ends_step || !stopping.is_empty() {
            self.stop(&occasion, stopping);
        }
    }

    #[cold]
    fn stop(self: &Arc<Self>, occasion: &Occasion<'_>, mut stopping: Vec<&Entry>) {
        // Values are formatted before the turn is taken, since their `Debug` may wait for a lock.
        let value = (occasion.value)();
        let (mut frames, calls) = self.stacks.with(|stack| stack.frames(occasion.position));
        if let Some(frame) = frames.first_mut().filter(|frame| frame.arguments.is_empty()) {
            frame.arguments = captured(occasion.arguments);
        }

        let mut handler = lock(&self.shared.handler);
        stopping.retain(|entry| entry.is_enabled());
        if lock(&self.bindings).is_none() || stopping.is_empty() && !occasion.ends_step {
            return;
        }
        let breakpoints = self.shared.breakpoints.clone();
        for entry in stopping.iter().filter(|entry| entry.request.is_once) {
            breakpoints.remove(entry.id);
        }
        let is_step = stopping.is_empty() && occasion.reason == Reason::Breakpoint;
        let stop = Stop {
            reason: if is_step { Reason::Step } else { occasion.reason },
            breakpoint_ids: stopping.iter().map(|entry| entry.id).collect(),
            probe: occasion.probe,
            value,
            frames,
            calls,
            last_error: lock(&self.shared.last_error).clone(),
            thread: threads::number(),
            breakpoints,
        };
        let resume = handler.as_mut().and_then(|handler| self.contained(|| handler(&stop)));
        let resume = resume.unwrap_or(Resume::Continue);
        match resume {
            Resume::Continue => {}
            Resume::Trap => trap::into_native_debugger(),
            _ => self.record_stacks(),
        }
        self.stacks.with(|stack| stack.go_on(resume, occasion.position));
    }

    fn contained<T>(&self, users_code: impl FnOnce() -> T) -> Option<T> {
        let result = catch_unwind(AssertUnwindSafe(users_code));
        result.inspect_err(|_| _ = self.shared.panics.fetch_add(1, Relaxed)).ok()
    }
}

impl panics::Watcher for Session {
    fn hear_panic(self: Arc<Self>, message: &str) {
        if lock(&self.bindings).is_some() && self.scope.includes_current_thread() {
            self.panic_begins(Some(message));
        }
    }
}

fn captured(arguments: &[Value<'_>]) -> Vec<Captured> {
    arguments.iter().map(|&argument| Captured::new(argument, VALUE_LIMIT)).collect()
}
