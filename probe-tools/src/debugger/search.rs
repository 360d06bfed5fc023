//! Finds the probes that a place means.

use super::place::{Place, PlaceError, Spot};
use crate::{FileError, Filter, files, names};
use probe_core::{LineLocation, NodeKind, Probe, SyntaxTag};
use std::collections::BTreeSet;

const NEAR_MATCHES: usize = 3;
/// The least likeness, from 0 to 1, of a name that is worth suggesting.
const NEAR_ENOUGH: f64 = 0.5;

/// The probes of the function that `probe` is in, in the order of the source. The function's own
/// comes first.
pub fn function_probes(probe: Probe) -> Vec<Probe> {
    let mut probes = probe_core::probes();
    probes.retain(|other| other.function() == probe.function());
    probes.sort_by_key(|&probe| (probe.section().file(), rank(probe), probe));
    probes
}

/// Orders probes by their start, and the outcomes of a branch after the statement that has it.
fn rank(probe: Probe) -> ((u32, u32), bool, bool) {
    let is_part = matches!(probe.kind(), NodeKind::Outcome | NodeKind::Event);
    (probe.section().start(), is_part, probe.is_tagged(SyntaxTag::Condition))
}

/// The probes that a debugger can see.
pub(super) struct Search(Vec<Probe>);

impl Search {
    pub(super) fn new(filter: &Filter) -> Self {
        Self(probe_core::probes().into_iter().filter(|&probe| filter.matches(probe)).collect())
    }

    /// At least one probe. There are several for a branch, or for code that is compiled twice.
    pub(super) fn place(&self, place: &Place) -> Result<Vec<Probe>, PlaceError> {
        let (probes, near) = match &place.0 {
            Spot::Probe(probe) => {
                (Vec::from_iter(self.0.contains(probe).then_some(*probe)), vec![])
            }
            Spot::Line(line) => {
                let in_file = self.in_file(line)?;
                (on_or_after(&in_file, line.line()), nearest(&in_file, line.line(), 0))
            }
            Spot::Column(line, column) => {
                let (in_file, start) = (self.in_file(line)?, (line.line(), *column));
                let there = in_file.iter().filter(|probe| probe.section().start() == start);
                (first_of(there.copied()), nearest(&in_file, line.line(), *column))
            }
            Spot::Function(name) => {
                let own = self.of_function(name)?;
                let entries = own.iter().copied().filter(|it| it.kind() == NodeKind::Function);
                let entries: Vec<Probe> = entries.collect();
                (if entries.is_empty() { first_of(own.into_iter()) } else { entries }, vec![])
            }
            Spot::Nth(name, n) => {
                let all = function_probes(self.of_function(name)?[0]);
                let nth =
                    n.checked_sub(1).and_then(|n| all.get(n)).filter(|it| self.0.contains(it));
                (Vec::from_iter(nth.copied()), vec![format!("{name}#1 to #{}", all.len())])
            }
        };
        if probes.is_empty() {
            return Err(PlaceError::Unknown { place: place.to_string(), near });
        }
        Ok(probes)
    }

    /// Like `place`, but a line stands for all that starts on it.
    pub(super) fn all_at(&self, place: &Place) -> Result<Vec<Probe>, PlaceError> {
        let Spot::Line(line) = &place.0 else { return self.place(place) };
        Ok(self
            .in_file(line)?
            .into_iter()
            .filter(|it| it.section().line() == line.line())
            .collect())
    }

    /// The probes of the event `category:name`, which may be given without its category.
    pub(super) fn event(&self, name: &str) -> Result<Vec<Probe>, PlaceError> {
        let known = self.0.iter().filter_map(|probe| probe.site().event_name()).collect();
        let found = the_one(name, known, |known| known.ends_with(&format!(":{name}")))?;
        Ok(self.0.iter().copied().filter(|it| it.site().event_name() == Some(found)).collect())
    }

    fn of_function(&self, name: &str) -> Result<Vec<Probe>, PlaceError> {
        let fits = |known: &str| names::is_short_for(name, known);
        let found = the_one(name, self.0.iter().map(|probe| probe.function()).collect(), fits)?;
        Ok(self.0.iter().copied().filter(|probe| probe.function() == found).collect())
    }

    fn in_file(&self, line: &LineLocation) -> Result<Vec<Probe>, PlaceError> {
        let located = || self.0.iter().copied().filter(|probe| !probe.section().is_none());
        let known: BTreeSet<&str> = located().map(|probe| probe.section().file()).collect();
        match files::resolve(line.file(), known.iter().copied()) {
            Ok(file) => Ok(located().filter(|probe| probe.section().file() == file).collect()),
            Err(FileError::Ambiguous { name, candidates }) => {
                Err(PlaceError::Ambiguous { place: name, candidates })
            }
            Err(FileError::Unknown { name }) => {
                Err(PlaceError::Unknown { place: line.to_string(), near: alike(&name, known) })
            }
        }
    }
}

/// The probes that start first on `line`, or else further down in the function round it.
fn on_or_after(in_file: &[Probe], line: u32) -> Vec<Probe> {
    let functions = in_file.iter().filter(|probe| probe.kind() == NodeKind::Function);
    let around = functions
        .filter(|function| {
            (function.section().line()..=function.section().end_line()).contains(&line)
        })
        .max_by_key(|function| function.section().start());
    let follows = |probe: &Probe| {
        probe.section().line() > line
            && around.is_some_and(|function| {
                function.function() == probe.function()
                    && function.section().contains(&probe.section())
            })
    };
    first_of(in_file.iter().copied().filter(|it| it.section().line() == line || follows(it)))
}

fn first_of(probes: impl Iterator<Item = Probe> + Clone) -> Vec<Probe> {
    let key = |probe: Probe| (rank(probe), probe.section());
    let first = probes.clone().map(key).min();
    probes.filter(|&probe| Some(key(probe)) == first).collect()
}

fn nearest(in_file: &[Probe], line: u32, column: u32) -> Vec<String> {
    let starts = in_file.iter().map(|probe| {
        let section = probe.section();
        (section.line().abs_diff(line), section.column().abs_diff(column), section.to_string())
    });
    let starts: BTreeSet<_> = starts.collect();
    starts.into_iter().take(NEAR_MATCHES).map(|(.., text)| text).collect()
}

/// `name` itself if it is known, or else the only known name that `fits`.
fn the_one(
    name: &str,
    known: BTreeSet<&'static str>,
    fits: impl Fn(&str) -> bool,
) -> Result<&'static str, PlaceError> {
    let fitting: Vec<&str> = known.iter().copied().filter(|known| fits(known)).collect();
    let place = name.to_owned();
    match (known.get(name), &fitting[..]) {
        (Some(found), _) | (None, [found]) => Ok(found),
        (None, []) => Err(PlaceError::Unknown { place, near: alike(name, known) }),
        (None, _) => {
            let candidates = fitting.into_iter().map(str::to_owned).collect();
            Err(PlaceError::Ambiguous { place, candidates })
        }
    }
}

/// The known names whose last part is most like that of `name`.
fn alike(name: &str, known: BTreeSet<&str>) -> Vec<String> {
    fn last_part(name: &str) -> &str {
        name.trim_end_matches(".rs").rsplit([':', '/', '\\']).next().unwrap_or(name)
    }
    let likeness =
        |known| strsim::normalized_damerau_levenshtein(last_part(name), last_part(known));
    let mut near: Vec<(f64, &str)> = known.into_iter().map(|it| (likeness(it), it)).collect();
    near.retain(|&(likeness, _)| likeness >= NEAR_ENOUGH);
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    near.into_iter().take(NEAR_MATCHES).map(|(_, name)| name.to_owned()).collect()
}
