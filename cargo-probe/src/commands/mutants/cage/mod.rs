//! Runs a program that may loop, crash, fork or eat memory, and ends all that it has started.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use system::physical_memory;

use super::signals;
use crate::cargo;
use anyhow::Result;
use probe_core::__private::recording::{OUT_OF_STEPS, PICK_LINK, PICK_VARIABLE};
use std::io::{self, PipeReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};
use system::{Captive, is_readable};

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
    let variable = PICK_VARIABLE.to_str()?;
    let pick = terms.pick.map(|Pick { key, steps }| format!("{} {steps}", key.unwrap_or(0)));
    match &pick {
        Some(pick) => command.env(variable, pick),
        None => command.env_remove(variable),
    };
    // On macOS a new pipe is inherited for a moment, and another job's program would keep it open.
    static STARTING: Mutex<()> = Mutex::new(());
    let turn = cfg!(target_vendor = "apple").then(|| STARTING.lock());
    let (mut pipe, writer) = io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let start = Instant::now();
    let mut captive = Captive::start(&mut command, terms, pick, recordings)?;
    // The command holds our ends of the pipe.
    drop((command, turn));

    let mut output = Vec::new();
    let watched = watch(&mut captive, &mut pipe, &mut output, terms, start);
    let (status, duration) = (captive.end()?, start.elapsed());
    let _ = std::fs::remove_file(link_of(recordings, captive.child.id()));

    let ending = match (watched?, cargo::exit_code(status)) {
        (_, 0) => Ending::Passed,
        (_, code) if code == 128 + OUT_OF_STEPS => Ending::OutOfSteps,
        (true, _) => Ending::OutOfTime,
        (false, code) => Ending::Failed(code),
    };
    Ok(Outcome { ending, output: String::from_utf8_lossy(&output).into_owned(), duration })
}

fn link_of(recordings: &Path, group: impl std::fmt::Display) -> PathBuf {
    recordings.join(format!("{PICK_LINK}{group}"))
}

/// Reads what the program prints until it ends or should. Returns whether its time ran out.
fn watch(
    captive: &mut Captive,
    pipe: &mut PipeReader,
    output: &mut Vec<u8>,
    terms: Terms,
    start: Instant,
) -> Result<bool> {
    let (mut buffer, mut pause) = ([0; 8192], None);
    loop {
        signals::check()?;
        // What it has started may keep the pipe open, and may never fall silent.
        let has_ended = captive.has_ended()?;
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
