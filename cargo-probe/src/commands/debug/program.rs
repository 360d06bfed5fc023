//! The processes of the run: starts Cargo, learns its status, and kills them all.

use crate::cargo;
use anyhow::{Context, Result};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};

pub struct Program {
    cargo: libc::pid_t,
    code: Option<i32>,
}

impl Program {
    /// The terminal sends Ctrl-C to Cargo and the program too, and with `outlives_ctrl_c` they
    /// ignore it. A process group of their own would keep them from reading the terminal.
    pub fn start(command: &mut Command, outlives_ctrl_c: bool) -> Result<Self> {
        // SAFETY: it takes no pointers. Orphans become our children, where `kill` finds them.
        #[cfg(target_os = "linux")]
        unsafe {
            libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1 as libc::c_ulong);
        }
        if outlives_ctrl_c {
            // SAFETY: `signal` is async-signal-safe.
            unsafe {
                command.pre_exec(|| {
                    libc::signal(libc::SIGINT, libc::SIG_IGN);
                    Ok(())
                });
            }
        }
        let cargo = command.spawn().with_context(|| cargo::cannot_start(command))?.id();
        Ok(Self { cargo: cargo.cast_signed(), code: None })
    }

    /// Cargo's exit code, once it has ended.
    pub fn code(&mut self) -> Option<i32> {
        while self.reap(-1, libc::WNOHANG) {}
        self.code
    }

    /// Kills a generation at a time. The id of a child that is not yet reaped cannot be reused.
    /// `known` are processes to kill where the system does not list children.
    pub fn kill(&mut self, known: &[u32]) {
        let mut doomed = children();
        if doomed.is_empty() && self.code.is_none() {
            doomed.push(self.cargo);
            doomed.extend(known.iter().map(|id| id.cast_signed()));
        }
        while !doomed.is_empty() {
            // SAFETY: it takes no pointers. A child that changed its user is beyond our reach.
            doomed.retain(|&id| unsafe { libc::kill(id, libc::SIGKILL) } == 0);
            let reaped = doomed.iter().filter(|&&id| self.reap(id, 0)).count();
            doomed = if reaped > 0 { children() } else { Vec::new() };
        }
    }

    fn reap(&mut self, id: libc::pid_t, flags: libc::c_int) -> bool {
        let mut status = 0;
        // SAFETY: the pointer is to a local.
        let ended = unsafe { libc::waitpid(id, &raw mut status, flags) };
        if ended == self.cargo {
            self.code = Some(cargo::exit_code(ExitStatus::from_raw(status)));
        }
        ended > 0
    }
}

fn children() -> Vec<libc::pid_t> {
    let child = |entry: std::fs::DirEntry| {
        let id = entry.file_name().to_str()?.parse().ok()?;
        let stat = std::fs::read(entry.path().join("stat")).ok()?;
        // `id (name) state parent ...`, where the name may hold anything.
        let stat = String::from_utf8_lossy(&stat);
        let parent = stat.rsplit_once(')')?.1.split_whitespace().nth(1)?;
        (parent.parse() == Ok(std::process::id())).then_some(id)
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(child).collect()
}
