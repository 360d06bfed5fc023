//! Confines a program to a session.

use super::{STACK_FACTOR, Terms, link_of};
use crate::cargo;
use anyhow::{Context, Result};
use std::ffi::CString;
use std::io::{self, PipeReader, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

pub struct Captive {
    pub child: Child,
}

impl Captive {
    pub fn start(
        command: &mut Command,
        terms: Terms,
        pick: Option<String>,
        recordings: &Path,
    ) -> Result<Self> {
        confine(command, terms, pick, recordings)?;
        Ok(Self { child: command.spawn().with_context(|| cargo::cannot_start(command))? })
    }

    /// It leaves the child to be waited for.
    pub fn has_ended(&mut self) -> io::Result<bool> {
        // SAFETY: zeros are a valid `siginfo_t`, which stays so unless the child has ended.
        unsafe {
            let mut about: libc::siginfo_t = std::mem::zeroed();
            let options = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT;
            match libc::waitid(libc::P_PID, self.child.id() as libc::id_t, &mut about, options) {
                0 => Ok(about.si_signo != 0),
                _ => Err(io::Error::last_os_error()),
            }
        }
    }

    /// Ends it and all that it has started.
    pub fn end(&mut self) -> io::Result<ExitStatus> {
        let id = self.child.id() as libc::pid_t;
        // SAFETY: the child has not been waited for, so the id is still that of its group.
        unsafe { libc::kill(-id, libc::SIGKILL) };
        let status = self.child.wait()?;
        // SAFETY: no status is asked for. These are the orphans that we have adopted.
        while unsafe { libc::waitpid(-id, std::ptr::null_mut(), 0) } > 0 {}
        Ok(status)
    }
}

/// Gives the program a session of its own, its limits and its pick.
fn confine(
    command: &mut Command,
    terms: Terms,
    pick: Option<String>,
    recordings: &Path,
) -> Result<()> {
    let pick = pick.map(CString::new).transpose()?;
    let mut link = link_of(recordings, "").into_os_string().into_encoded_bytes();
    let id_start = link.len();
    link.resize(id_start + 12, 0);
    // It ends a process that has left the group, if we are killed before we can.
    let processors = std::thread::available_parallelism().map_or(1, usize::from) as u64;
    let seconds = terms.time.map(|time| (time.as_secs() + 2).saturating_mul(processors));
    let limits = [
        (libc::RLIMIT_CORE, Some(0)),
        (libc::RLIMIT_DATA, terms.memory),
        (libc::RLIMIT_CPU, seconds),
    ];
    let prepare = move || {
        // SAFETY: these take only numbers, C strings and a limit, all of which outlive the calls.
        unsafe {
            write!(&mut link[id_start..], "{}", libc::setsid())?;
            #[cfg(target_os = "linux")]
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
            let mut stack: libc::rlimit = std::mem::zeroed();
            libc::getrlimit(libc::RLIMIT_STACK, &mut stack);
            stack.rlim_cur = stack.rlim_cur.saturating_mul(STACK_FACTOR as _).min(stack.rlim_max);
            libc::setrlimit(libc::RLIMIT_STACK, &stack);
            for (resource, most) in limits {
                // Where a lower limit is in force, this fails and leaves it.
                #[allow(clippy::useless_conversion, reason = "a limit has 32 bits on some systems")]
                let limit = most.map(|it| it.try_into().unwrap_or(libc::RLIM_INFINITY));
                limit.map(|it| {
                    libc::setrlimit(resource, &libc::rlimit { rlim_cur: it, rlim_max: it })
                });
            }
            match pick.as_ref().map(|pick| libc::symlink(pick.as_ptr(), link.as_ptr().cast())) {
                Some(..0) => Err(io::Error::last_os_error()),
                _ => Ok(()),
            }
        }
    };
    // SAFETY: it neither allocates nor locks.
    unsafe { command.pre_exec(prepare) };
    Ok(())
}

pub fn is_readable(pipe: &PipeReader, wait: Duration) -> bool {
    let mut wanted = libc::pollfd { fd: pipe.as_raw_fd(), events: libc::POLLIN, revents: 0 };
    // SAFETY: it is given one entry.
    unsafe { libc::poll(&mut wanted, 1, wait.as_millis() as i32) > 0 }
}

/// In bytes.
pub fn physical_memory() -> u64 {
    // SAFETY: it takes only a number.
    let size =
        [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE].map(|it| unsafe { libc::sysconf(it) } as u64);
    size[0].saturating_mul(size[1])
}
