//! Reads the files that probed processes leave behind.

use super::Store;
use super::merge::Sum;
use super::run::Run;
use super::run_file::REMEDY;
use super::runners::{Identity, Runners};
use super::unit::Unit;
use crate::files;
use crate::report::Runner;
use anyhow::{Context, Result, anyhow, bail};
use probe_core::__private::recording as format;
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

/// Empties `folder` for `run`.
pub fn prepare(folder: &Path, run: &Run) -> Result<()> {
    files::discard(folder)?;
    for path in seals(folder, run) {
        files::write_if_changed(&path, "No count has been lost.\n")?;
        // A test may start a process as another user. Some file systems have no permissions to set.
        #[cfg(unix)]
        let _ = fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    Ok(())
}

/// The files of which a process empties one if it cannot record.
fn seals(folder: &Path, run: &Run) -> [PathBuf; 2] {
    [folder.join(run.name()), folder.join(format::COMMON_SEAL)]
}

fn is_intact(folder: &Path, run: &Run) -> bool {
    seals(folder, run).iter().all(|path| fs::metadata(path).is_ok_and(|file| file.len() > 0))
}

/// Whether no process has recorded in `folder`, or tried to.
pub fn are_absent(folder: &Path, run: &Run) -> bool {
    is_intact(folder, run) && super::files_in(folder, "counts").is_ok_and(|found| found.is_empty())
}

/// Fills `run` with the counts of every process of it that recorded in `store`.
pub fn add_to(run: &mut Run, store: &Store) -> Result<()> {
    let folder = &store.recordings();
    if !is_intact(folder, run) {
        run.is_incomplete = true;
        return Ok(());
    }
    let name = folder.join(run.name());
    let mut units = Units::default();
    let mut runners = Runners::new(&run.inventory, store);
    for path in super::files_in(folder, "counts")? {
        let words = read_words(&path)?;
        let mut process = Process::read(&words).ok_or_else(|| damaged(&path))?;
        if process.is_part_of_the_build() || process.is_of_another_run(&name) {
            continue;
        }
        runners.vet(&mut process.identity);
        run.is_incomplete |= words[format::LOST_WORD] != 0;
        for map in &process.maps {
            units.load(store, map)?;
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
    run: Option<PathBuf>,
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
                format::RUN => process.run = Some(text(contents).into()),
                format::MAP => {
                    let is_key = |name: &String| u64::from_str_radix(name, 16).is_ok();
                    process.maps.push(Some(text(contents)).filter(is_key)?);
                }
                _ => {}
            }
        }
        Some(process)
    }

    /// Whether an earlier run into the same folder left it behind. Its code may be older too.
    fn is_of_another_run(&self, run: &Path) -> bool {
        self.run.as_ref().is_some_and(|own| own != run && own.parent() == run.parent())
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
    fn load(&mut self, store: &Store, name: &str) -> Result<()> {
        if self.maps.contains_key(name) {
            return Ok(());
        }
        let path = store.recordings().join(name).with_extension("map");
        let text = fs::read_to_string(&path)
            .with_context(|| format!("cannot read {}: {REMEDY}", path.display()))?;
        let (mut rest, mut map) = (&text[..], HashMap::new());
        while rest != "end\n" {
            let (first_in_process, mut unit) =
                take_unit(&mut rest).ok_or_else(|| damaged(&path))?;
            unit.rename_files(|spelled| store.path_in_reports(spelled));
            let slots = unit.slots;
            let first_in_run = self.sum.first_slot(unit, &path)?;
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
        slots: slots.try_into().ok()?,
    };
    unit.is_plausible().then_some((first_slot, unit))
}
