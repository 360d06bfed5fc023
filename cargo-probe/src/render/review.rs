//! What the Markdown and the annotations both tell the reviewer of a pull request.

use crate::report::Report;
use crate::report::findings::{Detail, Finding, Search};
use probe_core::Unmeasured;
use probe_tools::coverage::{FileCoverage, Ratio, Totals};

/// A generated line can have thousands of misses.
const MAX_DETAILS: usize = 8;

pub const MEASURES: [&str; 5] = ["Lines", "Functions", "Branches", "Conditions", "MC/DC"];

/// In the order of [`MEASURES`].
pub fn ratios(totals: Totals) -> [Ratio; 5] {
    [totals.lines, totals.functions, totals.branches, totals.conditions, totals.mcdc]
}

/// The totals of all the code, if they are known.
pub fn whole(report: &Report) -> Option<Totals> {
    report.whole.or_else(|| report.changed_since.is_none().then(|| report.coverage.totals()))
}

/// The change in percentage points. It reads 0 only when it is exactly that.
pub fn change(before: Ratio, now: Ratio) -> Option<String> {
    let points = (now.percent()? - before.percent()?).abs().max(0.01);
    let scaled = |a: Ratio, b: Ratio| a.covered() as u128 * b.total() as u128;
    Some(match scaled(now, before).cmp(&scaled(before, now)) {
        std::cmp::Ordering::Less => format!("-{points:.2}"),
        std::cmp::Ordering::Equal => "0".to_owned(),
        std::cmp::Ordering::Greater => format!("+{points:.2}"),
    })
}

pub fn missed(report: &Report) -> Vec<Finding> {
    let in_file = |file: &FileCoverage| {
        let source = report.sources.get(file.path).map_or("", String::as_str);
        let hides_line = &|number| report.leaves_out(file.path, number);
        Search { file, source, hides_line, wants_condition: &|_| true }.findings()
    };
    report.coverage.files().iter().flat_map(in_file).collect()
}

/// Such as `src/lib.rs:4` or `src/lib.rs:12-19`.
pub fn place(finding: &Finding) -> String {
    match finding {
        Finding { path, first_line, last_line, .. } if first_line < last_line => {
            format!("{path}:{first_line}-{last_line}")
        }
        Finding { path, first_line, .. } => format!("{path}:{first_line}"),
    }
}

/// The details to show, and words for the rest if there are more.
pub fn details(finding: &Finding) -> (&[Detail], Option<String>) {
    let (shown, rest) = finding.details.split_at(finding.details.len().min(MAX_DETAILS));
    (shown, (!rest.is_empty()).then(|| format!("and {} more on this line", rest.len())))
}

/// Code that is in no total.
pub struct Uncounted<'a> {
    pub path: &'a str,
    /// It is `None` for a whole file.
    pub line: Option<u32>,
    /// They have nothing of the user's in them.
    pub words: String,
    /// The code's name, or why the file has no counts.
    pub remark: &'a str,
}

impl Uncounted<'_> {
    pub fn place(&self) -> String {
        self.line.map_or_else(|| self.path.to_owned(), |line| format!("{}:{line}", self.path))
    }
}

pub fn uncounted(report: &Report) -> Vec<Uncounted<'_>> {
    let files = report.unchanged.iter().map(|file| Uncounted {
        path: &file.path,
        line: None,
        words: "the whole file".to_owned(),
        remark: &file.reason,
    });
    let part = |code: &Unmeasured| Uncounted {
        path: code.section.file(),
        line: Some(code.section.line()),
        words: code.reason.to_string(),
        remark: code.function,
    };
    files.chain(report.coverage.unmeasured().chain(&report.left_out).map(part)).collect()
}

/// Users' text on one line, without what would command a terminal or reorder the line.
pub fn on_one_line(text: &str) -> String {
    text.replace('\t', " ").replace(super::templates::is_unwritable, "\u{fffd}")
}

/// The start of `text`, in at most `bytes`.
pub fn clip(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.to_owned();
    }
    let end = (0..=bytes - '…'.len_utf8()).rfind(|&at| text.is_char_boundary(at));
    format!("{}…", &text[..end.unwrap_or(0)])
}
