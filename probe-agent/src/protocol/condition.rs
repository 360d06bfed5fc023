//! `ARGUMENT OP VALUE`: a comparison with an argument's `Debug` text.

use serde::{Deserialize, Serialize};
use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

const OPERATORS: [&str; 6] = ["==", "!=", "<=", ">=", "<", ">"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Condition {
    pub argument: String,
    pub operator: String,
    pub value: String,
}

impl Condition {
    pub fn holds(&self, actual: &str) -> bool {
        let order = compare(actual, &self.value);
        match &self.operator[..] {
            "==" => order.is_some_and(Ordering::is_eq),
            "!=" => !order.is_some_and(Ordering::is_eq),
            "<=" => order.is_some_and(Ordering::is_le),
            ">=" => order.is_some_and(Ordering::is_ge),
            "<" => order.is_some_and(Ordering::is_lt),
            _ => order.is_some_and(Ordering::is_gt),
        }
    }
}

fn compare(left: &str, right: &str) -> Option<Ordering> {
    fn both<T: FromStr>(left: &str, right: &str) -> Option<(T, T)> {
        Some((left.parse().ok()?, right.replace('_', "").parse().ok()?))
    }
    // Large integers would lose digits as floats.
    if let Some((left, right)) = both::<i128>(left, right) {
        Some(left.cmp(&right))
    } else if let Some((left, right)) = both::<u128>(left, right) {
        Some(left.cmp(&right))
    } else if let Some((left, right)) = both::<f64>(left, right) {
        // `x == NaN` is how one hunts for it.
        left.partial_cmp(&right).or((left.is_nan() && right.is_nan()).then_some(Ordering::Equal))
    } else {
        Some(unquoted(left).cmp(unquoted(right)))
    }
}

fn unquoted(text: &str) -> &str {
    let inside = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or_else(|| inside('\'')).unwrap_or(text)
}

impl FromStr for Condition {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "a condition is one comparison, ARGUMENT OP VALUE, with an argument's \
                            plain name and one of == != < <= > >=";
        let text = text.trim();
        let end = text.find(|it: char| !it.is_alphanumeric() && it != '_').ok_or(FORM)?;
        let (argument, rest) = (&text[..end], text[end..].trim_start());
        let operator = OPERATORS.into_iter().find(|it| rest.starts_with(it)).ok_or(FORM)?;
        let value = rest[operator.len()..].trim_start();
        // Taken as text, these would quietly never match.
        let outside_quotes = || value.split(['"', '\'']).step_by(2);
        let is_compound = outside_quotes().any(|it| it.contains("&&") || it.contains("||"));
        if argument.is_empty() || value.is_empty() || value.starts_with('=') || is_compound {
            return Err(FORM);
        }
        Ok(Self { argument: argument.into(), operator: operator.into(), value: value.into() })
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}", self.argument, self.operator, self.value)
    }
}

#[cfg(test)]
mod tests {
    use super::Condition;

    fn holds(actual: &str, condition: &str) -> bool {
        condition.parse::<Condition>().unwrap().holds(actual)
    }

    #[test]
    fn numbers_compare_as_numbers() {
        assert!(holds("10", "n > 9") && holds("-3", "n<=-3") && holds("1000", "n >= 1_000"));
        assert!(holds("2.0", "x == 2") && holds("0.5", "x < 1") && !holds("9", "n != 9"));
        assert!(holds("9007199254740993", "n != 9007199254740992"));
        assert!(holds("NaN", "x == NaN") && !holds("NaN", "x > 1") && holds("NaN", "x != 1"));
    }

    #[test]
    fn the_rest_compares_as_text_with_or_without_quotes() {
        assert!(holds("\"a b\"", "s == a b") && holds("\"a&&b\"", "s == \"a&&b\""));
        assert!(holds("'x'", "c < y") && holds("Some(1)", "o != None"));
        assert!(holds("\"10\"", "s < 9"));
    }

    #[test]
    fn anything_but_one_comparison_is_refused() {
        for text in ["n", "n = 1", "n ==", "== 1", "n === 1", "a.b == 1", "a > 1 && b < 2"] {
            assert!(text.parse::<Condition>().is_err(), "{text}");
        }
    }
}
