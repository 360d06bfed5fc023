//! The site table of one function: what the attribute found, and which counter each site has.
//!
//! probe-syntax builds it, compiled code holds it as text, and probe-core and `cargo probe` read
//! it. This API changes without notice.

mod codec;

pub use codec::is_spliced;

use crate::{
    DecisionSite, EvaluationPath, MutantKind, NodeKind, Outcome, Presence, Site, SourceSection,
    Unmeasured, UnmeasuredReason,
};
use alloc::vec::Vec;

/// `S` is the type of its texts, which are borrowed in a table that was decoded.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table<S> {
    /// Whether `cargo probe` inserted the probes. The program's own tools are not told of those,
    /// because the plain program does not have them.
    pub is_spliced: bool,
    /// Whether the function may be suspended inside a macro call.
    pub hides_suspensions: bool,
    /// Whether it is a `const fn`.
    pub is_const: bool,
    /// Whether the function runs without its probes while no tool is enabled.
    pub is_dormant: bool,
    /// Whether a rule of a macro made the code. What the call passed may be from any file.
    pub is_expansion: bool,
    pub labels: Vec<S>,
    pub files: Vec<S>,
    pub entries: Vec<Entry<S>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry<S> {
    /// The index of the `cfg` under which it is compiled, among those of its unit.
    pub cfg: Option<u32>,
    pub place: Place,
    pub subject: Subject<S>,
}

/// A section of the file with this index in the table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    pub file: usize,
    pub start: (u32, u32),
    pub end: (u32, u32),
}

/// Sites that always run together share a slot.
#[derive(Clone, Debug, PartialEq)]
pub enum Subject<S> {
    Node {
        slot: u32,
        kind: NodeKind,
    },
    /// Only an arm and an or-pattern's alternative have a pattern, which is in the same file.
    Outcome {
        slot: u32,
        outcome: Outcome,
        pattern: Option<Place>,
    },
    Event {
        slot: u32,
        name: S,
    },
    Decision {
        conditions: Vec<Place>,
        paths: Vec<(u32, EvaluationPath)>,
    },
    Unmeasured(UnmeasuredReason),
    Mutant(Mutant<S, Place>),
}

/// A change to the section of its entry.
#[derive(Clone, Debug, PartialEq)]
pub struct Mutant<S, P> {
    /// Counts how often the change would have acted.
    pub slot: u32,
    /// What picks it at run time.
    pub key: u64,
    pub kind: MutantKind,
    pub presence: Presence,
    /// The new operator or value, on one line.
    pub text: S,
    /// What needs parentheses after the change. For an arm, its pattern. For a body, itself, if
    /// the value has another type.
    pub parts: Vec<P>,
    /// An operand that the compiler must not see through, or it could refuse what follows from the change.
    pub constant: Option<P>,
}

impl<S, P> Mutant<S, P> {
    pub fn map<T, Q>(
        self,
        text: impl FnOnce(S) -> T,
        mut part: impl FnMut(P) -> Q,
    ) -> Mutant<T, Q> {
        let Self { slot, key, kind, presence, .. } = self;
        let parts = self.parts.into_iter().map(&mut part).collect();
        Mutant {
            slot,
            key,
            kind,
            presence,
            text: text(self.text),
            parts,
            constant: self.constant.map(part),
        }
    }
}

/// A mutant in the files of one build.
#[derive(Clone, Debug)]
pub struct MutantSite {
    pub section: SourceSection,
    pub function: &'static str,
    pub is_const: bool,
    pub change: Mutant<&'static str, SourceSection>,
}

/// What a table describes in one build, each with its slots.
#[derive(Debug, Default)]
pub struct Sites {
    pub sites: Vec<(Site, u32)>,
    pub decisions: Vec<(DecisionSite, Vec<u32>)>,
    pub unmeasured: Vec<Unmeasured>,
    pub mutants: Vec<MutantSite>,
}

impl<S> Table<S> {
    /// The same table with other texts. `files` converts its paths, and `other` the rest.
    pub fn map<T>(self, files: impl FnMut(S) -> T, mut other: impl FnMut(S) -> T) -> Table<T> {
        let labels = self.labels.into_iter().map(&mut other).collect();
        let entry = |Entry { cfg, place, subject }| {
            let subject = match subject {
                Subject::Node { slot, kind } => Subject::Node { slot, kind },
                Subject::Outcome { slot, outcome, pattern } => {
                    Subject::Outcome { slot, outcome, pattern }
                }
                Subject::Event { slot, name } => Subject::Event { slot, name: other(name) },
                Subject::Decision { conditions, paths } => Subject::Decision { conditions, paths },
                Subject::Unmeasured(reason) => Subject::Unmeasured(reason),
                Subject::Mutant(mutant) => Subject::Mutant(mutant.map(&mut other, |part| part)),
            };
            Entry { cfg, place, subject }
        };
        Table {
            is_spliced: self.is_spliced,
            hides_suspensions: self.hides_suspensions,
            is_const: self.is_const,
            is_dormant: self.is_dormant,
            is_expansion: self.is_expansion,
            labels,
            files: self.files.into_iter().map(files).collect(),
            entries: self.entries.into_iter().map(entry).collect(),
        }
    }
}

impl Table<&'static str> {
    /// Leaves out what is under a `cfg` that does not hold. `None` if `holds` does not know one.
    pub fn sites(
        &self,
        function: &'static str,
        holds: impl Fn(u32) -> Option<bool>,
    ) -> Option<Sites> {
        let section =
            |place: &Place| SourceSection::new(self.files[place.file], place.start, place.end);
        let mut found = Sites::default();
        for Entry { cfg, place, subject } in &self.entries {
            if !cfg.map_or(Some(true), &holds)? {
                continue;
            }
            let (mut site, slot) = match subject {
                Subject::Node { slot, kind } => (Site::new(*kind, function), slot),
                Subject::Outcome { slot, outcome, pattern } => {
                    let site = Site::for_outcome(*outcome, function);
                    (pattern.iter().map(section).fold(site, Site::with_pattern), slot)
                }
                Subject::Event { slot, name } => {
                    (Site { event_name: Some(name), ..Site::new(NodeKind::Event, function) }, slot)
                }
                Subject::Decision { conditions, paths } => {
                    let (slots, paths) = paths.iter().copied().unzip();
                    let conditions = conditions.iter().map(section).collect();
                    let site =
                        DecisionSite { section: section(place), function, conditions, paths };
                    found.decisions.push((site, slots));
                    continue;
                }
                Subject::Unmeasured(reason) => {
                    found.unmeasured.push(Unmeasured::new(section(place), function, *reason));
                    continue;
                }
                Subject::Mutant(mutant) => {
                    let change = mutant.clone().map(|text| text, |part| section(&part));
                    let (section, is_const) = (section(place), self.is_const);
                    found.mutants.push(MutantSite { section, function, is_const, change });
                    continue;
                }
            };
            site.labels.clone_from(&self.labels);
            site.hides_suspensions = self.hides_suspensions && site.kind == NodeKind::Function;
            site.is_const = self.is_const && site.kind == NodeKind::Function;
            site.is_dormant = self.is_dormant;
            found.sites.push((site.with_section(section(place)), *slot));
        }
        Some(found)
    }
}

impl Sites {
    /// Every counter that they refer to.
    pub fn slots(&self) -> impl Iterator<Item = u32> {
        let of_paths = self.decisions.iter().flat_map(|(_, slots)| slots);
        let of_mutants = self.mutants.iter().map(|mutant| &mutant.change.slot);
        self.sites.iter().map(|(_, slot)| slot).chain(of_paths).chain(of_mutants).copied()
    }
}
