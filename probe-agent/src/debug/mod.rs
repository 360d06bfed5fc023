//! The debugged process's side of `cargo probe debug`.
//!
//! A thread of ours takes the prompt's orders, so breakpoints change in a process that is running.
//! Once the prompt hangs up, the program runs on without stops.

mod snapshot;
mod table;
mod variables;

use crate::protocol::debug::{Frame, Look, Motion, Order, Report, Spec, Target, Thread};
use crate::protocol::socket::{Socket, connect};
use crate::protocol::{Message, Process};
use crate::{Failure, signals};
use probe_core::{Tool, without_events};
use probe_tools::Filter;
use probe_tools::debugger::{Debugger, Resume, Stop, function_probes};
use std::io::ErrorKind;
use std::path::Path;
use std::sync::{Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use table::Table;

static LINK: OnceLock<Link> = OnceLock::new();

struct Link {
    process: u32,
    debugger: Debugger,
    socket: Socket,
    /// Keeps a reply and a stop from mixing their bytes.
    sending: Mutex<()>,
    table: Mutex<Table>,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Clone, PartialEq)]
enum State {
    Stopped,
    /// Only the stopped thread may read its variables.
    Asked(Look),
    Running(Motion),
    HungUp,
}

/// Joins the prompt, and returns once it has set its breakpoints.
pub fn start(socket: &Path, filter: Filter, process: Process) -> Result<(), Failure> {
    let socket = match connect(socket) {
        // The prompt has reached the end of its input.
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        socket => socket?,
    };
    let debugger = debugger(filter).with_handler(on_stop);
    let link = LINK.get_or_init(|| Link {
        process: process.id,
        table: Mutex::new(Table::new(debugger.breakpoints())),
        debugger,
        socket,
        sending: Mutex::new(()),
        state: Mutex::new(State::Stopped),
        changed: Condvar::new(),
    });
    link.debugger.install()?;
    if !signals::spawn(serve) {
        link.debugger.dispose()?;
        return Err("cannot start a thread".into());
    }
    crate::exit::at_exit(hold_exit);
    link.send(&Report::Started(process));
    link.wait();
    Ok(())
}

/// What this program would reply to a breakpoint on each of `targets`.
pub fn check(filter: Filter, targets: Vec<Target>) -> Vec<Report> {
    let debugger = debugger(filter);
    let mut table = Table::new(debugger.breakpoints());
    targets.into_iter().map(|target| table.set(&Spec::new(target))).collect()
}

fn debugger(filter: Filter) -> Debugger {
    Debugger::new().with_stacks().with_filter(filter)
}

/// A forked child shares its parent's socket, and has no thread to take orders.
fn link() -> Option<&'static Link> {
    LINK.get().filter(|link| link.process == std::process::id())
}

fn serve() {
    let Some(link) = link() else { return };
    without_events(|| {
        while let Ok(order) = Order::receive(&link.socket) {
            if let Some(reply) = link.obey(order) {
                link.send(&reply);
            }
        }
        // In this order, or the program would run on for a while with a listener that allocates.
        let _ = link.debugger.dispose();
        link.enter(State::HungUp);
    });
}

fn on_stop(stop: &Stop) -> Resume {
    let Some(link) = link() else { return Resume::Continue };
    match &mut *lock(&link.state) {
        State::HungUp => return Resume::Continue,
        state => *state = State::Stopped,
    }
    let snapshot = snapshot::snapshot(stop, &lock(&link.table));
    link.send(&Report::Stopped(Box::new(snapshot)));
    loop {
        match link.next_for_stopped_thread() {
            State::Asked(Look { number, frame, subject }) => {
                link.send(&Report::Seen(number, variables::look(stop, frame, &subject)));
            }
            State::Running(Motion::Into) => return Resume::StepInto,
            State::Running(Motion::Over) => return Resume::StepOver,
            State::Running(Motion::Out) => return Resume::StepOut,
            State::Running(Motion::Trap) => return Resume::Trap,
            _ => return Resume::Continue,
        }
    }
}

fn log(number: u32, message: String) {
    link().inspect(|link| link.send(&Report::Logged(number, message)));
}

/// Another thread must not end the process under the user's hands.
extern "C" fn hold_exit() {
    link().inspect(|link| link.wait());
}

impl Link {
    fn obey(&self, order: Order) -> Option<Report> {
        match order {
            Order::Set(spec) => return Some(lock(&self.table).set(&spec)),
            Order::Hits(number) => return Some(Report::Hits(lock(&self.table).hits(number))),
            Order::Probes(id) => {
                let probe = probe_core::probes().into_iter().find(|it| it.id().get() == id);
                let probes = probe.into_iter().flat_map(function_probes);
                return Some(Report::Probes(probes.map(Into::into).collect()));
            }
            Order::Threads => {
                let threads = self.debugger.threads().into_iter().map(|thread| Thread {
                    number: thread.number(),
                    name: thread.name().to_owned(),
                    frames: thread.frames().iter().map(Frame::from).collect(),
                });
                return Some(Report::Threads(threads.collect()));
            }
            Order::Look(look) => {
                self.enter(State::Asked(look));
                return None;
            }
            Order::Enable(number, is_enabled) => lock(&self.table).enable(number, is_enabled),
            Order::Remove(number) => lock(&self.table).remove(number),
            Order::Resume(motion) => {
                self.enter(State::Running(motion));
                return None;
            }
        }
        Some(Report::Done)
    }

    /// If it fails the prompt is gone, which `serve` finds too.
    fn send(&self, report: &Report) {
        let _turn = lock(&self.sending);
        let _ = report.send(&self.socket);
    }

    fn enter(&self, state: State) {
        *lock(&self.state) = state;
        self.changed.notify_all();
    }

    /// Returns once the process may run.
    fn wait(&self) {
        let is_stopped = |state: &mut State| matches!(state, State::Stopped | State::Asked(_));
        drop(self.changed.wait_while(lock(&self.state), is_stopped));
    }

    fn next_for_stopped_thread(&self) -> State {
        let state = self.changed.wait_while(lock(&self.state), |it| *it == State::Stopped);
        match &mut *state.unwrap_or_else(PoisonError::into_inner) {
            asked @ State::Asked(_) => std::mem::replace(asked, State::Stopped),
            other => other.clone(),
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
