//! The percentage that a gate asks for.

use probe_tools::coverage::Ratio;
use std::fmt;
use std::str::FromStr;

/// With this many, the products in `Minimum::is_met_by` fit in 128 bits.
const MAX_DECIMALS: usize = 16;

/// A percentage as it was typed. A float would put 29 of 100 lines below 29%.
#[derive(Clone, Copy, Debug)]
pub struct Minimum {
    units: u128,
    decimals: usize,
}

impl Minimum {
    pub fn is_zero(self) -> bool {
        self.units == 0
    }

    fn one(self) -> u128 {
        10_u128.pow(self.decimals as u32)
    }

    pub fn is_met_by(self, ratio: Ratio) -> bool {
        ratio.covered() as u128 * 100 * self.one() >= self.units * ratio.total() as u128
    }

    /// A ratio that does not meet the minimum, such as `62.5% (5/8)`.
    pub fn shortfall(self, ratio: Ratio) -> String {
        format!("{} ({}/{})", self.figure_below(ratio), ratio.covered(), ratio.total())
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
