//! The bar at the bottom of a terminal. Elsewhere it shows nothing.

use crate::status;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::io::Write;

pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(verb: &str, total: usize) -> Self {
        let template = "{prefix:>12.cyan.bold} [{bar:25}] {pos}/{len}, {eta} left";
        let style =
            ProgressStyle::with_template(template).expect("it is valid").progress_chars("=> ");
        let bar =
            if status::is_quiet() { ProgressBar::hidden() } else { ProgressBar::new(total as u64) };
        Self(
            bar.with_style(style)
                .with_prefix(verb.to_owned())
                .with_finish(ProgressFinish::AndClear),
        )
    }

    pub fn none() -> Self {
        Self(ProgressBar::hidden())
    }

    pub fn advance(&self) {
        self.0.inc(1);
    }

    /// Prints `text` above the bar. A closed stream must not stop the run.
    pub fn print(&self, text: &str, to_stderr: bool) {
        let _ = self.0.suspend(|| match to_stderr {
            true => anstream::stderr().write_all(text.as_bytes()),
            false => anstream::stdout().write_all(text.as_bytes()),
        });
    }
}
