//! Carries the errors of earlier attempts from the wrapper to the rewriter, in a file.

use crate::{cargo, files};
use anyhow::Result;
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticSpan};
use probe_syntax::census::Point;
use probe_syntax::lessons::{Clue, Label, Lessons, Share};
use serde::{Deserialize, Serialize};
use std::path::Path;

/// Has the path of the file. Without it, no variable is lent.
pub const VARIABLE: &str = "PROBE_LESSONS";

/// The errors of each attempt, and for a trial the index of this compiler and how many share it.
pub type Stored<Rounds = Vec<Vec<Error>>> = (Rounds, Option<(u64, u64)>);

#[derive(Eq, Ord, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct Error {
    code: Option<String>,
    pub message: String,
    /// Each is a file, a start, an end and a text.
    places: Vec<(String, Point, Point, String)>,
}

impl From<&Diagnostic> for Error {
    fn from(error: &Diagnostic) -> Self {
        let mut spans = Vec::from_iter(&error.spans);
        spans.sort_by_key(|span| !span.is_primary);
        // The notes of the others suggest changes, which say nothing of loans.
        let is_explained_by_notes = error.code.as_ref().is_none_or(|it| it.code == "E0277");
        spans.extend(
            error.children.iter().filter(|_| is_explained_by_notes).flat_map(|it| &it.spans),
        );
        let place = |span: &DiagnosticSpan| {
            let text = span.label.clone().unwrap_or_default();
            // An error inside a standard macro belongs to its call.
            let calls = cargo::with_calls(span).take_while(|it| {
                it.expansion.as_ref().is_some_and(|it| it.macro_decl_name.ends_with('!'))
            });
            let span =
                calls.last().and_then(|it| it.expansion.as_ref()).map_or(span, |it| &it.span);
            let start = (span.line_start as u32, span.column_start as u32);
            (span.file_name.clone(), start, (span.line_end as u32, span.column_end as u32), text)
        };
        let (code, message) =
            (error.code.as_ref().map(|it| it.code.clone()), error.message.clone());
        Self { code, message, places: spans.into_iter().map(place).collect() }
    }
}

/// Those that the wrapper has left for this compilation.
pub fn read() -> Result<Option<Lessons>> {
    let Some(file) = std::env::var_os(VARIABLE) else {
        return Ok(None);
    };
    let (rounds, share): Stored = files::read_json(Path::new(&file))?;
    let label = |(file, start, end, text)| Label { file, extent: start..end, text };
    let clue = |Error { code, message, places }| Clue {
        code,
        message,
        places: places.into_iter().map(label).collect(),
    };
    let rounds = rounds.into_iter().map(|round| round.into_iter().map(clue).collect());
    Ok(Some(Lessons {
        rounds: rounds.collect(),
        trial: share.map(|(index, of)| Share { index, of }),
    }))
}
