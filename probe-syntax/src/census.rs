//! Where a function's mutants are, so that `cargo probe` can tell which of them an error is about.
//!
//! The rewriter prints it among the compiler's messages, as one line.

use std::fmt::{self, Display, Formatter};
use std::ops::Range;

const START: &str = "cargo probe has built mutants in: ";

/// A line and a column, both from 1, in the text that the compiler reads.
pub type Point = (u32, u32);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Census {
    /// As the compiler spells it.
    pub file: String,
    pub function: Range<Point>,
    pub members: Vec<Member>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub key: u64,
    pub hazard: Hazard,
    /// The code that was rewritten to hold it.
    pub site: Range<Point>,
    /// The empty span that the mutant's own tokens have, and no others.
    pub anchor: Point,
}

/// How a mutant can break code other than its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hazard {
    /// Its expression is no longer a constant, borrows its operands, or hides which of them ran.
    Expression,
    /// It may skip an assignment to a variable that has been moved from.
    Assignment,
    /// It may skip the last statement of a block, which may be a call that never returns.
    Ending,
    /// It may keep a variable alive across an `.await`, so that a future is no longer `Send`.
    Move,
    None,
}

const HAZARDS: [Hazard; 5] =
    [Hazard::Expression, Hazard::Assignment, Hazard::Ending, Hazard::Move, Hazard::None];

impl Display for Census {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let points = |f: &mut Formatter<'_>, points: &[Point]| {
            points.iter().try_for_each(|(line, column)| write!(f, "{line} {column} "))
        };
        write!(f, "{START}{} ", self.members.len())?;
        points(f, &[self.function.start, self.function.end])?;
        for Member { key, hazard, site, anchor } in &self.members {
            write!(f, "{key} {} ", *hazard as u8)?;
            points(f, &[site.start, site.end, *anchor])?;
        }
        f.write_str(&self.file)
    }
}

impl Census {
    pub fn from_line(line: &str) -> Option<Self> {
        fn next<T: std::str::FromStr>(rest: &mut &str) -> Option<T> {
            let word;
            (word, *rest) = rest.split_once(' ')?;
            word.parse().ok()
        }
        let point = |rest: &mut &str| Some((next(rest)?, next(rest)?));
        let rest = &mut line.strip_prefix(START)?;
        let (count, function) = (next(rest)?, point(rest)?..point(rest)?);
        let member = |_: usize| {
            let (key, hazard) = (next(rest)?, *HAZARDS.get(next::<usize>(rest)?)?);
            Some(Member { key, hazard, site: point(rest)?..point(rest)?, anchor: point(rest)? })
        };
        let members = (0..count).map(member).collect::<Option<_>>()?;
        Some(Self { file: (*rest).to_owned(), function, members })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_census_is_read_as_it_was_printed() {
        let member =
            |hazard| Member { key: u64::MAX, hazard, site: (2, 3)..(4, 5), anchor: (6, 7) };
        let members = HAZARDS.map(member).into();
        let census = Census { file: "1 my src/a.rs".into(), function: (1, 1)..(9, 2), members };
        assert_eq!(Census::from_line(&census.to_string()), Some(census));
        assert_eq!(Census::from_line("warning: 1 2 3"), None);
    }
}
