//! Runs a program that may loop, crash, fork or eat memory, and ends all that it has started.

use super::signals;
use crate::cargo;
use anyhow::{Context, Result};
use probe_core::__private::recording::{OUT_OF_STEPS, PICK_LINK, PICK_VARIABLE};
use std::ffi::{CString, OsStr};
use std::io::{self, PipeReader, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// How much of the end of the output is kept, unless all is wanted.
const KEPT_BYTES: usize = 32 << 10;

/// How soon an interrupt or a limit of time is noticed.
const PATIENCE: Duration = Duration::from_millis(20);

/// Unoptimised, a function with mutants takes several times the stack.
pub const STACK_FACTOR: u64 = 8;

#[derive(Clone, Copy)]
pub struct Pick {
    /// `None` runs the code as it was written, under the same limits.
    pub key: Option<u64>,
    /// For each thread.
    pub steps: u64,
}

#[derive(Clone, Copy, Default)]
pub struct Terms {
    /// Without one, the program records.
    pub pick: Option<Pick>,
    /// Whether no other job may run the same tests meanwhile.
    pub is_exclusive: bool,
    pub time: Option<Duration>,
    /// In bytes, for each process.
    pub memory: Option<u64>,
    /// Output after which the rest of the run is of no interest.
    pub last_words: Option<&'static str>,
    pub keeps_all_output: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Passed,
    /// With this code, as a shell gives it.
    Failed(i32),
    OutOfSteps,
    OutOfTime,
}

pub struct Outcome {
    pub ending: Ending,
    /// Both streams.
    pub output: String,
    pub duration: Duration,
}

/// `recordings` is the folder that the programs know.
pub fn run(mut command: Command, terms: Terms, recordings: &Path) -> Result<Outcome> {
    signals::check()?;
    let (mut pipe, writer) = io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    confine(&mut command, terms, recordings)?;
    let start = Instant::now();
    let mut child = command.spawn().with_context(|| cargo::cannot_start(&command))?;
    // It holds our ends of the pipe.
    drop(command);

    let (id, mut output) = (child.id() as libc::pid_t, Vec::new());
    let watched = watch(id, &mut pipe, &mut output, terms, start);
    // SAFETY: the child has not been waited for, so the id is still that of its group.
    unsafe { libc::kill(-id, libc::SIGKILL) };
    let (status, duration) = (child.wait()?, start.elapsed());
    // SAFETY: no status is asked for. These are the orphans that we have adopted.
    while unsafe { libc::waitpid(-id, std::ptr::null_mut(), 0) } > 0 {}
    let _ = std::fs::remove_file(link_of(recordings, id));

    let ending = match (watched?, cargo::exit_code(status)) {
        (_, 0) => Ending::Passed,
        (_, code) if code == 128 + OUT_OF_STEPS => Ending::OutOfSteps,
        (true, _) => Ending::OutOfTime,
        (false, code) => Ending::Failed(code),
    };
    Ok(Outcome { ending, output: String::from_utf8_lossy(&output).into_owned(), duration })
}

fn link_of(recordings: &Path, session: impl std::fmt::Display) -> PathBuf {
    recordings.join(format!("{PICK_LINK}{session}"))
}

/// Gives the program a session of its own, its limits and its pick.
fn confine(command: &mut Command, terms: Terms, recordings: &Path) -> Result<()> {
    let variable = OsStr::from_bytes(PICK_VARIABLE.to_bytes());
    let pick = terms.pick.map(|Pick { key, steps }| format!("{} {steps}", key.unwrap_or(0)));
    match &pick {
        Some(pick) => command.env(variable, pick),
        None => command.env_remove(variable),
    };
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

/// Reads what the program prints until it ends or should. Returns whether its time ran out.
fn watch(
    id: libc::pid_t,
    pipe: &mut PipeReader,
    output: &mut Vec<u8>,
    terms: Terms,
    start: Instant,
) -> Result<bool> {
    let (mut buffer, mut pause) = ([0; 8192], None);
    loop {
        signals::check()?;
        // What it has started may keep the pipe open, and may never fall silent.
        let has_ended = has_ended(id)?;
        let (reads, wait) = if has_ended { (1024, Duration::ZERO) } else { (1, PATIENCE) };
        for _ in 0..reads {
            if pause.is_some() || !is_readable(pipe, wait) {
                break;
            }
            let (known, length) = (output.len().saturating_sub(64), pipe.read(&mut buffer)?);
            pause = (length == 0).then_some(Duration::from_micros(20));
            output.extend(&buffer[..length]);
            let last = terms.last_words.and_then(|it| {
                Some(memchr::memmem::find(&output[known..], it.as_bytes())? + it.len())
            });
            if let Some(end) = last {
                output.truncate(known + end);
                return Ok(false);
            }
            if output.len() > 2 * KEPT_BYTES && !terms.keeps_all_output {
                output.drain(..KEPT_BYTES);
            }
        }
        if has_ended || terms.time.is_some_and(|time| start.elapsed() > time) {
            return Ok(!has_ended);
        }
        // The pipe closes just before the program ends.
        if let Some(pause) = &mut pause {
            std::thread::sleep(std::mem::replace(pause, PATIENCE.min(*pause * 2)));
        }
    }
}

fn is_readable(pipe: &PipeReader, wait: Duration) -> bool {
    let mut wanted = libc::pollfd { fd: pipe.as_raw_fd(), events: libc::POLLIN, revents: 0 };
    // SAFETY: it is given one entry.
    unsafe { libc::poll(&mut wanted, 1, wait.as_millis() as i32) > 0 }
}

/// It leaves the child to be waited for.
fn has_ended(id: libc::pid_t) -> io::Result<bool> {
    // SAFETY: zeros are a valid `siginfo_t`, which stays so unless the child has ended.
    unsafe {
        let mut about: libc::siginfo_t = std::mem::zeroed();
        let options = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT;
        match libc::waitid(libc::P_PID, id as libc::id_t, &mut about, options) {
            0 => Ok(about.si_signo != 0),
            _ => Err(io::Error::last_os_error()),
        }
    }
}
