//! Random boolean expressions, and MC/DC by brute force. It shares nothing with the product.

use std::fmt;

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % limit as u64) as usize
    }
}

/// An input is a number, whose bit `n` is the variable `n`.
pub enum Expression {
    Condition { variable: usize, is_negated: bool },
    Not(Box<Self>),
    And(Box<Self>, Box<Self>),
    Or(Box<Self>, Box<Self>),
}

/// The value of each condition that was evaluated, and the result.
pub type Trace = (Vec<Option<bool>>, bool);

impl Expression {
    /// One condition for each variable in `from..to`.
    pub fn random(random: &mut Random, from: usize, to: usize) -> Self {
        if to - from == 1 {
            return Self::Condition { variable: from, is_negated: random.below(4) == 0 };
        }
        let middle = from + 1 + random.below(to - from - 1);
        let join = if random.below(2) == 0 { Self::And } else { Self::Or };
        let left = Self::random(random, from, middle);
        let joined = join(left.into(), Self::random(random, middle, to).into());
        if random.below(4) == 0 { Self::Not(joined.into()) } else { joined }
    }

    pub fn trace(&self, size: usize, input: usize) -> Trace {
        let mut values = vec![None; size];
        let result = self.evaluate(input, &mut values);
        (values, result)
    }

    fn evaluate(&self, input: usize, values: &mut [Option<bool>]) -> bool {
        match self {
            Self::Condition { variable, is_negated } => {
                *values[*variable].insert((input >> variable & 1 == 1) != *is_negated)
            }
            Self::Not(inner) => !inner.evaluate(input, values),
            Self::And(left, right) => left.evaluate(input, values) && right.evaluate(input, values),
            Self::Or(left, right) => left.evaluate(input, values) || right.evaluate(input, values),
        }
    }
}

/// The textbook's unique cause, over the whole truth table: two rows differ in `condition` alone
/// and in their result, and each is a row that some test cannot be told from.
pub fn is_shown(table: &[Trace], tests: &[Trace], condition: usize) -> bool {
    (0..table.len()).any(|input| {
        let (row, flipped) = (&table[input], &table[input ^ (1 << condition)]);
        row.1 != flipped.1 && tests.contains(row) && tests.contains(flipped)
    })
}

/// Rust, with only the parentheses that it needs.
impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tight = |operand: &Self| match operand {
            Self::Or(..) => format!("({operand})"),
            _ => operand.to_string(),
        };
        match self {
            Self::Condition { variable, is_negated } => {
                write!(f, "{}c[{variable}]", if *is_negated { "!" } else { "" })
            }
            Self::Not(inner) => write!(f, "!({inner})"),
            Self::And(left, right) => write!(f, "{} && {}", tight(left), tight(right)),
            Self::Or(left, right) => write!(f, "{left} || {}", tight(right)),
        }
    }
}
