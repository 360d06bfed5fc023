//! Decisions and their evaluation paths, from which MC/DC is worked out.

use crate::SourceSection;
use crate::leaked::Leaked;
use crate::unit::UnitRef;
use std::hash::{Hash, Hasher};
use std::{fmt, ptr};

/// Two to sixteen conditions joined by `&&`, `||` and `!`, as plain data.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct DecisionSite {
    /// The whole expression.
    pub section: SourceSection,
    /// The qualified name of its function.
    pub function: &'static str,
    /// Its operands, from left to right.
    pub conditions: Vec<SourceSection>,
    /// Every way in which it can be evaluated.
    pub paths: Vec<EvaluationPath>,
}

/// One way through a decision: the value of each condition that is evaluated, and the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EvaluationPath {
    pub(crate) evaluated: u32,
    pub(crate) values: u32,
    pub(crate) result: bool,
}

impl EvaluationPath {
    /// The value of the condition with this index, or `None` if short-circuiting skips it.
    pub fn value(self, condition: usize) -> Option<bool> {
        let bit = 1u32.checked_shl(condition.try_into().ok()?)?;
        (self.evaluated & bit != 0).then_some(self.values & bit != 0)
    }

    /// The value of the whole decision.
    pub fn result(self) -> bool {
        self.result
    }

    /// The condition that these two paths show to decide the result on its own: they differ in it
    /// and in their results, and in no other condition that both evaluate.
    pub fn sole_cause(self, other: Self) -> Option<usize> {
        let differing = (self.values ^ other.values) & self.evaluated & other.evaluated;
        let is_cause = self.result != other.result && differing.is_power_of_two();
        is_cause.then(|| differing.trailing_zeros() as usize)
    }
}

/// A decision in this process, from [`decisions`](crate::decisions).
/// [`Counts::paths`](crate::Counts::paths) tells how often each of its paths was taken.
#[derive(Clone, Copy)]
pub struct Decision(pub(crate) Leaked<DecisionData>);

pub(crate) struct DecisionData {
    pub(crate) site: DecisionSite,
    pub(crate) unit: UnitRef,
    /// The counter of each path.
    pub(crate) slots: Vec<u32>,
}

impl Decision {
    /// What it is and where.
    pub fn site(self) -> &'static DecisionSite {
        &self.0.get().site
    }
}

impl PartialEq for Decision {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.site(), other.site())
    }
}

impl Eq for Decision {}

impl Hash for Decision {
    fn hash<H: Hasher>(&self, state: &mut H) {
        ptr::hash(self.site(), state);
    }
}

impl fmt::Debug for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Decision({} in {})", self.site().section, self.site().function)
    }
}
