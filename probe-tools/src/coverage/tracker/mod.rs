//! The tool that gathers coverage.

mod assertions;

use super::{CoverageReport, Line};
use crate::Filter;
use probe_core::{Counts, Decision, LifeCycle, LineLocation, Probe, Tally, ToolState};
use std::fmt;

/// Measures line, function, branch, condition and MC/DC coverage. It displays as its report's table.
///
/// ```
/// use probe_tools::{CoverageTracker, Tool, probe};
///
/// #[probe]
/// fn parity(n: u32) -> &'static str {
///     if n % 2 == 0 { "even" } else { "odd" }
/// }
///
/// let coverage = CoverageTracker::for_test();
/// parity(1);
/// std::thread::spawn(coverage.scope().wrap(|| parity(2))).join().unwrap();
/// coverage.assert_fully_covered("parity");
/// ```
#[derive(Debug, Default)]
pub struct CoverageTracker {
    life_cycle: LifeCycle<Tally>,
    filter: Filter,
}

probe_core::impl_tool!(CoverageTracker);

impl CoverageTracker {
    /// Reports only the probes that pass `filter`.
    #[must_use]
    pub fn with_filter(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }

    /// The coverage so far of every probe in the process. It is empty before `install`.
    pub fn snapshot(&self) -> CoverageReport {
        let Some(counts) = self.counts() else { return CoverageReport::default() };
        let paths = |decision: Decision| (decision.site(), counts.paths(decision));
        self.report_of(&counts, |_| true)
            .with_decisions(probe_core::decisions().into_iter().map(paths))
    }

    /// The same as [`snapshot`](Self::snapshot).
    pub fn report(&self) -> CoverageReport {
        self.snapshot()
    }

    /// The count of a line: `Some(0)` if it never ran, and `None` if nothing that is counted
    /// starts on it or its file is not known. [`CoverageReport::file`] tells those two apart.
    #[track_caller]
    pub fn line_count(&self, location: impl Into<LineLocation>) -> Option<u64> {
        let location = location.into();
        // Every file stays in the report, so that its name resolves as it does in the whole one.
        let mut last_file = "";
        let is_needed = |probe: Probe| {
            let file = probe.section().file();
            let is_first = std::mem::replace(&mut last_file, file) != file;
            is_first || Line::number_of(probe.site()) == Some(location.line())
        };
        self.report_of(&self.counts()?, is_needed).line_count(location)
    }

    fn counts(&self) -> Option<Counts> {
        self.life_cycle
            .with(|tally, state| (state != ToolState::Uninstalled).then(|| tally.counts()))
    }

    fn report_of(&self, counts: &Counts, mut select: impl FnMut(Probe) -> bool) -> CoverageReport {
        let selected = counts.iter().filter(|&(probe, _)| {
            probe.is_measured() && self.filter.matches(probe) && select(probe)
        });
        let unmeasured = probe_core::unmeasured()
            .into_iter()
            .filter(|code| self.filter.matches_unmeasured(code));
        CoverageReport::from_sites(selected.map(|(probe, count)| (probe.site(), count)), unmeasured)
    }
}

impl fmt::Display for CoverageTracker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.snapshot().fmt(f)
    }
}
