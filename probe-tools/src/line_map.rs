//! Finds the probes of a source line.

use crate::Filter;
use crate::files::{self, FileError};
use dashmap::DashMap;
use probe_core::{Binding, Hooks, LifeCycle, LineLocation, NodeKind, Probe, ProbeListener, Scope};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

/// Maps each source line to the probes that start on it, whether or not they have run.
///
/// ```
/// use probe_tools::{LineToProbesMap, NodeKind, Tool, probe};
///
/// const SIGNATURE: u32 = line!() + 2;
/// #[probe]
/// fn double(n: u32) -> u32 {
///     let twice = n * 2;
///     twice
/// }
///
/// let map = LineToProbesMap::new();
/// map.install()?;
/// assert_eq!(map.find_first_probe(SIGNATURE + 1).unwrap().kind(), NodeKind::Let);
/// # Ok::<(), probe_tools::ToolError>(())
/// ```
///
/// A disabled map misses new probes, and `reset` empties it; either way the next `enable` makes it
/// complete again. Probes belong to no thread, so the map's scope makes no difference.
#[derive(Debug, Default)]
pub struct LineToProbesMap {
    life_cycle: LifeCycle<Indexer>,
}

probe_core::impl_tool!(LineToProbesMap);

impl LineToProbesMap {
    /// Maps only the probes that pass `filter`.
    #[must_use]
    pub fn with_filter(self, filter: Filter) -> Self {
        self.life_cycle.configure(|indexer| {
            indexer.index.retain(&filter);
            indexer.filter = filter;
        });
        self
    }

    /// The first of [`find_probes`](Self::find_probes).
    #[track_caller]
    pub fn find_first_probe(&self, location: impl Into<LineLocation>) -> Option<Probe> {
        self.find_probes(location).first().copied()
    }

    /// The probes that start on a line, leftmost first. At one column a function comes before a
    /// statement, and that before an outcome.
    ///
    /// It is also empty if the file's name is unknown or ambiguous, which
    /// [`resolve_file`](Self::resolve_file) reports.
    #[track_caller]
    pub fn find_probes(&self, location: impl Into<LineLocation>) -> Vec<Probe> {
        let location = location.into();
        let found = self.read(|index| {
            let lines = index.0.get(index.resolve(location.file()).ok()?)?;
            lines.get(&location.line()).cloned()
        });
        found.unwrap_or_default()
    }

    /// The path of the file that `name` picks out: the path or a unique suffix, with either slash.
    ///
    /// # Errors
    ///
    /// If no file has that name, or several do.
    pub fn resolve_file(&self, name: &str) -> Result<&'static str, FileError> {
        self.read(|index| index.resolve(name))
    }

    /// A copy of the whole map.
    pub fn snapshot(&self) -> LineMapSnapshot {
        let files = self
            .read(|index| index.0.iter().map(|file| (*file.key(), file.value().clone())).collect());
        LineMapSnapshot { files }
    }

    fn read<T>(&self, read: impl FnOnce(&Index) -> T) -> T {
        self.life_cycle.with(|indexer, _| read(&indexer.index))
    }
}

impl fmt::Display for LineToProbesMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.snapshot().fmt(f)
    }
}

/// What a [`LineToProbesMap`] held at one moment. It displays each probe after its column:
///
/// ```text
/// src/lib.rs
///    9 | 1 Function
///   10 | 5 If, 5 Then, 5 Else
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LineMapSnapshot {
    files: BTreeMap<&'static str, Lines>,
}

impl LineMapSnapshot {
    /// Whether no line has a probe.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// The paths of the files, sorted.
    pub fn files(&self) -> impl Iterator<Item = &'static str> + '_ {
        self.files.keys().copied()
    }

    /// Each line that has probes, as `(file, line, probes)`, in order of file and line.
    pub fn lines(&self) -> impl Iterator<Item = (&'static str, u32, &[Probe])> {
        self.files.iter().flat_map(|(&file, lines)| {
            lines.iter().map(move |(&line, probes)| (file, line, probes.as_slice()))
        })
    }
}

impl fmt::Display for LineMapSnapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let describe = |probe: &Probe| match probe.site().outcome() {
            Some(outcome) => format!("{} {outcome:?}", probe.section().column()),
            None => format!("{} {}", probe.section().column(), probe.kind()),
        };
        if self.is_empty() {
            return writeln!(f, "no probes");
        }
        for (file, lines) in &self.files {
            writeln!(f, "{file}")?;
            let width = lines.keys().next_back().map_or(0, |last| last.to_string().len());
            for (line, probes) in lines {
                let probes: Vec<String> = probes.iter().map(describe).collect();
                writeln!(f, "  {line:width$} | {}", probes.join(", "))?;
            }
        }
        Ok(())
    }
}

/// The probes of each line of one file, sorted by [`place_in_line`].
type Lines = BTreeMap<u32, Vec<Probe>>;

fn place_in_line(probe: Probe) -> impl Ord {
    let rank = match probe.kind() {
        NodeKind::Function => 0,
        NodeKind::Outcome => 2,
        _ => 1,
    };
    // Of two that start together, the longer holds the other.
    let section = probe.section();
    (section.column(), rank, Reverse(section.end()), probe.site().outcome(), probe.id())
}

/// The lines of each file. Any thread that inserts a probe writes to it.
#[derive(Clone, Debug, Default)]
struct Index(Arc<DashMap<&'static str, Lines>>);

impl Index {
    fn retain(&self, filter: &Filter) {
        self.0.retain(|_, lines| {
            lines.retain(|_, probes| {
                probes.retain(|&probe| filter.matches(probe));
                !probes.is_empty()
            });
            !lines.is_empty()
        });
    }

    fn resolve(&self, name: &str) -> Result<&'static str, FileError> {
        if let Some(file) = self.0.get(name) {
            return Ok(file.key());
        }
        files::resolve(name, self.0.iter().map(|file| *file.key()))
    }
}

impl ProbeListener for Index {
    fn new_probe_inserted(&self, probe: Probe) {
        let section = probe.section();
        if section.is_none() {
            return;
        }
        let mut lines = self.0.entry(section.file()).or_default();
        let probes = lines.entry(section.line()).or_default();
        // Each `enable` replays probes that are here already.
        if let Err(at) = probes.binary_search_by_key(&place_in_line(probe), |&p| place_in_line(p)) {
            probes.insert(at, probe);
        }
    }
}

#[derive(Debug, Default)]
struct Indexer {
    index: Index,
    filter: Filter,
    binding: Option<Binding>,
}

impl Hooks for Indexer {
    fn start(&mut self, _: &Scope) {
        self.refresh();
    }

    fn stop(&mut self) {
        self.binding = None;
    }

    fn clear(&mut self) {
        self.index.0.clear();
    }

    fn refresh(&mut self) {
        let (index, filter) = (self.index.clone(), self.filter.clone());
        self.binding = Some(probe_core::add_probe_listener(move |probe| {
            if filter.matches(probe) {
                index.new_probe_inserted(probe);
            }
        }));
    }
}
