//! Starts Cargo, and reads what it says.

use anyhow::{Context, Result, bail};
use cargo_metadata::diagnostic::DiagnosticSpan;
use signal_hook::consts::SIGINT;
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

/// Runs `command` in sight. Ctrl-C is for the command alone, which may take its time to end.
pub fn status_despite_interrupts(command: &mut Command) -> Result<ExitStatus> {
    let has_ended = Arc::new(AtomicBool::new(false));
    if !ignores(SIGINT) {
        signal_hook::flag::register_conditional_default(SIGINT, has_ended.clone())
            .context("cannot handle Ctrl-C")?;
    }
    let status = status(command);
    has_ended.store(true, Ordering::SeqCst);
    status
}

/// Runs `command` in sight.
pub fn status(command: &mut Command) -> Result<ExitStatus> {
    end_with_us(command);
    command.status().with_context(|| cannot_start(command))
}

/// A shell's background job ignores Ctrl-C. Its children inherit that, unless it sets a handler.
pub fn ignores(signal: i32) -> bool {
    #[cfg(unix)]
    // SAFETY: zeros are a valid `sigaction`, and without a new action the call only reads.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
    #[cfg(not(unix))]
    {
        let _ = signal;
        false
    }
}

pub fn was_interrupted(status: ExitStatus) -> bool {
    const STATUS_CONTROL_C_EXIT: u32 = 0xc000_013a;
    match status.code() {
        Some(code) => cfg!(windows) && code.cast_unsigned() == STATUS_CONTROL_C_EXIT,
        None => exit_code(status) == 128 + SIGINT,
    }
}

/// If a signal killed a command, dies of it too. After Ctrl-C, a shell then stops its script.
pub fn follow_signal(status: ExitStatus) {
    if status.code().is_none() {
        let _ = signal_hook::low_level::emulate_default_handler(exit_code(status) - 128);
    }
}

/// Lets `command` take the place of this process.
pub fn hand_over(command: &mut Command) -> Result<i32> {
    #[cfg(unix)]
    let status = Err(std::os::unix::process::CommandExt::exec(command));
    #[cfg(not(unix))]
    let status = command.status();
    status.map(exit_code).with_context(|| cannot_start(command))
}

/// Otherwise Cargo would go on starting tests after we are killed, without our lock.
#[cfg(target_os = "linux")]
fn end_with_us(command: &mut Command) {
    let ask = || {
        // SAFETY: this request takes only a number.
        unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGTERM as libc::c_ulong) };
        Ok(())
    };
    // SAFETY: a system call is safe between `fork` and `exec`.
    unsafe { std::os::unix::process::CommandExt::pre_exec(command, ask) };
}

#[cfg(not(target_os = "linux"))]
fn end_with_us(_: &mut Command) {}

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
    let start = ["error: ", "error["].iter().filter_map(|label| text.find(label)).min();
    text[start.unwrap_or(0)..].trim_start_matches("error: ").trim().to_owned()
}

/// `span`, and then each call of a macro that led to it.
pub fn with_calls(span: &DiagnosticSpan) -> impl Iterator<Item = &DiagnosticSpan> {
    std::iter::successors(Some(span), |it| Some(&it.expansion.as_ref()?.span))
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
