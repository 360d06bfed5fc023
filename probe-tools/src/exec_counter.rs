//! Counts executions by kind of syntax.

use crate::Filter;
use probe_core::{LifeCycle, NodeKind, Probe, SyntaxTag, Tally, ToolState};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

/// Counts executions by [`NodeKind`], and finds the probes that ran most often.
///
/// ```
/// use probe_tools::{NodeExecCounter, NodeKind, probe};
///
/// #[probe]
/// fn sum_below(limit: u32) -> u32 {
///     let mut sum = 0;
///     for n in 0..limit {
///         sum += n;
///     }
///     sum
/// }
///
/// let counter = NodeExecCounter::for_test();
/// sum_below(10);
/// assert_eq!(counter.count(NodeKind::Assign), 10);
/// assert_eq!(counter.hottest(1)[0].1, 10);
/// println!("{counter}");
/// ```
///
/// A probe that is not [measured](Probe::is_measured) is in no count. The snapshot lists it.
#[derive(Debug, Default)]
pub struct NodeExecCounter {
    life_cycle: LifeCycle<Tally>,
    tag: Option<SyntaxTag>,
    filter: Filter,
}

probe_core::impl_tool!(NodeExecCounter);

impl NodeExecCounter {
    /// Like [`new`](Self::new), but counts only the probes that have `tag`.
    pub fn with_tag(tag: SyntaxTag) -> Self {
        Self { tag: Some(tag), ..Self::default() }
    }

    /// Counts only the probes that pass `filter`.
    #[must_use]
    pub fn with_filter(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }

    /// See [`ExecCounts::count`].
    pub fn count(&self, kind: NodeKind) -> u64 {
        self.snapshot().count(kind)
    }

    /// See [`ExecCounts::hottest`].
    pub fn hottest(&self, n: usize) -> Vec<(Probe, u64)> {
        self.snapshot().hottest(n).to_vec()
    }

    /// The counts so far. They are empty before `install`.
    pub fn snapshot(&self) -> ExecCounts {
        let counts = self
            .life_cycle
            .with(|tally, state| (state != ToolState::Uninstalled).then(|| tally.counts()));
        let is_chosen = |probe: Probe| {
            self.tag.is_none_or(|tag| probe.is_tagged(tag)) && self.filter.matches(probe)
        };
        let counted = counts.iter().flat_map(|counts| counts.iter());
        ExecCounts::new(counted.filter(|&(probe, _)| is_chosen(probe)))
    }
}

impl fmt::Display for NodeExecCounter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.snapshot().fmt(f)
    }
}

/// What a [`NodeExecCounter`] had counted at one moment. It displays as a table:
///
/// ```text
/// Kind      Executions
/// Assign            10
/// Function           1
/// TOTAL             11
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ExecCounts {
    by_kind: Vec<(NodeKind, u64)>,
    by_probe: Vec<(Probe, u64)>,
    unmeasured: Vec<Probe>,
    has_dormant: bool,
}

impl ExecCounts {
    fn new(counted: impl Iterator<Item = (Probe, u64)>) -> Self {
        let mut counts = Self::default();
        let mut sums: BTreeMap<NodeKind, u64> = BTreeMap::new();
        for (probe, count) in counted {
            counts.has_dormant |= probe.site().is_dormant();
            if !probe.is_measured() {
                counts.unmeasured.push(probe);
            } else if count > 0 {
                *sums.entry(probe.kind()).or_default() += count;
                counts.by_probe.push((probe, count));
            }
        }
        counts.by_kind.extend(sums);
        counts.by_kind.sort_unstable_by_key(|&(kind, count)| (Reverse(count), kind));
        counts.by_probe.sort_unstable_by_key(|&(p, count)| (Reverse(count), p.section(), p));
        counts
    }

    /// The kinds that ran and how often, most frequent first.
    pub fn by_kind(&self) -> &[(NodeKind, u64)] {
        &self.by_kind
    }

    /// How often probes of `kind` ran.
    pub fn count(&self, kind: NodeKind) -> u64 {
        self.by_kind.iter().find(|(own, _)| *own == kind).map_or(0, |&(_, count)| count)
    }

    /// The sum over all kinds.
    pub fn total(&self) -> u64 {
        self.by_kind.iter().map(|(_, count)| count).sum()
    }

    /// At most `n` probes that ran and how often, most frequent first and then in source order.
    pub fn hottest(&self, n: usize) -> &[(Probe, u64)] {
        self.by_probe.get(..n).unwrap_or(&self.by_probe)
    }

    /// The probes that are in no count, because some of their executions were lost.
    pub fn unmeasured(&self) -> &[Probe] {
        &self.unmeasured
    }
}

impl fmt::Display for ExecCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows = vec![("Kind".to_owned(), "Executions".to_owned())];
        rows.extend(self.by_kind.iter().map(|(kind, count)| (kind.to_string(), count.to_string())));
        rows.push(("TOTAL".to_owned(), self.total().to_string()));

        let kind_width = rows.iter().map(|(kind, _)| kind.len()).max().unwrap_or(0);
        let count_width = rows.iter().map(|(_, count)| count.len()).max().unwrap_or(0);
        for (kind, count) in rows {
            writeln!(f, "{kind:kind_width$}  {count:>count_width$}")?;
        }
        self.unmeasured.iter().try_for_each(|probe| writeln!(f, "not measured: {probe}"))?;
        crate::dormant::note(self.has_dormant, f)
    }
}
