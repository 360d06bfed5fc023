//! The socket at which the program's processes join the prompt.

use super::say;
use crate::commands::agent::{NamedProcess, Programs};
use crate::files;
use crate::render::printable;
use anyhow::{Context, Error, Result};
use probe_agent::protocol::Message;
use probe_agent::protocol::debug::{
    Look, Motion, Order, Report, Snapshot, Subject, Thread, Variable,
};
use probe_agent::protocol::socket::{Listener, Socket};
use std::io::BufReader;
use std::net::Shutdown;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;
use tempfile::TempDir;

/// How long a value's own `Debug` may take.
const PATIENCE: Duration = Duration::from_secs(10);

type Sight = Result<Option<Vec<Variable>>, String>;

pub enum Event {
    Joined(Arc<Process>),
    Stopped(Arc<Process>, Box<Snapshot>),
    Left(Arc<Process>),
}

/// Dropping it turns later processes away.
pub struct Channel {
    folder: TempDir,
    events: Receiver<Event>,
}

pub struct Process {
    pub name: NamedProcess,
    socket: Socket,
    replies: Mutex<Receiver<Report>>,
    /// Apart from the replies, because one may come after it was given up.
    sights: Mutex<Receiver<(u64, Sight)>>,
    looks: AtomicU64,
}

impl Channel {
    pub fn open(programs: Programs) -> Result<Self> {
        // Not in the target folder, whose path may be too long for a socket.
        let folder = files::private_folder(&std::env::temp_dir())?;
        let (sender, events) = mpsc::channel();
        let channel = Self { folder, events };
        let listener = Listener::bind(&channel.path()).with_context(|| {
            format!("cannot listen at {}; try another TMPDIR", channel.path().display())
        })?;
        let programs = Arc::new(programs);
        std::thread::spawn(move || {
            for socket in std::iter::repeat_with(|| listener.accept()).flatten() {
                let (programs, sender) = (programs.clone(), sender.clone());
                std::thread::spawn(move || relay(socket, &programs, &sender));
            }
        });
        Ok(channel)
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path().join("socket")
    }

    pub fn next(&self, patience: Duration) -> Option<Event> {
        self.events.recv_timeout(patience).ok()
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        for event in self.events.try_iter() {
            if let Event::Joined(process) = event {
                process.hang_up();
            }
        }
    }
}

fn relay(socket: Socket, programs: &Programs, events: &Sender<Event>) -> Option<()> {
    let mut reader = BufReader::new(socket.try_clone().ok()?);
    let Ok(Report::Started(started)) = Report::receive(&mut reader) else { return None };
    let (replier, replies) = mpsc::channel();
    let (seer, sights) = mpsc::channel();
    let name = programs.name(&started);
    let (replies, sights) = (Mutex::new(replies), Mutex::new(sights));
    let process = Arc::new(Process { name, socket, replies, sights, looks: 0.into() });
    events.send(Event::Joined(process.clone())).ok()?;
    while let Ok(report) = Report::receive(&mut reader) {
        match report {
            Report::Stopped(stop) => events.send(Event::Stopped(process.clone(), stop)).ok()?,
            Report::Logged(number, text) => say(format_args!("[{number}] {}\n", printable(&text))),
            Report::Seen(number, sight) => seer.send((number, sight)).ok()?,
            reply => replier.send(reply).ok()?,
        }
    }
    events.send(Event::Left(process)).ok()
}

impl Process {
    /// An order to a process that has ended is lost, as the process is.
    fn tell(&self, order: &Order) {
        let _ = order.send(&self.socket);
    }

    /// `None` if the process has ended.
    pub fn ask(&self, order: &Order) -> Option<Report> {
        self.tell(order);
        self.replies.lock().ok()?.recv().ok()
    }

    pub fn resume(&self, motion: Motion) {
        self.tell(&Order::Resume(motion));
    }

    /// Reads variables of the stopped thread. `None` means that its `frame` has lent none.
    pub fn look(&self, frame: usize, subject: Subject) -> Result<Option<Vec<Variable>>> {
        let number = self.looks.fetch_add(1, Relaxed);
        self.tell(&Order::Look(Look { number, frame, subject }));
        let sights = self.sights.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let mut answers = std::iter::from_fn(|| sights.recv_timeout(PATIENCE).ok());
        let (_, sight) = answers.find(|it| it.0 == number).context(
            "the thread does not answer: it has ended, or a `Debug` waits for a lock that is held",
        )?;
        sight.map_err(Error::msg)
    }

    /// Those that are in a probed call, and that of `stop`.
    pub fn threads(&self, stop: Option<&Snapshot>) -> Vec<Thread> {
        let Some(Report::Threads(mut threads)) = self.ask(&Order::Threads) else {
            return Vec::new();
        };
        if let Some(Snapshot { thread, thread_name, frames, .. }) = stop {
            threads.retain(|it| it.number != *thread);
            let name = thread_name.clone().unwrap_or_default();
            threads.push(Thread { number: *thread, name, frames: frames.clone() });
            threads.sort_by_key(|it| it.number);
        }
        threads
    }

    /// The process then runs on without stops.
    pub fn hang_up(&self) {
        let _ = self.socket.shutdown(Shutdown::Both);
    }
}
