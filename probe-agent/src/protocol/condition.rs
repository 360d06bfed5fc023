//! Comparisons with the `Debug` text of variables, joined by `&&` and `||`.

use super::path::{Missing, TextOf, is_path};
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

const OPERATORS: [&str; 6] = ["==", "!=", "<=", ">=", "<", ">"];
const FORM: &str = "a condition is NAME OP VALUE, with a variable or a field and one of \
                    == != < <= > >=, as in `done == true`; join several with &&, || and parentheses";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Condition {
    Comparison { path: String, operator: String, value: String },
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

impl Condition {
    /// Only the values that it needs are formatted.
    pub fn holds(&self, text_of: TextOf<'_>) -> Result<bool, Missing> {
        let until = |decisive: bool, parts: &[Self]| {
            let mut results = parts.iter().map(|part| part.holds(text_of));
            results.find(|result| *result != Ok(!decisive)).unwrap_or(Ok(!decisive))
        };
        let (order, operator) = match self {
            Self::All(parts) => return until(false, parts),
            Self::Any(parts) => return until(true, parts),
            Self::Comparison { path, operator, value } => {
                let may_be_variable = is_path(value) && !value.starts_with(char::is_uppercase);
                let other = match may_be_variable.then(|| text_of(value)) {
                    None | Some(Err(Missing::Name(_))) => None,
                    Some(text) => Some(text?),
                };
                let (left, right) = (text_of(path)?, other.as_ref().unwrap_or(value));
                // As text, a misspelt name would quietly compare in some way.
                let is_number =
                    left.ends_with(|it: char| it.is_ascii_digit()) && left.parse::<f64>().is_ok();
                if is_number && digits(right).parse::<f64>().is_err() {
                    return Err(Missing::Value(format!(
                        "`{path}` is a number, and `{value}` is not"
                    )));
                }
                (compare(&left, right), operator)
            }
        };
        Ok(match &operator[..] {
            "==" => order.is_some_and(Ordering::is_eq),
            "!=" => !order.is_some_and(Ordering::is_eq),
            "<=" => order.is_some_and(Ordering::is_le),
            ">=" => order.is_some_and(Ordering::is_ge),
            "<" => order.is_some_and(Ordering::is_lt),
            _ => order.is_some_and(Ordering::is_gt),
        })
    }

    /// Those on the left. A word on the right is text unless a variable has that name.
    pub fn paths(&self) -> Vec<&str> {
        match self {
            Self::Comparison { path, .. } => vec![path],
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::paths).collect(),
        }
    }
}

fn compare(left: &str, right: &str) -> Option<Ordering> {
    fn both<T: FromStr>(left: &str, right: &str) -> Option<(T, T)> {
        Some((left.parse().ok()?, digits(right).parse().ok()?))
    }
    // Large integers would lose digits as floats.
    if let Some((left, right)) = both::<i128>(left, right) {
        Some(left.cmp(&right))
    } else if let Some((left, right)) = both::<u128>(left, right) {
        Some(left.cmp(&right))
    } else if let Some((left, right)) = both::<f64>(left, right) {
        // `x == NaN` is how one hunts for it.
        left.partial_cmp(&right).or((left.is_nan() && right.is_nan()).then_some(Ordering::Equal))
    } else if let Some(right) = left.starts_with("b\"").then(|| as_text(right)).flatten() {
        Some(unquoted(left).cmp(unquoted(&right)))
    } else {
        Some(unquoted(left).cmp(unquoted(right)))
    }
}

/// A number as Rust code writes it, in the form that `parse` takes.
fn digits(number: &str) -> String {
    const TYPES: &str = "i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize f32 f64";
    let number = number.replace('_', "");
    if let Some(Ok(value)) = number.strip_prefix("0x").map(|it| u128::from_str_radix(it, 16)) {
        return value.to_string();
    }
    TYPES.split(' ').find_map(|it| number.strip_suffix(it)).unwrap_or(&number).to_owned()
}

/// A list of bytes, as it would be shown if it were text.
fn as_text(list: &str) -> Option<String> {
    let numbers = list.strip_prefix('[')?.strip_suffix(']')?.split(',');
    let bytes = numbers.map(|it| it.trim().parse().ok()).collect::<Option<_>>()?;
    Some(format!("{:?}", String::from_utf8(bytes).ok()?))
}

fn unquoted(text: &str) -> &str {
    let inside = |(start, end): (&str, char)| text.strip_prefix(start)?.strip_suffix(end);
    [("\"", '"'), ("b\"", '"'), ("'", '\'')].into_iter().find_map(inside).unwrap_or(text)
}

impl FromStr for Condition {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        for (joint, join) in [("||", Self::Any as fn(_) -> _), ("&&", Self::All)] {
            let parts = split(text, joint)?;
            if parts.len() > 1 {
                return parts.into_iter().map(str::parse).collect::<Result<_, _>>().map(join);
            }
        }
        if let Some(inside) = text.strip_prefix('(').and_then(|it| it.strip_suffix(')')) {
            // The two may belong to different pairs.
            return if depths(inside).all(|it| it.1 >= 0) { inside.parse() } else { Err(FORM) };
        }
        let end = text.find(|it: char| !it.is_alphanumeric() && !"_.".contains(it)).ok_or(FORM)?;
        let (path, rest) = (&text[..end], text[end..].trim_start());
        let operator = OPERATORS.into_iter().find(|it| rest.starts_with(it)).ok_or(FORM)?;
        let value = rest[operator.len()..].trim_start();
        // Taken as text, a joint would quietly never match.
        let has_joint = outside_quotes(value).any(|(at, _)| is_joint(&value[at..]));
        if !is_path(path) || value.is_empty() || value.starts_with('=') || has_joint {
            return Err(FORM);
        }
        Ok(Self::Comparison { path: path.into(), operator: operator.into(), value: value.into() })
    }
}

fn is_joint(text: &str) -> bool {
    text.starts_with("&&") || text.starts_with("||")
}

/// The parts between the `joint`s that are outside quotes and parentheses.
fn split<'a>(text: &'a str, joint: &str) -> Result<Vec<&'a str>, &'static str> {
    let (mut parts, mut start, mut last_depth, mut has_joint) = (Vec::new(), 0, 0, false);
    for (at, depth) in depths(text) {
        (last_depth, has_joint) = (depth, has_joint || is_joint(&text[at..]));
        if depth == 0 && at >= start && text[at..].starts_with(joint) {
            parts.push(&text[std::mem::replace(&mut start, at + joint.len())..at]);
        }
    }
    parts.push(&text[start..]);
    if has_joint && last_depth != 0 { Err("a parenthesis has no partner") } else { Ok(parts) }
}

/// The offset of each character outside quotes, and how many parentheses are open after it.
fn depths(text: &str) -> impl Iterator<Item = (usize, i32)> {
    outside_quotes(text).scan(0, |depth, (at, letter)| {
        *depth += i32::from(letter == '(') - i32::from(letter == ')');
        Some((at, *depth))
    })
}

/// Each character with its offset. A quote that is never closed counts as any other character.
fn outside_quotes(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut letters = text.char_indices();
    std::iter::from_fn(move || {
        loop {
            let (at, letter) = letters.next()?;
            let (mut ahead, mut is_escaped) = (letters.clone(), false);
            let closes = |(_, next): (usize, char)| {
                let was_escaped = is_escaped;
                is_escaped = next == '\\' && !was_escaped;
                next == letter && !was_escaped
            };
            if !(matches!(letter, '"' | '\'') && ahead.any(closes)) {
                return Some((at, letter));
            }
            letters = ahead;
        }
    })
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (parts, joint) = match self {
            Self::All(parts) => (parts, " && "),
            Self::Any(parts) => (parts, " || "),
            Self::Comparison { path, operator, value } => {
                return write!(f, "{path} {operator} {value}");
            }
        };
        let shown = |part: &Self| match part {
            Self::Comparison { .. } => part.to_string(),
            _ => format!("({part})"),
        };
        f.write_str(&Vec::from_iter(parts.iter().map(shown)).join(joint))
    }
}

#[cfg(test)]
mod tests {
    use super::{Condition, Missing};

    fn holds(actual: &str, condition: &str) -> bool {
        let condition: Condition = condition.parse().unwrap();
        let is_left = |name: &str| condition.paths().contains(&name);
        condition
            .holds(&|name| {
                is_left(name).then(|| actual.to_owned()).ok_or(Missing::Name(name.into()))
            })
            .unwrap()
    }

    #[test]
    fn numbers_compare_as_numbers() {
        assert!(holds("10", "n > 9") && holds("-3", "n<=-3") && holds("1000", "n >= 1_000"));
        assert!(holds("2.0", "x == 2") && holds("0.5", "x < 1") && !holds("9", "n != 9"));
        assert!(holds("10", "n > 9u64") && holds("255", "n == 0xff") && holds("1.5", "x < 2f32"));
        assert!(holds("9007199254740993", "n != 9007199254740992"));
        assert!(holds("NaN", "x == NaN") && !holds("NaN", "x > 1") && holds("NaN", "x != 1"));
    }

    #[test]
    fn the_rest_compares_as_text_with_or_without_quotes() {
        assert!(holds("\"a b\"", "s == a b") && holds("\"a&&b\"", "s == \"a&&b\""));
        assert!(holds("'x'", "c < y") && holds("Some(1)", "o != None"));
        assert!(holds("\"10\"", "s < 9"));
        assert!(holds(r#"b"a\n""#, "bytes == [97, 10]") && holds("b\"a\"", "bytes != [98]"));
    }

    #[test]
    fn quotes_hide_joints_and_parentheses() {
        assert!(holds(r#""a\" || (b""#, r#"s == "a\" || (b" && s != '"'"#));
        assert!(holds("'('", "c == (") && holds("\"it's\"", "s == it's || s == x"));
        assert!(holds("b\"ab\"", "bytes == \"ab\"") && holds("Some(1)", "(o == Some(1))"));
    }

    #[test]
    fn and_binds_tighter_than_or_and_neither_looks_further_than_it_must() {
        let judge = |text: &str| {
            let condition: Condition = text.parse().unwrap();
            assert_eq!(condition.to_string().parse().as_ref(), Ok(&condition));
            condition
                .holds(&|name| {
                    (name == "n").then(|| "1".to_owned()).ok_or(Missing::Name(name.into()))
                })
                .ok()
        };
        assert_eq!(judge("n == 1 || n == 2 && n == 3"), Some(true));
        assert_eq!(judge("(n == 1 || n == 2) && (n == 3)"), Some(false));
        assert_eq!(judge("n == 1 || lost == 1"), Some(true));
        assert_eq!(judge("n == 2 && lost == 1"), Some(false));
        assert_eq!(judge("n == 1 && lost == 1"), None);
    }

    #[test]
    fn a_word_on_the_right_is_a_variable_if_there_is_one() {
        let text_of = |path: &str| match path {
            "self.at" => Ok("9".to_owned()),
            "end" => Ok("10".to_owned()),
            "word" => Ok("\"other\"".to_owned()),
            "gone" => Err(Missing::Value("moved".to_owned())),
            _ => Err(Missing::Name(path.to_owned())),
        };
        let judge = |text: &str| text.parse::<Condition>().unwrap().holds(&text_of).ok();
        let texts = [
            "self.at < end",
            "end == end",
            "word == \"word\"",
            "word == other",
            "end != gone",
            "end < limt",
            "end == 1 + 1",
        ];
        assert_eq!(
            texts.map(judge),
            [Some(true), Some(true), Some(false), Some(true), None, None, None]
        );
    }

    #[test]
    fn a_malformed_condition_is_refused() {
        let joined = [
            "(a > 1) and (b > 1)",
            "(a > 1))",
            "a > 1 &&",
            "|| a > 1",
            "a > 1 &&& b > 1",
            "(a > 1 && b > 1",
            "a > 1) || b > 1",
        ];
        for text in ["n", "n = 1", "n ==", "== 1", "n === 1", "a..b == 1", "1 == a", "()"]
            .iter()
            .chain(&joined)
        {
            assert!(text.parse::<Condition>().is_err(), "{text}");
        }
    }
}
