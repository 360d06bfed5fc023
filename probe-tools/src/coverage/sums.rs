//! Makes a report from counted sites, or from other reports. Counts at one place add up.

use super::{
    Branch, BranchOutcome, Condition, CoverageReport, DecisionCoverage, FileCoverage, Function,
    Line, Statement, lines,
};
use probe_core::{
    DecisionSite, NodeKind, Outcome, Site, SourceSection, Unmeasured, UnmeasuredReason,
};
use std::collections::BTreeMap;

impl CoverageReport {
    /// The report of `sites` and their counts, which need not come from this process.
    ///
    /// Sites at one place add up, whether they come from several expansions of a macro or from
    /// several programs. Sites without a section are passed over.
    ///
    /// ```
    /// use probe_tools::{CoverageReport, NodeKind, Site, SourceSection};
    ///
    /// let section = SourceSection::new("main.guest", (3, 1), (3, 10));
    /// let site = Site::new(NodeKind::Assign, "main").with_section(section);
    /// let report = CoverageReport::from_sites([(&site, 2), (&site, 5)], []);
    /// assert_eq!(report.line_count(("main.guest", 3)), Some(7));
    /// ```
    pub fn from_sites<'a>(
        sites: impl IntoIterator<Item = (&'a Site, u64)>,
        unmeasured: impl IntoIterator<Item = Unmeasured>,
    ) -> Self {
        let mut files: BTreeMap<&'static str, FileCoverage> = BTreeMap::new();
        let mut or_patterns: BTreeMap<SourceSection, BTreeMap<_, u64>> = BTreeMap::new();
        for (site, count) in sites.into_iter().filter(|(site, _)| !site.section().is_none()) {
            if let (Some(Outcome::True), Some(pattern)) = (site.outcome(), site.pattern()) {
                let alternatives = or_patterns.entry(pattern).or_default();
                add(alternatives.entry(site.section()).or_default(), count);
            } else {
                files.entry(site.section().file()).or_default().push(site, count);
            }
        }
        for condition in or_patterns.values().flat_map(as_conditions) {
            files.entry(condition.section.file()).or_default().conditions.push(condition);
        }
        for code in unmeasured.into_iter().filter(|code| !code.section.is_none()) {
            files.entry(code.section.file()).or_default().unmeasured.push(code);
        }
        Self::sum(files.into_iter().map(|(path, file)| FileCoverage { path, ..file }).collect())
    }

    /// Adds MC/DC from decisions and the counts of their paths. Those at one place add up.
    /// A decision is left out unless the report has all its conditions.
    #[must_use]
    pub fn with_decisions<'a>(
        mut self,
        decisions: impl IntoIterator<Item = (&'a DecisionSite, Vec<u64>)>,
    ) -> Self {
        for (site, counts) in decisions {
            let found = self.files.binary_search_by_key(&site.section.file(), |file| file.path);
            let Ok(file) = found.map(|at| &mut self.files[at]) else { continue };
            let is_known = |own| file.conditions.binary_search_by_key(own, |it| it.section).is_ok();
            if site.conditions.iter().all(is_known) {
                let counts = counts.into_iter().chain(std::iter::repeat(0));
                file.decisions.push(DecisionCoverage {
                    section: site.section,
                    conditions: site.conditions.clone(),
                    paths: site.paths.iter().copied().zip(counts).collect(),
                });
            }
        }
        self.files.iter_mut().for_each(|file| add_up_decisions(&mut file.decisions));
        self
    }

    /// Adds the counts of `other`, which must have been measured on the same source. The result is
    /// the report of one run that did the work of both, whatever their order.
    ///
    /// Code whose counts were lost in either report is not measured in the sum.
    pub fn merge(&mut self, other: &Self) {
        let mut files = std::mem::take(&mut self.files);
        files.extend_from_slice(&other.files);
        *self = Self::sum(files);
        self.files.iter_mut().for_each(FileCoverage::drop_partial_counts);
    }

    /// The files and their lists may come in any order, and may repeat.
    pub(super) fn sum(mut files: Vec<FileCoverage>) -> Self {
        add_up(&mut files, |file| file.path, FileCoverage::append);
        files.iter_mut().for_each(FileCoverage::add_up);
        Self { files }
    }
}

impl FileCoverage {
    fn push(&mut self, site: &Site, count: u64) {
        let (section, kind, name) = (site.section(), site.kind(), site.function());
        let condition = |when_true, when_false| Condition {
            section,
            when_true,
            when_false,
            is_alternative: false,
        };
        match site.outcome() {
            _ if Line::number_of(site).is_none() => {}
            Some(Outcome::True) => self.conditions.push(condition(count, 0)),
            Some(Outcome::False) => self.conditions.push(condition(0, count)),
            Some(outcome) => {
                let outcomes = vec![BranchOutcome { outcome, pattern: site.pattern(), count }];
                self.branches.push(Branch { section, outcomes });
            }
            None if kind == NodeKind::Function => {
                let (is_const, is_dormant) = (site.is_const(), site.is_dormant());
                self.functions.push(Function { name, section, count, is_const, is_dormant });
            }
            None => self.statements.push(Statement { kind, section, count }),
        }
    }

    fn append(&mut self, other: &mut Self) {
        self.functions.append(&mut other.functions);
        self.statements.append(&mut other.statements);
        self.branches.append(&mut other.branches);
        self.conditions.append(&mut other.conditions);
        self.decisions.append(&mut other.decisions);
        self.unmeasured.append(&mut other.unmeasured);
    }

    /// Sorts each list, makes one entry of those at one place, and works out the lines.
    fn add_up(&mut self) {
        let Self { functions, statements, branches, conditions, .. } = self;
        let add_calls = |a: &mut Function, b: &mut Function| {
            add(&mut a.count, b.count);
            a.is_const |= b.is_const;
            a.is_dormant |= b.is_dormant;
        };
        add_up(functions, |it| (extent(it.section), it.name), add_calls);
        add_up(statements, |it| (extent(it.section), it.kind), |a, b| add(&mut a.count, b.count));
        add_up(branches, |it| extent(it.section), |a, b| a.outcomes.append(&mut b.outcomes));
        for Branch { outcomes, .. } in branches {
            add_up(outcomes, |it| (it.outcome, it.pattern), |a, b| add(&mut a.count, b.count));
        }
        let add_both = |a: &mut Condition, b: &mut Condition| {
            add(&mut a.when_true, b.when_true);
            add(&mut a.when_false, b.when_false);
        };
        add_up(conditions, |it| extent(it.section), add_both);
        add_up_decisions(&mut self.decisions);
        self.unmeasured.sort_unstable();
        self.unmeasured.dedup();
        self.lines = lines::of(self);
    }

    /// Where one report lost its counts, those of the others would pass for the whole.
    fn drop_partial_counts(&mut self) {
        let lost =
            self.unmeasured.iter().filter(|code| code.reason == UnmeasuredReason::CountsLost);
        for code in lost {
            let is_whole = |section| !code.section.contains(&section);
            self.functions.retain(|it| is_whole(it.section));
            self.statements.retain(|it| is_whole(it.section));
            self.branches.retain(|it| is_whole(it.section));
            self.conditions.retain(|it| is_whole(it.section));
            self.decisions.retain(|it| is_whole(it.section));
        }
        self.lines = lines::of(self);
    }
}

/// The alternatives of one or-pattern, from how often each has matched.
fn as_conditions(matches: &BTreeMap<SourceSection, u64>) -> impl Iterator<Item = Condition> {
    let total = matches.values().fold(0u64, |sum, count| sum.saturating_add(*count));
    matches.iter().map(move |(&section, &when_true)| Condition {
        section,
        when_true,
        when_false: total - when_true,
        is_alternative: true,
    })
}

fn add_up_decisions(decisions: &mut Vec<DecisionCoverage>) {
    // A macro can give one place decisions of different shapes.
    let shape = |it: &DecisionCoverage| {
        (it.section, it.conditions.clone(), Vec::from_iter(it.paths.iter().map(|(path, _)| *path)))
    };
    add_up(decisions, shape, |a, b| {
        a.paths.iter_mut().zip(&b.paths).for_each(|((_, sum), (_, count))| add(sum, *count));
    });
}

/// Sorts `items` by `key`, and lets the first of each key `absorb` the others.
fn add_up<T, K: Ord>(items: &mut Vec<T>, key: impl Fn(&T) -> K, absorb: impl Fn(&mut T, &mut T)) {
    items.sort_by_cached_key(&key);
    items.dedup_by(|later, first| {
        let is_same = key(later) == key(first);
        if is_same {
            absorb(first, later);
        }
        is_same
    });
}

fn add(sum: &mut u64, count: u64) {
    *sum = sum.saturating_add(count);
}

/// A section's start and end. They sort faster than the section, which has the path too.
fn extent(section: SourceSection) -> [(u32, u32); 2] {
    [section.start(), section.end()]
}
