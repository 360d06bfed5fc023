//! The `--fail-under-*` and `--fail-on-*` flags.

use super::printable;
use crate::report::Report;
use probe_tools::coverage::Ratio;
use std::fmt;
use std::str::FromStr;

/// With this many, the products in `Minimum::is_met_by` fit in 128 bits.
const MAX_DECIMALS: usize = 16;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Gates {
    /// Exit with 1 if less than MIN percent of the lines ran
    #[arg(long, value_name = "MIN")]
    fail_under_lines: Option<Minimum>,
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
    /// Exit with 1 if any code is not measured, other than what a cfg left out
    #[arg(long)]
    fail_on_unmeasured: bool,
    /// Exit with 1 if a cfg left a file or a function out of every build
    #[arg(long)]
    fail_on_left_out: bool,
}

impl Gates {
    /// A message for each gate that `report` misses.
    pub fn missed(&self, report: &Report) -> Vec<String> {
        let totals = report.coverage.totals();
        // Code may well have no branches and a change no code, but a whole report without lines is
        // a broken setup.
        let is_broken = totals.lines.total() == 0 && report.changed_since.is_none();
        let gates = [
            ("--fail-under-lines", "line", self.fail_under_lines, totals.lines),
            ("--fail-under-functions", "function", self.fail_under_functions, totals.functions),
            ("--fail-under-branches", "branch", self.fail_under_branches, totals.branches),
            ("--fail-under-conditions", "condition", self.fail_under_conditions, totals.conditions),
            ("--fail-under-mcdc", "MC/DC", self.fail_under_mcdc, totals.mcdc),
        ];
        let message = |(flag, noun, minimum, ratio): (_, _, Option<Minimum>, Ratio)| {
            let minimum = minimum?;
            if is_broken && minimum.units > 0 {
                return Some(format!("nothing was measured, so {flag} {minimum} is not met"));
            }
            if let Some(file) = report.unchanged.iter().find(|file| file.is_lost()) {
                return Some(format!(
                    "the counts of {} were lost, so {flag} {minimum} is not met",
                    file.path
                ));
            }
            (!minimum.is_met_by(ratio)).then(|| {
                let (covered, total) = (ratio.covered(), ratio.total());
                let figure = minimum.figure_below(ratio);
                format!("{noun} coverage is {figure} ({covered}/{total}), below {flag} {minimum}")
            })
        };
        let mut missed: Vec<String> = gates.into_iter().filter_map(message).collect();
        if self.fail_on_unmeasured {
            let files = report.unchanged.iter().map(|file| file.path.clone());
            let code = report.coverage.unmeasured().map(|code| code.section.to_string());
            missed.extend(refusal("--fail-on-unmeasured", "not measured", files.chain(code)));
        }
        if self.fail_on_left_out {
            let code = report.left_out.iter().map(|code| code.section.to_string());
            missed.extend(refusal("--fail-on-left-out", "left out by `cfg`", code));
        }
        missed
    }
}

fn refusal(flag: &str, state: &str, mut places: impl Iterator<Item = String>) -> Option<String> {
    let first = printable(&places.next()?);
    let others = match places.count() {
        0 => String::new(),
        1 => " and 1 other place".to_owned(),
        more => format!(" and {more} other places"),
    };
    Some(format!("the code at {first}{others} is {state}, so {flag} is not met"))
}

/// A percentage as it was typed. A float would put 29 of 100 lines below 29%.
#[derive(Clone, Copy, Debug)]
struct Minimum {
    units: u128,
    decimals: usize,
}

impl Minimum {
    fn one(self) -> u128 {
        10_u128.pow(self.decimals as u32)
    }

    fn is_met_by(self, ratio: Ratio) -> bool {
        ratio.covered() as u128 * 100 * self.one() >= self.units * ratio.total() as u128
    }

    /// The table's figure, unless rounding lifted that to the minimum.
    fn figure_below(self, ratio: Ratio) -> String {
        let rounded = ratio.percent_text();
        match rounded.parse::<Self>() {
            Ok(shown) if shown.units * self.one() < self.units * shown.one() => rounded,
            _ => {
                let cut = Self { units: 0, decimals: self.decimals + 2 };
                let units = ratio.covered() as u128 * 100 * cut.one() / ratio.total() as u128;
                format!("{}%", Self { units, ..cut })
            }
        }
    }
}

impl FromStr for Minimum {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = text.strip_suffix('%').unwrap_or(text);
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let decimals = fraction.len();
        if decimals > MAX_DECIMALS {
            return Err(format!("expected a percentage with at most {MAX_DECIMALS} decimals"));
        }
        let digits = format!("{whole}{fraction}");
        let units = digits.parse().ok().filter(|_| !digits.starts_with('+'));
        units
            .map(|units| Self { units, decimals })
            .filter(|minimum| minimum.units <= 100 * minimum.one())
            .ok_or_else(|| "expected a percentage from 0 to 100, such as 80 or 99.5".to_owned())
    }
}

impl fmt::Display for Minimum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (whole, fraction) = (self.units / self.one(), self.units % self.one());
        match self.decimals {
            0 => write!(f, "{whole}"),
            width => write!(f, "{whole}.{fraction:0width$}"),
        }
    }
}
