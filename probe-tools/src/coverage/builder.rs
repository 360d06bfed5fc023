//! Makes a report from counted sites.

use super::{
    Branch, BranchOutcome, Condition, CoverageReport, FileCoverage, Function, Line, Statement,
};
use probe_core::{NodeKind, Outcome, Site, SourceSection, Unmeasured};
use std::collections::{BTreeMap, BTreeSet};

impl CoverageReport {
    /// The report of `sites` and their counts.
    ///
    /// Sites at one place add up, whether they come from several expansions of a macro or from
    /// several programs. Sites without a section are passed over.
    #[doc(hidden)] // For `cargo probe`; it changes without notice.
    pub fn from_sites<'a>(
        sites: impl IntoIterator<Item = (&'a Site, u64)>,
        unmeasured: impl IntoIterator<Item = Unmeasured>,
    ) -> Self {
        let mut files: BTreeMap<&'static str, Sums> = BTreeMap::new();
        for (site, count) in sites.into_iter().filter(|(site, _)| !site.section().is_none()) {
            files.entry(site.section().file()).or_default().add(site, count);
        }
        for code in unmeasured.into_iter().filter(|code| !code.section.is_none()) {
            files.entry(code.section.file()).or_default().unmeasured.insert(code);
        }
        Self { files: files.into_iter().map(|(path, sums)| sums.into_file(path)).collect() }
    }
}

/// A section's start and end. They sort faster than the section, which has the path too.
type Extent = [(u32, u32); 2];

#[derive(Default)]
struct Sums {
    functions: BTreeMap<(Extent, &'static str), u64>,
    statements: BTreeMap<(Extent, NodeKind), u64>,
    branches: BTreeMap<Extent, BTreeMap<(Outcome, Option<SourceSection>), u64>>,
    conditions: BTreeMap<Extent, [u64; 2]>,
    unmeasured: BTreeSet<Unmeasured>,
}

impl Sums {
    fn add(&mut self, site: &Site, count: u64) {
        let extent = [site.section().start(), site.section().end()];
        let sum = match (site.kind(), site.outcome()) {
            (_, Some(Outcome::True)) => &mut self.conditions.entry(extent).or_default()[0],
            (_, Some(Outcome::False)) => &mut self.conditions.entry(extent).or_default()[1],
            (_, Some(outcome)) => self
                .branches
                .entry(extent)
                .or_default()
                .entry((outcome, site.pattern()))
                .or_default(),
            // The macro call is a statement already.
            (NodeKind::Event, _) => return,
            (NodeKind::Function, _) => self.functions.entry((extent, site.function())).or_default(),
            (kind, _) => self.statements.entry((extent, kind)).or_default(),
        };
        *sum = sum.saturating_add(count);
    }

    fn into_file(self, path: &'static str) -> FileCoverage {
        let section = |[start, end]: Extent| SourceSection::new(path, start, end);
        let function = |((at, name), count)| Function { name, section: section(at), count };
        let statement = |((at, kind), count)| Statement { kind, section: section(at), count };
        let outcome = |((outcome, pattern), count)| BranchOutcome { outcome, pattern, count };
        let branch = |(at, outcomes): (_, BTreeMap<_, _>)| Branch {
            section: section(at),
            outcomes: outcomes.into_iter().map(outcome).collect(),
        };
        let condition = |(at, [when_true, when_false]): (_, [u64; 2])| Condition {
            section: section(at),
            when_true,
            when_false,
        };
        FileCoverage {
            path,
            lines: Vec::new(),
            functions: self.functions.into_iter().map(function).collect(),
            statements: self.statements.into_iter().map(statement).collect(),
            branches: self.branches.into_iter().map(branch).collect(),
            conditions: self.conditions.into_iter().map(condition).collect(),
            decisions: Vec::new(),
            unmeasured: self.unmeasured.into_iter().collect(),
        }
        .with_lines()
    }
}

impl FileCoverage {
    /// Works out the lines from the other lists.
    pub(super) fn with_lines(mut self) -> Self {
        // At one column a function comes before a statement, and that before a branch point.
        let functions = self.functions.iter().map(|item| (item.section, 0, item.count));
        let statements = self.statements.iter().map(|item| (item.section, 1, item.count));
        let branches = self.branches.iter().map(|item| (item.section, 2, item.count()));
        let mut starts: BTreeMap<_, u64> = BTreeMap::new();
        for (section, rank, count) in functions.chain(statements).chain(branches) {
            *starts.entry((section.start(), rank)).or_default() += count;
        }

        let mut lines: Vec<Line> = Vec::new();
        for (((number, _), _), count) in starts {
            match lines.last_mut() {
                Some(line) if line.number == number => {
                    line.is_partial |= line.count > 0 && count == 0
                }
                _ => lines.push(Line { number, count, is_partial: false }),
            }
        }

        let has_miss = |branch: &&Branch| branch.outcomes.iter().any(|outcome| outcome.count == 0);
        let branches = self.branches.iter().filter(has_miss).map(|branch| branch.section);
        let conditions = self.conditions.iter().filter(|c| c.when_true == 0 || c.when_false == 0);
        for section in branches.chain(conditions.map(|condition| condition.section)) {
            if let Ok(at) = lines.binary_search_by_key(&section.line(), |line| line.number) {
                lines[at].is_partial = lines[at].count > 0;
            }
        }
        self.lines = lines;
        self
    }
}
