//! The socket at which the program's processes join the prompt.

use super::say;
use crate::commands::agent::{NamedProcess, Programs};
use crate::render::printable;
use anyhow::{Context, Result};
use probe_agent::protocol::Message;
use probe_agent::protocol::debug::{Order, Report, Snapshot};
use std::fs::Permissions;
use std::io::BufReader;
use std::net::Shutdown;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;
use tempfile::TempDir;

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
    socket: UnixStream,
    replies: Mutex<Receiver<Report>>,
}

impl Channel {
    pub fn open(programs: Programs) -> Result<Self> {
        // Not in the target folder, whose path may be too long for a socket.
        let folder = tempfile::Builder::new()
            .prefix("cargo-probe-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir()
            .context("cannot create a folder for the debugger's socket")?;
        let (sender, events) = mpsc::channel();
        let channel = Self { folder, events };
        let listener = UnixListener::bind(channel.path()).with_context(|| {
            format!("cannot listen at {}; try another TMPDIR", channel.path().display())
        })?;
        let programs = Arc::new(programs);
        std::thread::spawn(move || {
            for socket in listener.incoming().flatten() {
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

fn relay(socket: UnixStream, programs: &Programs, events: &Sender<Event>) -> Option<()> {
    let mut reader = BufReader::new(socket.try_clone().ok()?);
    let Ok(Report::Started(started)) = Report::receive(&mut reader) else { return None };
    let (replier, replies) = mpsc::channel();
    let name = programs.name(&started);
    let process = Arc::new(Process { name, socket, replies: Mutex::new(replies) });
    events.send(Event::Joined(process.clone())).ok()?;
    while let Ok(report) = Report::receive(&mut reader) {
        match report {
            Report::Stopped(stop) => events.send(Event::Stopped(process.clone(), stop)).ok()?,
            Report::Logged(number, text) => say(format_args!("[{number}] {}\n", printable(&text))),
            reply => replier.send(reply).ok()?,
        }
    }
    events.send(Event::Left(process)).ok()
}

impl Process {
    /// An order to a process that has ended is lost, as the process is.
    pub fn tell(&self, order: &Order) {
        let _ = order.send(&self.socket);
    }

    /// `None` if the process has ended.
    pub fn ask(&self, order: &Order) -> Option<Report> {
        self.tell(order);
        self.replies.lock().ok()?.recv().ok()
    }

    /// The process then runs on without stops.
    pub fn hang_up(&self) {
        let _ = self.socket.shutdown(Shutdown::Both);
    }
}
