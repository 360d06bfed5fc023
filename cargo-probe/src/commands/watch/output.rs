//! Makes one document of the answers of several processes.

use super::exchange::Answer;
use super::exports;
use crate::{files, status};
use anyhow::{Context, Result, bail, ensure};
use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::path::Path;

#[derive(Clone, Copy)]
pub enum Format {
    Text,
    Chrome,
    Folded,
    FlameGraph,
}

/// Fails now for what would otherwise fail only after the run.
pub fn prepare(destination: Option<&Path>) -> Result<()> {
    let Some(path) = destination else { return Ok(()) };
    ensure!(!path.is_dir(), "--output-path needs a file, but {} is a folder", path.display());
    path.parent().map_or(Ok(()), files::create_folder)
}

pub fn emit(answers: &[Answer], format: Format, destination: Option<&Path>) -> Result<()> {
    for answer in answers {
        if !answer.notes.is_empty() {
            status::note(format_args!("{answer}: {}", answer.notes.trim_end()));
        }
        if answer.results.is_none() {
            status::warning(format_args!(
                "there are no results from {answer}: it was killed by a signal before it could \
                 write them, aborted, replaced itself or is still running. They are written at \
                 exit and, on Linux with glibc, at a first Ctrl-C or SIGTERM whose action the \
                 program has not set"
            ));
        }
    }
    ensure!(!answers.is_empty(), "there are no results, because no program with probes started");
    let finished: Vec<(&Answer, &str)> =
        answers.iter().filter_map(|it| Some((it, it.results.as_deref()?))).collect();
    if finished.is_empty() {
        bail!("no process left results, so nothing was written");
    }
    if finished.iter().all(|(answer, _)| answer.is_unmatched) {
        status::warning(
            "no probe passes the filter; --function must match a whole name, such as \
             `app::parse::.*`, and --list-probes shows the names",
        );
    } else if finished.iter().all(|(_, results)| results.is_empty()) {
        status::warning("none of the selected code ran");
    }
    let document = match format {
        Format::Text => sections(finished.into_iter()),
        Format::Chrome => exports::chrome(&finished),
        Format::Folded => exports::folded(&finished),
        Format::FlameGraph => exports::flamegraph(&finished)?,
    };
    write(destination, &document)
}

/// The texts that are not empty, each under its title if there are several.
pub fn sections<'a>(parts: impl Iterator<Item = (impl Display, &'a str)>) -> String {
    match &parts.filter(|(_, text)| !text.is_empty()).collect::<Vec<_>>()[..] {
        [(_, only)] => (*only).to_owned(),
        parts => {
            let titled = parts.iter().map(|(title, text)| format!("== {title}\n{text}"));
            titled.collect::<Vec<_>>().join("\n")
        }
    }
}

pub fn write(destination: Option<&Path>, document: &str) -> Result<()> {
    let Some(path) = destination else {
        let mut stdout = std::io::stdout();
        return match stdout.write_all(document.as_bytes()).and_then(|()| stdout.flush()) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            other => other.context("cannot print the results"),
        };
    };
    std::fs::write(path, document).with_context(|| format!("cannot write {}", path.display()))?;
    status::step("Saved", path.display());
    Ok(())
}
