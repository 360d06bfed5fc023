//! The processes of the run: starts Cargo, learns its status, and kills them all.

use crate::cargo;
use crate::commands::children;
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
        // So that `kill` finds them.
        children::adopt_orphans();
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
    /// `known` are processes to kill where orphans do not become our children.
    pub fn kill(&mut self, known: &[u32]) {
        let mut doomed = children::list();
        if !cfg!(target_os = "linux") && self.code.is_none() {
            doomed.push(self.cargo);
            doomed.extend(known.iter().map(|id| id.cast_signed()));
        }
        while !doomed.is_empty() {
            // SAFETY: it takes no pointers. A child that changed its user is beyond our reach.
            doomed.retain(|&id| unsafe { libc::kill(id, libc::SIGKILL) } == 0);
            let reaped = doomed.iter().filter(|&&id| self.reap(id, 0)).count();
            doomed = if reaped > 0 { children::list() } else { Vec::new() };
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
