//! The flags that start with `--fail-`.

mod measure;
mod minimum;

pub use measure::Measure;
pub use minimum::Minimum;

use super::printable;
use crate::report::Report;
use probe_core::Unmeasured;
use probe_tools::coverage::FileCoverage;
use std::cmp::Reverse;

/// A missed gate names this many places at most.
const MAX_NAMED: usize = 10;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Gates {
    /// Exit with 1 if less than MIN percent of the lines ran
    #[arg(long, value_name = "MIN")]
    fail_under_lines: Option<Minimum>,
    /// Exit with 1 if less than MIN percent of any one file's lines ran
    #[arg(long, value_name = "MIN")]
    fail_under_file_lines: Option<Minimum>,
    /// Exit with 1 if less than MIN percent of the functions were called
    #[arg(long, value_name = "MIN")]
    fail_under_functions: Option<Minimum>,
    /// Exit with 1 if less than MIN percent of the branch outcomes happened
    #[arg(long, value_name = "MIN")]
    fail_under_branches: Option<Minimum>,
    /// Exit with 1 if less than MIN percent of the outcomes of `&&` and `||` operands happened
    #[arg(long, value_name = "MIN")]
    fail_under_conditions: Option<Minimum>,
    /// Exit with 1 if less than MIN percent of the conditions are shown to decide on their own
    #[arg(long, value_name = "MIN")]
    fail_under_mcdc: Option<Minimum>,
    /// Exit with 1 if less than MIN percent of the functions, statements and branch outcomes ran
    #[arg(long, value_name = "MIN")]
    fail_under_regions: Option<Minimum>,
    /// Exit with 1 if more than MAX lines never ran
    #[arg(long, value_name = "MAX")]
    fail_uncovered_lines: Option<usize>,
    /// Exit with 1 if more than MAX functions were never called
    #[arg(long, value_name = "MAX")]
    fail_uncovered_functions: Option<usize>,
    /// Exit with 1 if more than MAX branch outcomes never happened
    #[arg(long, value_name = "MAX")]
    fail_uncovered_branches: Option<usize>,
    /// Exit with 1 if more than MAX functions, statements and branch outcomes never ran
    #[arg(long, value_name = "MAX")]
    fail_uncovered_regions: Option<usize>,
    /// Exit with 1 if any code is not measured, other than what a cfg left out
    #[arg(long)]
    fail_on_unmeasured: bool,
    /// Exit with 1 if a cfg left a file or a function out of every build
    #[arg(long)]
    fail_on_left_out: bool,
}

#[derive(Clone, Copy)]
enum Limit {
    Total(Minimum),
    EachFile(Minimum),
    Misses(usize),
}

impl Gates {
    /// A message for each gate that `report` misses. Its later lines name what fails it.
    pub fn missed(&self, report: &Report) -> Vec<String> {
        use {Limit::*, Measure::*};
        let limits = [
            ("--fail-under-lines", Lines, self.fail_under_lines.map(Total)),
            ("--fail-under-file-lines", Lines, self.fail_under_file_lines.map(EachFile)),
            ("--fail-under-functions", Functions, self.fail_under_functions.map(Total)),
            ("--fail-under-branches", Branches, self.fail_under_branches.map(Total)),
            ("--fail-under-conditions", Conditions, self.fail_under_conditions.map(Total)),
            ("--fail-under-mcdc", Mcdc, self.fail_under_mcdc.map(Total)),
            ("--fail-under-regions", Regions, self.fail_under_regions.map(Total)),
            ("--fail-uncovered-lines", Lines, self.fail_uncovered_lines.map(Misses)),
            ("--fail-uncovered-functions", Functions, self.fail_uncovered_functions.map(Misses)),
            ("--fail-uncovered-branches", Branches, self.fail_uncovered_branches.map(Misses)),
            ("--fail-uncovered-regions", Regions, self.fail_uncovered_regions.map(Misses)),
        ];
        let judged =
            |(flag, measure, limit): (_, _, Option<_>)| judge(report, flag, measure, limit?);
        let mut missed: Vec<String> = limits.into_iter().filter_map(judged).collect();
        let named = |code: &Unmeasured| format!("{}: {}", code.section, code.reason);
        if self.fail_on_unmeasured {
            let files = report.unchanged.iter().map(|it| format!("{}: {}", it.path, it.reason));
            let places = files.chain(report.coverage.unmeasured().map(named));
            missed.extend(refusal("--fail-on-unmeasured", "not measured", places.collect()));
        }
        if self.fail_on_left_out {
            let places =
                report.left_out.iter().map(|it| format!("{}: {}", it.section, it.function));
            missed.extend(refusal("--fail-on-left-out", "left out by `cfg`", places.collect()));
        }
        missed
    }
}

fn judge(report: &Report, flag: &str, measure: Measure, limit: Limit) -> Option<String> {
    let (gate, allows_anything) = match limit {
        Limit::Total(least) | Limit::EachFile(least) => {
            (format!("{flag} {least}"), least.is_zero())
        }
        Limit::Misses(most) => (format!("{flag} {most}"), false),
    };
    // Code may well have no branches and a change no code, but a whole report without lines is a
    // broken setup.
    if report.coverage.lines().total() == 0 && report.changed_since.is_none() && !allows_anything {
        return Some(format!("nothing was measured, so {gate} is not met"));
    }
    if let Some(message) = lost_counts(report, &gate) {
        return Some(message);
    }

    let files = report.coverage.files();
    let sum = measure.sum(files);
    let noun = measure.noun();
    match limit {
        Limit::Total(least) => (!least.is_met_by(sum)).then(|| {
            format!(
                "{noun} coverage is {}, below {gate}{}",
                least.shortfall(sum),
                misses(files, measure)
            )
        }),
        Limit::Misses(most) => (sum.missed() > most).then(|| {
            let (missed, total) = (sum.missed(), sum.total());
            format!(
                "{noun} coverage misses {missed} of {total}, above {gate}{}",
                misses(files, measure)
            )
        }),
        Limit::EachFile(least) => {
            let low = files.iter().filter(|file| !least.is_met_by(measure.of(file)));
            let low: String = low
                .map(|it| item(&format!("{}: {}", it.path, least.shortfall(measure.of(it)))))
                .collect();
            (!low.is_empty()).then(|| format!("a file's {noun} coverage is below {gate}{low}"))
        }
    }
}

/// Why `gate` fails if counts were lost: what is left may look better than the whole.
pub fn lost_counts(report: &Report, gate: &str) -> Option<String> {
    let file = report.unchanged.iter().find(|file| file.is_lost())?;
    Some(format!("the counts of {} were lost, so {gate} is not met", printable(&file.path)))
}

/// Each miss, or if there are many, the files that have the most.
fn misses(files: &[FileCoverage], measure: Measure) -> String {
    let mut incomplete = Vec::from_iter(files.iter().map(|it| (measure.of(it).missed(), it)));
    incomplete.retain(|&(missed, _)| missed > 0);
    if incomplete.iter().map(|(missed, _)| missed).sum::<usize>() <= MAX_NAMED {
        return list(incomplete.iter().flat_map(|(_, file)| measure.misses(file)).collect());
    }
    incomplete.sort_by_key(|&(missed, _)| Reverse(missed));
    let files = incomplete.iter().map(|(missed, file)| format!("{}: {missed} missed", file.path));
    list(files.collect()) + &item("`cargo probe report --text` and `--html` show each miss")
}

fn refusal(flag: &str, state: &str, places: Vec<String>) -> Option<String> {
    (!places.is_empty())
        .then(|| format!("some code is {state}, so {flag} is not met{}", list(places)))
}

fn list(mut items: Vec<String>) -> String {
    if items.len() > MAX_NAMED {
        let rest = items.split_off(MAX_NAMED - 1);
        items.push(format!("and {} more", rest.len()));
    }
    items.iter().map(|text| item(text)).collect()
}

fn item(text: &str) -> String {
    format!("\n  {}", printable(text))
}
