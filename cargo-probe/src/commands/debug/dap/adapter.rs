//! Takes an editor's requests while the program runs, and tells it what happens.

use super::inspection::Inspection;
use super::marks::{Marks, Origin};
use super::wire::Editor;
use super::{Ending, arguments};
use crate::commands::debug::channel::Process;
use crate::commands::debug::session::{Happening, Session, Stop, TICK};
use anyhow::{Context, Result, bail};
use dapts::{
    ContinueResponse, IRequest, Request, StoppedEvent, StoppedEventReason, ThreadEvent,
    ThreadEventReason, event, request,
};
use probe_agent::protocol::debug::{Cause, Motion};
use serde_json::{Value, json};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

/// As if by SIGKILL.
const KILLED: i32 = 128 + 9;

pub struct Adapter<'a> {
    session: Session<'a>,
    editor: &'a Editor,
    marks: Marks<'a>,
    inspection: Inspection<'a>,
    state: State,
    /// What a stop without a breakpoint or a step is for.
    pause: StoppedEventReason,
}

enum State {
    Starting,
    /// The first process waits before `main`, and tells the editor where its breakpoints are.
    Configuring(Arc<Process>),
    Running,
    Stopped(Stop),
}

impl<'a> Adapter<'a> {
    pub fn new(session: Session<'a>, editor: &'a Editor, origin: Origin) -> Self {
        let (marks, inspection) =
            (Marks::new(session.sources, origin), Inspection::new(session.sources, origin));
        Self {
            session,
            editor,
            marks,
            inspection,
            state: State::Starting,
            pause: StoppedEventReason::Entry,
        }
    }

    pub fn run(
        mut self,
        requests: &Receiver<Request>,
        stops_on_entry: bool,
        only_runs: bool,
    ) -> Ending {
        if only_runs {
            self.session.hang_up();
        } else if stops_on_entry {
            self.session.breakpoints.stop_at_next_probe();
        }
        loop {
            let is_held = matches!(self.state, State::Configuring(_) | State::Stopped(_));
            match requests.recv_timeout(if is_held { TICK } else { Duration::ZERO }) {
                Ok(request) if request.command == request::Terminate::COMMAND => {
                    self.session.kill();
                    self.editor.respond(&request, Ok(Value::Null));
                    return Ending::Exited(KILLED);
                }
                Ok(request) if request.command != request::Disconnect::COMMAND => {
                    let result = self.obey(&request);
                    self.editor.respond(&request, result);
                }
                Err(RecvTimeoutError::Timeout) => {
                    let happening = match is_held {
                        true => self.session.exit_code().map(Happening::Exited),
                        false => self.session.next(),
                    };
                    match happening {
                        Some(Happening::Joined(process, placed)) => self.admit(process, &placed),
                        Some(Happening::Stopped(stop)) => self.hold(stop),
                        Some(Happening::Exited(code)) => return Ending::Exited(code),
                        None => {}
                    }
                }
                last => {
                    self.session.kill();
                    last.iter().for_each(|request| self.editor.respond(request, Ok(Value::Null)));
                    return Ending::Disconnected;
                }
            }
        }
    }

    fn admit(&mut self, process: Arc<Process>, placed: &[u32]) {
        if let State::Starting = self.state {
            self.state = State::Configuring(process);
            return self.editor.tell::<event::Initialized>(None);
        }
        for change in self.marks.changes(&self.session.breakpoints, placed) {
            self.editor.tell::<event::Breakpoint>(change);
        }
        process.resume(Motion::Continue);
    }

    fn hold(&mut self, stop: Stop) {
        stop.warn_of_untested();
        let reason = match stop.snapshot.cause {
            Cause::Panic | Cause::Error => StoppedEventReason::Exception,
            _ if stop.hit.iter().any(|it| self.marks.is_on_function(it.number)) => {
                StoppedEventReason::FunctionBreakpoint
            }
            _ if !stop.hit.is_empty() => StoppedEventReason::Breakpoint,
            Cause::Step | Cause::Returned => StoppedEventReason::Step,
            Cause::Breakpoint | Cause::Event => self.pause.clone(),
        };
        let (thread_id, is_new) = self.inspection.begin(&stop);
        if is_new {
            self.editor.tell::<event::Thread>(ThreadEvent {
                reason: ThreadEventReason::Started,
                thread_id,
            });
        }
        self.editor.tell::<event::Stopped>(StoppedEvent {
            text: stop.snapshot.value.clone().filter(|_| reason == StoppedEventReason::Exception),
            reason,
            thread_id: Some(thread_id),
            all_threads_stopped: Some(false),
            hit_breakpoint_ids: Some(stop.hit.iter().map(|it| it.number.into()).collect()),
            ..StoppedEvent::default()
        });
        self.state = State::Stopped(stop);
    }

    fn obey(&mut self, request: &Request) -> Result<Value> {
        let Self { session: Session { breakpoints, .. }, marks, inspection, state, .. } = self;
        let stop = if let State::Stopped(stop) = state { Some(&*stop) } else { None };
        let stopped = || stop.context("no thread is stopped");
        Ok(match &request.command[..] {
            request::SetBreakpoints::COMMAND => {
                json!(marks.set_lines(breakpoints, arguments(request)?)?)
            }
            request::SetFunctionBreakpoints::COMMAND => {
                json!(marks.set_functions(breakpoints, arguments(request)?))
            }
            request::SetExceptionBreakpoints::COMMAND => {
                json!(marks.set_exceptions(breakpoints, arguments(request)?))
            }
            request::ConfigurationDone::COMMAND => {
                if let State::Configuring(process) = state {
                    process.resume(Motion::Continue);
                    *state = State::Running;
                }
                Value::Null
            }
            request::Threads::COMMAND => json!(inspection.threads(breakpoints.processes(), stop)),
            request::StackTrace::COMMAND => {
                json!(inspection.stack(breakpoints.processes(), stop, &arguments(request)?)?)
            }
            request::Scopes::COMMAND => json!(inspection.scopes(stop, &arguments(request)?)?),
            request::Variables::COMMAND => json!(inspection.variables(stop, &arguments(request)?)?),
            request::Evaluate::COMMAND => {
                json!(inspection.evaluate(stopped()?, &arguments(request)?)?)
            }
            request::ExceptionInfo::COMMAND => json!(Inspection::exception(stopped()?)?),
            request::Continue::COMMAND => {
                self.resume(Motion::Continue)?;
                json!(ContinueResponse { all_threads_continued: Some(true) })
            }
            request::Next::COMMAND => self.resume(Motion::Over)?,
            request::StepIn::COMMAND => self.resume(Motion::Into)?,
            request::StepOut::COMMAND => self.resume(Motion::Out)?,
            request::Pause::COMMAND => {
                self.pause = StoppedEventReason::Pause;
                breakpoints.stop_at_next_probe();
                Value::Null
            }
            other => bail!("`{other}` is not supported"),
        })
    }

    fn resume(&mut self, motion: Motion) -> Result<Value> {
        let State::Stopped(stop) = &self.state else { bail!("no thread is stopped") };
        stop.process.resume(motion);
        self.state = State::Running;
        Ok(Value::Null)
    }
}
