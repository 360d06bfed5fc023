//! Reads the files that probed processes leave behind.

use super::merge::Sum;
use super::run::{Run, Unit};
use super::run_file::REMEDY;
use super::runners::{Identity, Runners};
use crate::report::Runner;
use anyhow::{Context, Result, anyhow, bail};
use probe_core::__private::recording as format;
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;

/// Fills `run` with the counts of every process that recorded in `folder`.
pub fn add_to(run: &mut Run, folder: &Path) -> Result<()> {
    run.is_incomplete |= folder.join(format::LOST_FILE).exists();
    let mut units = Units::default();
    let mut runners = Runners::new(&run.inventory);
    for path in super::files_in(folder, "counts")? {
        let words = read_words(&path)?;
        let mut process = Process::read(&words).ok_or_else(|| damaged(&path))?;
        if process.is_part_of_the_build() {
            continue;
        }
        runners.vet(&mut process.identity);
        run.is_incomplete |= words[format::LOST_WORD] != 0;
        for map in &process.maps {
            units.load(folder, map)?;
        }
        let mut hits: BTreeMap<u64, Vec<(u32, u64)>> = [(0, Vec::new())].into();
        let maps: Vec<_> = process.maps.iter().map(|name| &units.maps[name]).collect();
        for (owner, contents) in &process.counters {
            let hits = hits.entry(*owner).or_default();
            for (first_slot, counters) in format::chunks(contents, |word| *word) {
                match maps.iter().find_map(|map| map.get(&first_slot)) {
                    Some(&(_, slots)) if counters.len() != slots as usize => {
                        return Err(damaged(&path));
                    }
                    Some(&(first, _)) => {
                        hits.extend(
                            (first..)
                                .zip(counters.iter().map(|word| word & !format::ARMED_BIT))
                                .filter(|hit| hit.1 > 0),
                        );
                    }
                    // A probe that was inserted at run time is in no map.
                    None => {}
                }
            }
        }
        for (owner, hits) in hits {
            let runner = runners.of(&process.identity, owner);
            if !hits.is_empty() || matches!(runner, Runner::Test { .. }) {
                units.sum.add_counts(runner, hits);
            }
        }
    }
    runners.listed().for_each(|test| units.sum.add_counts(test, Vec::new()));
    (run.units, run.counts) = (units.sum.run.units, units.sum.run.counts);
    Ok(())
}

fn damaged(path: &Path) -> anyhow::Error {
    anyhow!("{} is truncated or damaged: {REMEDY}", path.display())
}

fn read_words(path: &Path) -> Result<Vec<u64>> {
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
struct Process<'a> {
    identity: Identity,
    maps: Vec<String>,
    /// Each record of counters, with its owner.
    counters: Vec<(u64, &'a [u64])>,
}

impl<'a> Process<'a> {
    fn read(words: &'a [u64]) -> Option<Self> {
        let mut process = Self::default();
        for record in format::records(&words[format::ALIGNMENT..], |word| *word) {
            let (kind, owner, contents) = record?;
            match kind {
                format::COUNTERS => process.counters.push((owner, contents)),
                format::PROGRAM => process.identity.program = text(contents).into(),
                format::THREAD => drop(process.identity.thread_names.insert(owner, text(contents))),
                format::NEXTEST_BINARY => process.identity.nextest_binary = Some(text(contents)),
                format::NEXTEST_TEST => process.identity.nextest_test = Some(text(contents)),
                format::PROCESS_IDS => {
                    let mut ids = contents.iter().map(|&id| id as u32);
                    (process.identity.id, process.identity.parent) = (ids.next(), ids.next());
                }
                format::MAP => process.maps.push(text(contents)),
                _ => {}
            }
        }
        Some(process)
    }

    /// Whether it is a build script, or a compiler running a procedural macro. What those run
    /// depends on what was already built, and no test ran it.
    fn is_part_of_the_build(&self) -> bool {
        let name = self.identity.program.file_name().unwrap_or_default().to_string_lossy();
        ["rustc", "rustdoc"].contains(&&*name)
            || name.starts_with("build-script-")
            || name.starts_with("build_script_")
    }
}

fn text(words: &[u64]) -> String {
    let bytes = words.iter().flat_map(|word| word.to_ne_bytes()).take_while(|&byte| byte != 0);
    String::from_utf8_lossy(&bytes.collect::<Vec<u8>>()).into_owned()
}

/// The units of all programs, each once.
#[derive(Default)]
struct Units {
    sum: Sum,
    /// For each map: from a unit's first slot in its process to its first slot in the run and its
    /// number of slots.
    maps: HashMap<String, HashMap<usize, (u32, u32)>>,
}

impl Units {
    fn load(&mut self, folder: &Path, name: &str) -> Result<()> {
        if self.maps.contains_key(name) {
            return Ok(());
        }
        let path = folder.join(name).with_extension("map");
        let text = fs::read_to_string(&path)
            .with_context(|| format!("cannot read {}: {REMEDY}", path.display()))?;
        let (mut rest, mut map) = (&text[..], HashMap::new());
        while rest != "end\n" {
            let (first_in_process, unit) = take_unit(&mut rest).ok_or_else(|| damaged(&path))?;
            let slots = unit.slots;
            let first_in_run = self.sum.first_slot(unit);
            // A unit without probes, such as a `const fn`, starts where the next one does.
            map.extend((slots > 0).then_some((first_in_process, (first_in_run, slots))));
        }
        self.maps.insert(name.to_owned(), map);
        Ok(())
    }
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
        slots: slots as u32,
    };
    (slots <= table.len()).then_some((first_slot, unit))
}
