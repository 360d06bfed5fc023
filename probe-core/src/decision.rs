//! Decisions and their evaluation paths, from which MC/DC is worked out.

use crate::counting::UnitRef;
use crate::leaked::Leaked;
use probe_model::DecisionSite;
use std::hash::{Hash, Hasher};
use std::{fmt, ptr};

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
