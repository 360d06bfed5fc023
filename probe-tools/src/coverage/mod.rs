//! Line, function, branch and condition coverage.
//!
//! A [`CoverageTracker`] gathers counts. A [`CoverageReport`] is plain data made from them, and
//! every rendering is made from a report, so all of them agree.

mod annotated;
mod assertions;
mod builder;
mod lcov;
mod mcdc;
mod misses;
mod ratio;
mod report;
mod sources;
mod table;
mod tracker;

pub use annotated::Annotated;
pub use lcov::Lcov;
pub use mcdc::{DecisionCoverage, NeededTest};
pub use misses::Miss;
pub use ratio::{Ratio, Totals};
pub use report::{
    Branch, BranchOutcome, Condition, CoverageReport, FileCoverage, Function, Line, Statement,
};
pub use tracker::CoverageTracker;
