//! Starts Cargo.
//!
//! Cargo runs in the user's own folder and reaches the mirror by `--manifest-path`. So it reads
//! each configuration file once, picks the same toolchain, and `run` starts where it always does.

use anyhow::{Context, Result, bail};
use std::process::{Command, ExitStatus, Output, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// The Cargo that started us, with the words of a subcommand.
pub fn command(subcommand: &[&str]) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.args(subcommand);
    command
}

/// Runs `command` out of sight.
pub fn capture(command: &mut Command) -> Result<Output> {
    command.stdin(Stdio::null()).output().with_context(|| cannot_start(command))
}

/// Runs `command` in sight.
pub fn status(command: &mut Command) -> Result<ExitStatus> {
    command.status().with_context(|| cannot_start(command))
}

/// Like [`status`], but Ctrl-C is for the command alone, which may take its time to end.
pub fn status_despite_interrupts(command: &mut Command) -> Result<ExitStatus> {
    let has_ended = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register_conditional_default(signal_hook::consts::SIGINT, has_ended.clone())
        .context("cannot handle Ctrl-C")?;
    let status = status(command);
    has_ended.store(true, Ordering::SeqCst);
    status
}

/// What `command` prints. If it fails, its own message is the error.
pub fn stdout(command: &mut Command) -> Result<String> {
    let output = capture(command)?;
    if !output.status.success() {
        bail!("{}", complaint(&output));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The stderr of a failed command from its first error on, fit to follow our own `error:`.
pub fn complaint(output: &Output) -> String {
    let text = String::from_utf8_lossy(&output.stderr);
    let text = anstream::adapter::strip_str(&text).to_string();
    text.split_once("error: ").map_or(&*text, |(_, rest)| rest).trim().to_owned()
}

/// The code that a shell would give for `status`.
pub fn exit_code(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal;
    }
    status.code().unwrap_or(1)
}

pub fn cannot_start(command: &Command) -> String {
    format!("cannot start {}; is it on the PATH?", command.get_program().display())
}
