//! Entries counted in nested groups.

use super::Entry;
use super::trace::note_dropped;
use crate::captured::listed;
use probe_core::NodeKind;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

/// What the entries of one group have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GroupBy {
    /// The kind of event.
    Event,
    /// The function, or the name of the user's own event.
    Name,
    /// The arguments other than `self`.
    Arguments,
    /// The argument `self`.
    Receiver,
    /// All the arguments.
    ReceiverAndArguments,
    /// See [`Entry::call_site`].
    CallSite,
    /// The receiver of a method, and the call site of anything else.
    ReceiverOrCallSite,
    /// The return value, or the value of the user's own event.
    Value,
    /// The thread.
    Thread,
}

impl GroupBy {
    /// Empty if the entry has no such thing.
    fn key(self, entry: &Entry) -> String {
        match self {
            Self::Event => format!("{:?}", entry.kind),
            Self::Name => entry.name().to_owned(),
            Self::Arguments => listed(&entry.arguments[usize::from(entry.receiver().is_some())..]),
            Self::Receiver => listed(entry.receiver()),
            Self::ReceiverAndArguments => listed(&entry.arguments),
            Self::ReceiverOrCallSite if entry.receiver().is_some() => listed(entry.receiver()),
            Self::CallSite | Self::ReceiverOrCallSite => match entry.call_site {
                Some(site) if site.kind() == NodeKind::Function => {
                    format!("from {}", site.function())
                }
                Some(site) => format!("from {} at {}", site.function(), site.section()),
                None => String::new(),
            },
            Self::Value => listed(&entry.value),
            Self::Thread => format!("thread {}", entry.thread),
        }
    }
}

/// Counts of entries, the largest group first. It displays as an indented list.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Groups {
    /// The groups of the first level.
    pub groups: Vec<Group>,
    /// How many entries the counts lack, because the tracer dropped them.
    pub dropped: u64,
}

/// The entries that have one thing in common.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Group {
    /// That thing, as text. It is empty for the entries that lack it.
    pub key: String,
    /// How many they are.
    pub count: usize,
    /// The same entries by the next level.
    pub groups: Vec<Group>,
}

impl Groups {
    pub(super) fn new<'a>(
        entries: impl Iterator<Item = &'a Entry>,
        levels: &[GroupBy],
        dropped: u64,
    ) -> Self {
        Self { groups: group(entries.collect(), levels), dropped }
    }

    /// Adds the counts of `other`, such as the same report of another process.
    pub fn merge(&mut self, other: &Groups) {
        add(&mut self.groups, &other.groups);
        self.dropped += other.dropped;
    }

    /// Keeps the second-level groups of more than one entry.
    pub(super) fn repeated(mut self) -> Self {
        self.groups.retain_mut(|outer| {
            outer.groups.retain(|inner| inner.count > 1);
            outer.count = outer.groups.iter().map(|inner| inner.count).sum();
            outer.count > 0
        });
        self.groups.sort_by_key(|group| Reverse(group.count));
        self
    }
}

fn group(entries: Vec<&Entry>, levels: &[GroupBy]) -> Vec<Group> {
    let Some((level, deeper)) = levels.split_first() else { return Vec::new() };
    let mut by_key: BTreeMap<String, Vec<&Entry>> = BTreeMap::new();
    for entry in entries {
        by_key.entry(level.key(entry)).or_default().push(entry);
    }
    let mut groups: Vec<Group> = by_key
        .into_iter()
        .map(|(key, entries)| Group { key, count: entries.len(), groups: group(entries, deeper) })
        .collect();
    groups.sort_by_key(|group| Reverse(group.count));
    groups
}

fn add(sum: &mut Vec<Group>, others: &[Group]) {
    let mut by_key: BTreeMap<_, _> = sum.drain(..).map(|it| (it.key.clone(), it)).collect();
    for Group { key, count, groups } in others {
        let empty = || Group { key: key.clone(), count: 0, groups: Vec::new() };
        let own = by_key.entry(key.clone()).or_insert_with(empty);
        own.count += count;
        add(&mut own.groups, groups);
    }
    sum.extend(by_key.into_values());
    sum.sort_by_key(|group| Reverse(group.count));
}

impl fmt::Display for Groups {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn rows(
            groups: &[Group],
            width: usize,
            indent: usize,
            f: &mut fmt::Formatter<'_>,
        ) -> fmt::Result {
            match groups {
                // A level that no entry has says nothing.
                [only] if only.key.is_empty() => rows(&only.groups, width, indent, f),
                _ => groups.iter().try_for_each(|Group { key, count, groups }| {
                    writeln!(
                        f,
                        "{count:>width$}  {:indent$}{}",
                        "",
                        if key.is_empty() { "(none)" } else { key }
                    )?;
                    rows(groups, width, indent + 2, f)
                }),
            }
        }
        note_dropped(self.dropped, f)?;
        rows(
            &self.groups,
            self.groups.first().map_or(0, |largest| largest.count.to_string().len()),
            0,
            f,
        )
    }
}
