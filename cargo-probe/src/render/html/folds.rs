//! Folds away the lines of a `--diff` report that are far from any change.

use serde::Serialize;

/// The unchanged lines that stay in view on each side of a change.
const CONTEXT: usize = 3;

#[derive(Clone, Copy, Default, Serialize)]
pub struct Fold {
    /// How many rows the fold that starts at this row holds, or 0.
    starts: usize,
    ends: bool,
}

/// What happens at each row, given which rows are left out of the report.
pub fn of(is_left_out: &[bool]) -> Vec<Fold> {
    let mut folds = vec![Fold::default(); is_left_out.len()];
    let mut start = 0;
    for run in is_left_out.chunk_by(|a, b| a == b) {
        let end = start + run.len();
        let from = if start == 0 { 0 } else { start + CONTEXT };
        let to = if end == folds.len() { end } else { end.saturating_sub(CONTEXT) };
        // A fold takes a row itself, so it is no gain for fewer.
        if run[0] && to >= from + 3 {
            (folds[from].starts, folds[to - 1].ends) = (to - from, true);
        }
        start = end;
    }
    folds
}
