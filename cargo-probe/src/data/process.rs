//! Decodes one process's file of counters, and one program's map of units.

use super::run_file::REMEDY;
use super::runners::{Child, Fork, Identity};
use super::unit::Unit;
use anyhow::{Context, Result, anyhow, bail};
use probe_core::__private::recording as format;
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;

/// From a unit's first slot in its process to its first slot in the run and its number of slots.
pub type Slots = HashMap<usize, (u32, u32)>;

pub fn damaged(path: &Path) -> anyhow::Error {
    anyhow!("{} is truncated or damaged: {REMEDY}", path.display())
}

pub fn read_words(path: &Path) -> Result<Vec<u64>> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let words: Vec<u64> = bytes.as_chunks().0.iter().copied().map(u64::from_ne_bytes).collect();
    if words.len() < format::ALIGNMENT
        || words[0] != format::MAGIC
        || words[format::LENGTH_WORD] > bytes.len() as u64
    {
        return Err(damaged(path));
    }
    if words[1] != format::VERSION {
        bail!("{} was written by another version of probe-core: {REMEDY}", path.display());
    }
    Ok(words)
}

#[derive(Default)]
pub struct Process<'a> {
    pub identity: Identity,
    pub only_lists: bool,
    /// Each record of counters, with its owner.
    counters: Vec<(u64, &'a [u64])>,
}

impl<'a> Process<'a> {
    pub fn read(words: &'a [u64]) -> Option<Self> {
        let mut process = Self::default();
        let Identity { id, parent, start, fork, launch, maps, threads } = &mut process.identity;
        for record in format::records(&words[format::ALIGNMENT..], |word| *word) {
            let (kind, owner, contents) = record?;
            let &[first, second, third] = contents.first_chunk()?;
            match kind {
                format::COUNTERS => process.counters.push((owner, contents)),
                format::ONLY_LISTS => process.only_lists = true,
                format::PROGRAM => launch.program = text(contents).into(),
                format::RUN => launch.run = Some(text(contents).into()),
                format::IN_BUILD_SCRIPT => launch.is_in_build_script = true,
                format::NEXTEST_BINARY => launch.nextest_binary = Some(text(contents)),
                format::NEXTEST_TEST => launch.nextest_test = Some(text(contents)),
                format::TEST_LIST => launch.test_list = Some(first),
                format::MAP => maps.push(first),
                format::PROCESS => (*id, *parent, *start) = (first, second, third),
                format::FORK => {
                    let parent = u128::from(first) << 64 | u128::from(second);
                    *fork = Some(Fork { parent, owner, maps: third as usize });
                }
                format::THREAD => drop(threads.names.insert(owner, text(contents))),
                format::TEST if helpers_ended_with_test(contents) => {
                    threads.ended_helpers.push(owner)
                }
                format::CHILD => {
                    threads.children.push(Child { owner, id: first, life: second..=third });
                }
                _ => {}
            }
        }
        Some(process)
    }

    /// By owner, each slot of the run that was hit, with its count. `None` if a map does not fit.
    pub fn hits(&self, maps: &[&Slots]) -> Option<BTreeMap<u64, Vec<(u32, u64)>>> {
        let mut hits: BTreeMap<u64, Vec<(u32, u64)>> = [(0, Vec::new())].into();
        for (owner, contents) in &self.counters {
            let hits = hits.entry(*owner).or_default();
            for (first_slot, counters) in format::chunks(contents, |word| *word) {
                // A probe that was inserted at run time is in no map.
                let Some(&(first, length)) = maps.iter().find_map(|map| map.get(&first_slot))
                else {
                    continue;
                };
                if counters.len() != length as usize {
                    return None;
                }
                let counts = counters.iter().map(|word| word & !format::ARMED_BIT);
                hits.extend((first..).zip(counts).filter(|hit| hit.1 > 0));
            }
        }
        Some(hits)
    }
}

/// A pool's threads outlive the test that started them, and may serve any other.
fn helpers_ended_with_test(record: &[u64]) -> bool {
    // A scoped thread wakes its parent just before it ends, and may then wait for a processor.
    const GRACE_NANOSECONDS: u64 = 50_000_000;
    let delay = record[format::HELPERS_END].saturating_sub(record[format::TEST_END]);
    record[format::RUNNING_HELPERS] == 0 && delay <= GRACE_NANOSECONDS
}

fn text(words: &[u64]) -> String {
    let bytes = words.iter().flat_map(|word| word.to_ne_bytes()).take_while(|&byte| byte != 0);
    String::from_utf8_lossy(&bytes.collect::<Vec<u8>>()).into_owned()
}

/// Each unit with its first slot in the process.
pub fn read_map(path: &Path) -> Result<Vec<(usize, Unit)>> {
    let text = fs::read_to_string(path)
        .with_context(|| format!("cannot read {}: {REMEDY}", path.display()))?;
    let (mut rest, mut units) = (&text[..], Vec::new());
    while rest != "end\n" {
        units.push(take_unit(&mut rest).ok_or_else(|| damaged(path))?);
    }
    Ok(units)
}

fn take_unit(text: &mut &str) -> Option<(usize, Unit)> {
    let (line, rest) = text.split_once('\n')?;
    let mut fields = line.split(' ');
    let mut number = || fields.next()?.parse::<usize>().ok();
    let (first_slot, slots) = (number()?, number()?);
    let (type_name, rest) = rest.split_at_checked(number()?)?;
    let (table, rest) = rest.split_at_checked(number()?)?;
    let cfgs = fields.next()?.bytes().map(|flag| flag == b'1').collect();
    *text = rest;
    let unit = Unit {
        type_name: type_name.to_owned(),
        table: table.to_owned(),
        cfgs,
        slots: slots.try_into().ok()?,
    };
    unit.is_plausible().then_some((first_slot, unit))
}
