//! Line, function, branch and condition coverage.
//!
//! A [`CoverageTracker`] gathers counts. A [`CoverageReport`] is plain data made from them, and
//! every rendering is made from a report, so all of them agree.
//!
//! Only the tracker knows of the runtime. A report can as well be made
//! [from sites](CoverageReport::from_sites) that were counted elsewhere, be
//! [merged](CoverageReport::merge) with another, and, with the feature `serde`, be stored.

mod annotated;
#[cfg(feature = "serde")]
mod deserialize;
mod lcov;
mod lines;
mod mcdc;
mod misses;
mod paths;
mod ratio;
mod report;
mod sources;
mod sums;
mod table;
mod test_plan;
mod tracker;

pub use annotated::Annotated;
pub use lcov::{Lcov, Reader};
pub use lines::Line;
pub use mcdc::{DecisionCoverage, NeededTest};
pub use misses::Miss;
pub use ratio::{Ratio, Totals};
pub use report::{
    Branch, BranchOutcome, Condition, CoverageReport, FileCoverage, Function, Statement,
};
pub use test_plan::PlannedTest;
pub use tracker::CoverageTracker;
