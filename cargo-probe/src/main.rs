//! `cargo probe`: coverage, traces, profiles and breakpoints for a workspace that nobody annotated.

use cargo_probe::{build, cli, commands, status, wrapper};
use std::ffi::OsString;

fn main() {
    if cfg!(panic = "abort") {
        exit_at_a_panic();
    }
    let words: Vec<OsString> = std::env::args_os().collect();
    let outcome = wrapper::run_if_called(&words).or_else(|| build::restore_if_called(&words));
    let outcome = outcome.or_else(|| commands::mutants::note_if_called(&words));
    let outcome = outcome.unwrap_or_else(|| run_command(words));
    std::process::exit(outcome.unwrap_or_else(|error| {
        status::error(format_args!("{error:#}"));
        1
    }));
}

/// An abort could leave a core dump in the user's folder.
fn exit_at_a_panic() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        std::process::exit(101);
    }));
}

fn run_command(words: Vec<OsString>) -> anyhow::Result<i32> {
    let cli::Line { command, cargo_args, warnings } = cli::parse(words.into_iter().skip(1));
    status::choose_colour(cargo_args.value("--color"));
    status::set_quiet(cargo_args.has("--quiet"));
    warnings.into_iter().for_each(status::warning);
    // SAFETY: no thread has been started.
    unsafe { build::leave_outer_build() };
    commands::execute(command, cargo_args)
}
