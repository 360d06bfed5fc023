//! The one data model from which every format is rendered.

pub mod findings;
pub mod mutants;

use findings::Finding;
use mutants::Mutation;
use probe_core::{SourceSection, Unmeasured};
use probe_tools::CoverageReport;
use probe_tools::coverage::Totals;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;

/// Paths in a report are relative to `root`, with forward slashes.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// The root of the user's workspace, unless [`Self::rename_files`] has chosen another folder.
    pub root: PathBuf,
    pub coverage: CoverageReport,
    /// The text of each file in `coverage`, as it was measured.
    pub sources: BTreeMap<String, String>,
    /// Files that no program linked. They show as not run. Only their source is known, so code
    /// under a `cfg` is left out of them.
    pub unlinked: BTreeSet<String>,
    /// Files that were built without probes or whose counts were lost. They are in no total.
    pub unchanged: Vec<Unchanged>,
    /// The files and functions that a `cfg` left out of every build, in order. They are in no total.
    pub left_out: Vec<Unmeasured>,
    pub tests: Attribution,
    /// The revision given to `--diff`, if the report has only the lines changed since.
    pub changed_since: Option<String>,
    /// With `changed_since`, the lines that the report is narrowed to, by path.
    pub changed_lines: BTreeMap<&'static str, BTreeSet<u32>>,
    /// The totals before `--diff` narrowed the report, if a format needs them.
    pub whole: Option<Totals>,
    pub baseline: Option<Baseline>,
    /// Set by `cargo probe mutants`. Its build has no probes for conditions and MC/DC.
    pub mutation: Option<Mutation>,
}

/// How all the code compares with an earlier run, whatever `--diff` leaves of it.
#[derive(Clone, Debug, Default)]
pub struct Baseline {
    /// Those of the earlier run.
    pub totals: Totals,
    /// What happened in the earlier run and no longer does, on lines that are the same in both.
    pub lost: Vec<Finding>,
}

impl Report {
    /// Whether `--diff` has left this line out, so that it has no count even if it ran.
    pub fn leaves_out(&self, path: &str, number: u32) -> bool {
        self.changed_since.is_some()
            && !self.changed_lines.get(path).is_some_and(|lines| lines.contains(&number))
    }

    /// Gives each file the path that `rename` returns, which is relative to `root`.
    pub fn rename_files(&mut self, root: PathBuf, mut rename: impl FnMut(&str) -> &'static str) {
        use std::mem::take;
        self.root = root;
        self.coverage = take(&mut self.coverage).with_paths(&mut rename);
        self.sources =
            take(&mut self.sources).into_iter().map(|(at, it)| (rename(&at).into(), it)).collect();
        self.unlinked = self.unlinked.iter().map(|path| rename(path).into()).collect();
        self.unchanged.iter_mut().for_each(|file| file.path = rename(&file.path).into());
        for Unmeasured { section: at, .. } in &mut self.left_out {
            *at = SourceSection::new(rename(at.file()), at.start(), at.end());
        }
        self.tests.lines =
            take(&mut self.tests.lines).into_iter().map(|(at, it)| (rename(at), it)).collect();
        self.changed_lines =
            take(&mut self.changed_lines).into_iter().map(|(at, it)| (rename(at), it)).collect();
        for mutant in self.mutation.iter_mut().flat_map(|mutation| &mut mutation.mutants) {
            let at = mutant.section;
            mutant.section = SourceSection::new(rename(at.file()), at.start(), at.end());
        }
        for finding in self.baseline.iter_mut().flat_map(|baseline| &mut baseline.lost) {
            finding.path = rename(finding.path);
        }
    }
}

/// Who ran each line and function.
#[derive(Clone, Debug, Default)]
pub struct Attribution {
    /// Everyone who ran some line, sorted.
    pub runners: Vec<Runner>,
    /// By path and line: indices into `runners`, in order.
    pub lines: BTreeMap<&'static str, BTreeMap<u32, Vec<u32>>>,
    /// The same by the qualified name of a function.
    pub functions: BTreeMap<&'static str, Vec<u32>>,
}

impl Attribution {
    pub fn of_line(&self, path: &str, number: u32) -> &[u32] {
        self.lines.get(path).and_then(|lines| lines.get(&number)).map_or(&[], Vec::as_slice)
    }

    pub fn of_function(&self, name: &str) -> &[u32] {
        self.functions.get(name).map_or(&[], Vec::as_slice)
    }
}

/// Who ran some code. A binary is named as nextest names it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Runner {
    Test {
        binary: String,
        name: String,
    },
    /// Any of the doc tests: their programs do not know their names.
    DocTests,
    /// A thread of this binary that is no known test's, or without one, some other process.
    Unattributed {
        binary: Option<String>,
    },
}

impl fmt::Display for Runner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Test { binary, name } => write!(f, "{binary} {name}"),
            Self::DocTests => f.write_str("doc tests"),
            Self::Unattributed { binary: Some(binary) } => {
                write!(f, "unattributed threads of {binary}")
            }
            Self::Unattributed { binary: None } => f.write_str("unattributed processes"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Unchanged {
    pub path: String,
    pub reason: String,
}

/// How the reason starts for a file that had probes, but whose counts could not be placed.
pub const LOST: &str = "its counts were lost";

impl Unchanged {
    pub fn is_lost(&self) -> bool {
        self.reason.starts_with(LOST)
    }
}
