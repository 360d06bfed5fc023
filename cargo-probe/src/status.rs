//! Messages on stderr, in Cargo's style.

use anstream::ColorChoice;
use anstyle::{AnsiColor, Style};
use std::ffi::OsStr;
use std::fmt::Display;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

static QUIET: AtomicBool = AtomicBool::new(false);

/// Follows Cargo's `--color`, or else `CARGO_TERM_COLOR`.
pub fn choose_colour(flag: Option<&OsStr>) {
    let choice = flag.map(OsStr::to_owned).or_else(|| std::env::var_os("CARGO_TERM_COLOR"));
    match choice.as_ref().and_then(|choice| choice.to_str()) {
        Some("always") => ColorChoice::Always.write_global(),
        Some("never") => ColorChoice::Never.write_global(),
        _ => {}
    }
}

pub fn set_quiet(quiet: bool) {
    QUIET.store(quiet, Ordering::Relaxed);
}

pub fn is_quiet() -> bool {
    QUIET.load(Ordering::Relaxed)
}

/// Such as "1 test" and "2 tests".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn step(verb: &str, message: impl Display) {
    if !is_quiet() {
        print(AnsiColor::Green, format_args!("{verb:>12}"), message);
    }
}

pub fn note(message: impl Display) {
    print(AnsiColor::Cyan, "note:", message);
}

pub fn warning(message: impl Display) {
    print(AnsiColor::Yellow, "warning:", message);
}

pub fn error(message: impl Display) {
    print(AnsiColor::Red, "error:", message);
}

fn print(colour: AnsiColor, label: impl Display, message: impl Display) {
    let style = Style::new().bold().fg_color(Some(colour.into()));
    // A closed stderr must not stop the report.
    let _ = writeln!(anstream::stderr(), "{style}{label}{style:#} {message}");
}
