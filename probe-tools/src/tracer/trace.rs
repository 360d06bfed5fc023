//! A snapshot of a tracer's entries.

use super::{Entry, GroupBy, Groups};
use crate::Filter;
use probe_core::EventKind;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::time::Duration;

/// Deeper entries show their depth as a number, so that recursion cannot make the text quadratic.
const MAX_INDENT: usize = 40;

/// Entries in the order of their times. It displays as indented text:
///
/// ```text
///       time       step  thread
///    1.200µs   +1.200µs       1  -> app::parse(text = "1+2")
///    2.900µs   +1.700µs       1    ** cache:miss = "1+2"
///    4.000µs   +1.100µs       1  <- app::parse = Ok(3)
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trace {
    pub(super) entries: Vec<Entry>,
    pub(super) dropped: u64,
}

impl Trace {
    /// The entries, oldest first.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// How many older entries were dropped to stay within the memory limit.
    pub fn dropped(&self) -> u64 {
        self.dropped
    }

    /// Adds the entries of `other`, such as the trace of another process, in the order of their
    /// times. Its threads are numbered after those here, so that each keeps its own nesting. An
    /// entry's `call` tells calls apart only within the trace that it came from.
    pub fn merge(&mut self, other: &Trace) {
        let threads = self.entries.iter().map(|entry| entry.thread).max().unwrap_or(0);
        let renumbered = |entry: &Entry| Entry { thread: threads + entry.thread, ..entry.clone() };
        self.entries.extend(other.entries.iter().map(renumbered));
        self.entries.sort_by_key(|entry| entry.time);
        self.dropped += other.dropped;
    }

    /// The entries that `keep` accepts.
    #[must_use]
    pub fn filtered(&self, mut keep: impl FnMut(&Entry) -> bool) -> Trace {
        Trace {
            entries: self.entries.iter().filter(|entry| keep(entry)).cloned().collect(),
            ..*self
        }
    }

    /// The entries whose probes pass `filter`.
    #[must_use]
    pub fn matching(&self, filter: &Filter) -> Trace {
        let mut passes = BTreeMap::new();
        self.filtered(|entry| {
            *passes.entry(entry.probe.id()).or_insert_with(|| filter.matches(entry.probe))
        })
    }

    /// Each time that the user's own event `category:name` happened or began.
    pub fn occurrences<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Entry> {
        self.entries.iter().filter(move |entry| {
            matches!(entry.kind, EventKind::Occur | EventKind::Begin) && entry.name() == name
        })
    }

    /// Counts the entries by the first of `levels`, each such group by the second, and so on.
    pub fn grouped(&self, levels: &[GroupBy]) -> Groups {
        Groups::new(self.entries.iter(), levels, self.dropped)
    }

    /// Counts calls by function, then arguments, then receiver or else call site.
    pub fn calls(&self) -> Groups {
        let levels = [GroupBy::Name, GroupBy::Arguments, GroupBy::ReceiverOrCallSite];
        Groups::new(self.entries.iter().filter(|entry| entry.is_call()), &levels, self.dropped)
    }

    /// Counts the entries by event, and then by function or event name.
    pub fn by_event(&self) -> Groups {
        self.grouped(&[GroupBy::Event, GroupBy::Name])
    }

    /// Counts the calls that a function got more than once with equal arguments, `self` included:
    /// what may be worth caching. A call with a cut, skipped or unprintable argument is left out,
    /// and so is one without captured arguments, since nothing shows those to be equal.
    pub fn repeated_calls(&self) -> Groups {
        let is_comparable = |entry: &&Entry| {
            entry.is_call()
                && !entry.arguments.is_empty()
                && entry.arguments.iter().all(|value| value.is_whole)
        };
        let levels = [GroupBy::Name, GroupBy::ReceiverAndArguments];
        Groups::new(self.entries.iter().filter(is_comparable), &levels, self.dropped).repeated()
    }

    /// The calls and spans that were open at the first moment of greatest depth, outermost first.
    #[must_use]
    pub fn deepest_nesting(&self) -> Trace {
        let opens = |entry: &Entry| {
            entry.is_call() || matches!(entry.kind, EventKind::Resume | EventKind::Begin)
        };
        let openings = self.entries.iter().enumerate().filter(|(_, entry)| opens(entry));
        let mut chain: Vec<Entry> = Vec::new();
        if let Some((at, deepest)) = openings.rev().max_by_key(|(_, entry)| entry.depth) {
            // Depths are not enough: in a narrowed trace, the true caller may be missing.
            let mut ended = BTreeSet::new();
            for entry in self.entries[..=at].iter().rev().filter(|it| it.thread == deepest.thread) {
                let is_outer = |inner: &Entry| {
                    entry.depth < inner.depth && !entry.probe.site().hides_suspensions()
                };
                if !opens(entry) {
                    ended.insert(entry.call);
                } else if !ended.contains(&entry.call) && chain.last().is_none_or(is_outer) {
                    chain.push(entry.clone());
                }
            }
        }
        chain.reverse();
        Trace { entries: chain, dropped: self.dropped }
    }
}

pub(super) fn note_dropped(dropped: u64, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    match dropped {
        0 => Ok(()),
        count => writeln!(f, "({count} older entries were dropped at the memory limit)"),
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        note_dropped(self.dropped, f)?;
        writeln!(f, "{:>10} {:>10}  thread", "time", "step")?;
        let mut previous = self
            .entries
            .first()
            .filter(|_| self.dropped > 0)
            .map_or(Duration::ZERO, |first| first.time);
        for entry in &self.entries {
            let step = format!("+{:.3?}", entry.time.saturating_sub(previous));
            previous = entry.time;
            let indent = 2 * entry.depth.min(MAX_INDENT);
            write!(f, "{:>10.3?} {step:>10}  {:>6}  {:indent$}", entry.time, entry.thread, "")?;
            if entry.depth > MAX_INDENT {
                write!(f, "[{}] ", entry.depth)?;
            }
            writeln!(f, "{entry}")?;
        }
        crate::dormant::note(self.entries.iter().any(|entry| entry.probe.site().is_dormant()), f)
    }
}
