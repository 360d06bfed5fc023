//! GitHub's workflow commands, which mark lines in a pull request.
//!
//! Each level has its own limit, so each has one job: errors are for gates, warnings for misses,
//! and notices for everything else.

use super::review::{self, MEASURES, clip, on_one_line, ratios};
use crate::report::Report;
use crate::report::findings::Finding;
use probe_tools::coverage::Totals;

/// GitHub shows this many annotations of each level for a step, and drops the rest unsaid.
const MAX_PER_LEVEL: usize = 10;
/// GitHub cuts a message after this many UTF-16 units, and none is shorter than a byte.
const MAX_MESSAGE_BYTES: usize = 4096;

pub struct Annotation<'a> {
    pub title: &'static str,
    pub path: Option<&'a str>,
    pub lines: Option<(u32, u32)>,
    pub message: Vec<String>,
    /// What stands for it in the list of those that found no room.
    pub in_brief: String,
}

/// `failures` has a message for each gate that was missed.
pub fn render(report: &Report, failures: &[String], summary_only: bool) -> String {
    let failure = |text: &String| general("Coverage gate failed", text.lines().map(Into::into));
    let errors = failures.iter().map(failure).collect();
    let (mut warnings, mut notices) = (Vec::new(), vec![general("Coverage", totals(report))]);
    if !summary_only {
        warnings = of_findings(&review::missed(report), ["Never ran", "Partly covered"]);
        let lost = report.baseline.as_ref().map_or(&[][..], |baseline| &baseline.lost);
        notices.extend(of_findings(lost, ["Coverage lost in untouched code"; 2]));
        notices.extend(review::uncounted(report).into_iter().map(|code| Annotation {
            title: "Not measured",
            path: Some(code.path),
            lines: code.line.map(|line| (line, line)),
            message: vec![format!("This code is in no total: {} ({})", code.words, code.remark)],
            in_brief: format!("{} (not measured)", code.place()),
        }));
    }
    by_level([errors, warnings, notices], "More about coverage")
}

/// The commands for errors, warnings and notices. `more` is the title of those that find no room.
pub fn by_level(annotations: [Vec<Annotation>; 3], more: &'static str) -> String {
    let levels = ["error", "warning", "notice"].into_iter().zip(annotations);
    levels.map(|(level, annotations)| commands(level, annotations, more)).collect()
}

pub fn general(
    title: &'static str,
    lines: impl IntoIterator<Item = String>,
) -> Annotation<'static> {
    let message = Vec::from_iter(lines);
    Annotation { title, path: None, lines: None, in_brief: message.join(" "), message }
}

fn totals(report: &Report) -> Vec<String> {
    let line = |name: &str, now: Totals, before: Option<Totals>| {
        let figure = |(at, ratio)| {
            let change = before.and_then(|before| review::change(ratios(before)[at], ratio));
            let change = change.map(|points| format!(" [{points} points]")).unwrap_or_default();
            format!("{} {ratio}{change}", MEASURES[at])
        };
        let figures = ratios(now).into_iter().enumerate().filter(|(_, ratio)| ratio.total() > 0);
        match Vec::from_iter(figures.map(figure)).join(", ") {
            figures if figures.is_empty() => format!("{name}: no measured line"),
            figures => format!("{name}: {figures}"),
        }
    };
    let changed = (report.changed_since.iter())
        .map(|revision| line(&format!("Changed since {revision}"), report.coverage.totals(), None));
    let before = report.baseline.as_ref().map(|baseline| baseline.totals);
    changed.chain(review::whole(report).map(|whole| line("All code", whole, before))).collect()
}

/// Those that never ran come first, and have the first of `titles`.
fn of_findings(findings: &[Finding], titles: [&'static str; 2]) -> Vec<Annotation<'static>> {
    let annotation = |finding: &Finding| {
        let (first, last) = (finding.first_line, finding.last_line);
        let mut message = match finding.never_ran {
            true if first < last => vec![format!("Lines {first} to {last} never ran.")],
            true => vec![format!("Line {first} never ran.")],
            false => Vec::new(),
        };
        let (details, more) = review::details(finding);
        message.extend(details.iter().map(|detail| match &detail.code[..] {
            "" => detail.words.clone(),
            code => format!("`{code}`: {}", detail.words),
        }));
        message.extend(more);
        let title = titles[usize::from(!finding.never_ran)];
        let in_brief = format!("{} ({})", review::place(finding), title.to_lowercase());
        Annotation {
            title,
            path: Some(finding.path),
            lines: Some((first, last)),
            message,
            in_brief,
        }
    };
    let (unrun, partial): (Vec<_>, Vec<_>) = findings.iter().partition(|it| it.never_ran);
    unrun.into_iter().chain(partial).map(annotation).collect()
}

/// If there are too many, the last that GitHub shows lists the rest.
fn commands(level: &str, mut annotations: Vec<Annotation>, more: &'static str) -> String {
    if annotations.len() > MAX_PER_LEVEL {
        let rest = annotations.split_off(MAX_PER_LEVEL - 1);
        let lead = format!("GitHub has no room for {} more annotations:", rest.len());
        let lines = std::iter::once(lead).chain(rest.into_iter().map(|it| it.in_brief));
        annotations.push(general(more, lines));
    }
    annotations.iter().map(|annotation| command(level, annotation)).collect()
}

fn command(level: &str, annotation: &Annotation) -> String {
    let file = annotation.path.map(|path| format!("file={},", escape_property(path)));
    let lines = annotation.lines.map(|(first, last)| format!("line={first},endLine={last},"));
    let (file, lines) = (file.unwrap_or_default(), lines.unwrap_or_default());
    let message = Vec::from_iter(annotation.message.iter().map(|line| on_one_line(line)));
    let message = escape(&clip(&message.join("\n"), MAX_MESSAGE_BYTES));
    format!("::{level} {file}{lines}title={}::{message}\n", escape_property(annotation.title))
}

fn escape(text: &str) -> String {
    on_one_line(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
}

fn escape_property(text: &str) -> String {
    escape(text).replace(':', "%3A").replace(',', "%2C")
}
