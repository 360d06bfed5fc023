//! Where a report goes, and which stream is then left for the summary.

use super::{html, summary};
use crate::report::Report;
use anyhow::{Context, Result};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

pub enum Destination {
    /// There is only the summary.
    Nowhere,
    Stdout,
    File(PathBuf),
    Html {
        dir: PathBuf,
        open: bool,
    },
}

/// Both get colour codes, but a document has none.
pub struct Streams<'a> {
    pub stdout: &'a mut dyn Write,
    pub stderr: &'a mut dyn Write,
}

/// The process's stdout. It drops colour codes where they do not belong, unless it takes a document.
pub fn stdout(takes_document: bool) -> Box<dyn Write> {
    // anstream would strip what looks like a colour code from the users' text in a document.
    if takes_document { Box::new(io::stdout()) } else { Box::new(anstream::stdout()) }
}

impl Destination {
    /// Writes `document`, or the pages of `report`, and prints `summary`.
    pub fn deliver(
        &self,
        report: &Report,
        document: &str,
        summary: &str,
        streams: &mut Streams,
    ) -> Result<()> {
        if let Self::Stdout = self {
            print(streams.stdout, document)?;
        }
        self.print_beside(summary, streams)?;
        let path = match self {
            Self::Nowhere | Self::Stdout => return Ok(()),
            Self::Html { dir, .. } => html::write(report, &dir.join("html"))?,
            Self::File(path) => {
                let made = path.parent().map_or(Ok(()), fs::create_dir_all);
                made.and_then(|()| write_file(path, document))
                    .with_context(|| format!("cannot write {}", path.display()))?;
                path.clone()
            }
        };
        print(streams.stderr, &summary::saved(&path))?;
        // The report exists and the gates still count, so this is only a warning.
        if let Self::Html { open: true, .. } = self
            && let Err(error) = open_browser(&path)
        {
            print(streams.stderr, &summary::warning(&format!("cannot open a browser: {error}")))?;
        }
        Ok(())
    }

    /// Prints on stdout, unless the document has that.
    pub fn print_beside(&self, text: &str, streams: &mut Streams) -> Result<()> {
        match self {
            Self::Stdout => print(streams.stderr, text),
            _ => print(streams.stdout, text),
        }
    }
}

/// Replaces the file, unless it is GitHub's job summary, which other commands of the step share.
fn write_file(path: &Path, document: &str) -> io::Result<()> {
    let job_summary =
        std::env::var_os("GITHUB_STEP_SUMMARY").and_then(|it| fs::canonicalize(it).ok());
    if job_summary.is_some() && job_summary == fs::canonicalize(path).ok() {
        // What is there may end inside a line, a list or a table.
        write!(fs::File::options().append(true).open(path)?, "\n\n{document}")
    } else {
        fs::write(path, document)
    }
}

/// `BROWSER` comes first, as it does for `cargo doc --open`.
fn open_browser(page: &Path) -> io::Result<()> {
    let page = std::path::absolute(page)?;
    match std::env::var_os("BROWSER").filter(|browser| !browser.is_empty()) {
        Some(browser) => Command::new(browser).arg(page).spawn().map(drop),
        None => open::that_detached(page),
    }
}

/// A reader that has seen enough, as `head` has, is no error: the gates still decide the status.
pub fn print(stream: &mut dyn Write, text: &str) -> Result<()> {
    match stream.write_all(text.as_bytes()).and_then(|()| stream.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.context("cannot print the report"),
    }
}
