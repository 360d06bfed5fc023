//! Reads the files that probed processes leave behind.

use super::compiled::{self, Placer};
use super::merge::Sum;
use super::process::{Process, Slots, damaged, read_map, read_words};
use super::run::Run;
use super::runners::Runners;
use crate::files;
use crate::imprint::{Imprint, Role};
use crate::report::Runner;
use anyhow::Result;
use probe_core::__private::recording as format;
use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

/// The recordings of one run.
pub struct Recordings {
    pub folder: PathBuf,
    /// The file that the run's processes have as their `PROBE_RUN`.
    pub seal: PathBuf,
}

impl Recordings {
    /// Empties the folder.
    pub fn prepare(&self) -> Result<()> {
        files::discard(&self.folder)?;
        for path in self.seals() {
            files::write_if_changed(&path, "No count has been lost.\n")?;
            // A test may start a process as another user. Some file systems have no permissions.
            #[cfg(unix)]
            let _ = fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o666));
        }
        Ok(())
    }

    /// The files of which a process empties one if it cannot record.
    fn seals(&self) -> [PathBuf; 2] {
        [self.seal.clone(), self.folder.join(format::COMMON_SEAL)]
    }

    fn is_intact(&self) -> bool {
        self.seals().iter().all(|path| fs::metadata(path).is_ok_and(|file| file.len() > 0))
    }

    /// Whether no process has recorded, or tried to.
    pub fn are_absent(&self) -> bool {
        self.is_intact() && super::files_in(&self.folder, "counts").is_ok_and(|it| it.is_empty())
    }

    /// Fills `run` with the counts of each of its processes. `root` is the workspace's.
    pub fn add_to(&self, run: &mut Run, root: &Path) -> Result<()> {
        if !self.is_intact() {
            run.is_incomplete = true;
            return Ok(());
        }
        let (mut maps, mut runners) = (Maps::default(), Runners::default());
        let processes = self.introduce(&mut maps, &mut runners)?;
        let names: BTreeSet<&String> = processes.iter().flat_map(|(_, maps)| maps).collect();
        let imprints =
            names.iter().flat_map(|name| &maps.imprints_of[*name]).collect::<BTreeSet<_>>();
        let imprints: Vec<Imprint> =
            imprints.iter().map(|&&at| maps.imprints[at].clone()).collect();
        compiled::amend(&mut run.inventory, &imprints)?;

        let mut placer = Placer::new(root, &imprints, &mut run.inventory);
        let (mut sum, mut slots) = (Sum::default(), HashMap::new());
        for name in names {
            slots.insert(name, self.place_map(name, &mut placer, &mut sum)?);
        }
        for (path, names) in &processes {
            let words = read_words(path)?;
            let mut process = Process::read(&words).ok_or_else(|| damaged(path))?;
            runners.vet(&mut process.identity);
            run.is_incomplete |= words[format::LOST_WORD] != 0;
            let slots: Vec<&Slots> = names.iter().map(|name| &slots[name]).collect();
            for (owner, hits) in process.hits(&slots).ok_or_else(|| damaged(path))? {
                let runner = runners.of(&process.identity, owner);
                if !hits.is_empty() || matches!(runner, Runner::Test { .. }) {
                    sum.add_counts(runner, hits);
                }
            }
        }
        runners.listed().for_each(|test| sum.add_counts(test, Vec::new()));
        (run.units, run.counts) = (sum.run.units, sum.run.counts);
        Ok(())
    }

    /// Learns what each program is. Returns the file and the maps of each process that counts.
    fn introduce(
        &self,
        maps: &mut Maps,
        runners: &mut Runners,
    ) -> Result<Vec<(PathBuf, Vec<String>)>> {
        let mut processes = Vec::new();
        for path in super::files_in(&self.folder, "counts")? {
            let words = read_words(&path)?;
            let process = Process::read(&words).ok_or_else(|| damaged(&path))?;
            // An earlier run into the same folder may have left it behind, with older code.
            let is_foreign =
                |own: &PathBuf| *own != self.seal && own.parent() == Some(&self.folder);
            if process.only_lists || process.run.as_ref().is_some_and(is_foreign) {
                continue;
            }
            let program = runners.programs.entry(process.identity.program.clone()).or_default();
            for name in &process.maps {
                let roles = maps.load(&self.folder, name)?.map(|imprint| &imprint.role);
                program.role = roles
                    .filter(|it| **it != Role::Library)
                    .last()
                    .cloned()
                    .or(program.role.take());
            }
            if let Some(name) = process.test_list.as_ref().filter(|_| program.tests.is_empty()) {
                let list = files::read(&self.folder.join(name).with_extension("tests"))?;
                program.tests.extend(
                    list.lines().filter_map(|it| it.strip_suffix(": test")).map(Into::into),
                );
            }
            processes.push((path, process.maps, process.identity));
        }
        processes.retain(|(_, _, identity)| !runners.is_part_of_the_build(identity));
        Ok(processes.into_iter().map(|(path, maps, _)| (path, maps)).collect())
    }

    fn place_map(&self, name: &str, placer: &mut Placer, sum: &mut Sum) -> Result<Slots> {
        let (path, mut slots) = (self.folder.join(name).with_extension("map"), Slots::new());
        for (first_in_process, mut unit) in read_map(&path)? {
            if !Imprint::is_table(&unit.table) {
                placer.place(&mut unit)?;
                let length = unit.slots;
                let first_in_run = sum.first_slot(unit, &path)?;
                // A unit without probes, such as a `const fn`, starts where the next one does.
                slots.extend((length > 0).then_some((first_in_process, (first_in_run, length))));
            }
        }
        Ok(slots)
    }
}

/// The imprints of all programs, each once.
#[derive(Default)]
struct Maps {
    imprints: Vec<Imprint>,
    indices: HashMap<String, usize>,
    imprints_of: HashMap<String, Vec<usize>>,
}

impl Maps {
    fn load(&mut self, folder: &Path, name: &str) -> Result<impl Iterator<Item = &Imprint>> {
        if !self.imprints_of.contains_key(name) {
            let (path, mut own) = (folder.join(name).with_extension("map"), Vec::new());
            let tables = read_map(&path)?.into_iter().map(|(_, unit)| unit.table);
            for table in tables.filter(|table| Imprint::is_table(table)) {
                if !self.indices.contains_key(&table) {
                    self.indices.insert(table.clone(), self.imprints.len());
                    self.imprints.push(Imprint::from_table(&table).ok_or_else(|| damaged(&path))?);
                }
                own.push(self.indices[&table]);
            }
            self.imprints_of.insert(name.to_owned(), own);
        }
        Ok(self.imprints_of[name].iter().map(|&index| &self.imprints[index]))
    }
}
