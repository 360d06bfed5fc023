//! How much of something ran.

use std::fmt;
use std::iter::Sum;
use std::ops::Add;

/// How many things ran, out of how many.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Ratio {
    covered: usize,
    total: usize,
}

impl Ratio {
    /// How many of `counts` are not zero, out of all.
    pub fn of(counts: impl IntoIterator<Item = u64>) -> Self {
        let one = |count| Self { covered: usize::from(count > 0), total: 1 };
        counts.into_iter().map(one).fold(Self::default(), Add::add)
    }

    /// How many ran.
    pub fn covered(self) -> usize {
        self.covered
    }

    /// How many never ran.
    pub fn missed(self) -> usize {
        self.total - self.covered
    }

    /// How many there are.
    pub fn total(self) -> usize {
        self.total
    }

    /// The share that ran, from 0 to 100, or `None` if there is nothing to run.
    pub fn percent(self) -> Option<f64> {
        (self.total > 0).then(|| self.covered as f64 * 100.0 / self.total as f64)
    }

    /// The percentage to one decimal, or `-`. It reads 0 or 100 only when it is exactly that.
    pub fn percent_text(self) -> String {
        match self.percent() {
            None => "-".to_owned(),
            Some(exact) if self.covered == 0 || self.missed() == 0 => format!("{exact:.1}%"),
            Some(between) => format!("{:.1}%", between.clamp(0.1, 99.9)),
        }
    }
}

impl Add for Ratio {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { covered: self.covered + other.covered, total: self.total + other.total }
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.total {
            0 => f.pad("-"),
            total => f.pad(&format!("{}/{total} ({})", self.covered, self.percent_text())),
        }
    }
}

/// The coverage of a function, a file or a whole report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Totals {
    /// Lines on which a function, statement or branch point starts.
    pub lines: Ratio,
    /// Functions entered.
    pub functions: Ratio,
    /// Outcomes of branches.
    pub branches: Ratio,
    /// Outcomes of the operands of `&&` and `||`, two each.
    pub conditions: Ratio,
    /// Conditions shown to decide their decision on their own; see
    /// [`DecisionCoverage`](super::DecisionCoverage).
    pub mcdc: Ratio,
}

impl Sum for Totals {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, next| Self {
            lines: sum.lines + next.lines,
            functions: sum.functions + next.functions,
            branches: sum.branches + next.branches,
            conditions: sum.conditions + next.conditions,
            mcdc: sum.mcdc + next.mcdc,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Ratio;

    #[test]
    fn rounding_never_reaches_none_or_all() {
        let text = |covered| Ratio { covered, total: 10_000 }.percent_text();
        assert_eq!(
            [0, 1, 6_666, 9_999, 10_000].map(text),
            ["0.0%", "0.1%", "66.7%", "99.9%", "100.0%"]
        );
        assert_eq!(Ratio::default().percent_text(), "-");
    }
}
