//! Reads the files that probed processes leave behind.

use super::compiled::{self, Placer};
use super::dumps;
use super::merge::Sum;
use super::parcel;
use super::process::{Process, Slots, damaged, read_map, read_words};
use super::run::Run;
use super::runners::{Identity, Runners};
use crate::files;
use crate::imprint::{Imprint, Role};
use crate::report::Runner;
use anyhow::Result;
use probe_core::__private::recording as format;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

/// The recordings of one run.
pub struct Recordings {
    pub folder: PathBuf,
    /// The file that the run's processes have as their `PROBE_RUN`.
    pub seal: PathBuf,
}

impl Recordings {
    /// Those of the procedural macros in one compiler. They are kept as long as its crate is fresh.
    pub fn of_compiler(folder: PathBuf) -> Self {
        Self { seal: folder.join(format::COMMON_SEAL), folder }
    }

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
        let found = [super::files_in(&self.folder, "counts"), dumps::files_in(&self.folder)];
        self.is_intact() && found.into_iter().all(|files| files.is_ok_and(|it| it.is_empty()))
    }

    /// Fills `run` with the counts of each of its processes. `root` is the workspace's.
    pub fn add_to(&self, run: &mut Run, root: &Path) -> Result<()> {
        if !self.is_intact() {
            run.is_incomplete = true;
            return Ok(());
        }
        let (mut maps, mut runners) =
            (Maps { root: root.to_owned(), ..Maps::default() }, Runners::default());
        let (mut dumps, mut of_dumps) = (Vec::new(), Vec::new());
        for path in dumps::files_in(&self.folder)? {
            for dump in dumps::read(&path, None)? {
                for table in dump.imprints() {
                    of_dumps.push(maps.index_of(table, &path)?);
                }
                dumps.push((path.clone(), dump));
            }
        }
        let (mut processes, mut known) = (self.introduce(&mut maps, &mut runners)?, 0);
        // A macro's crate may have been compiled with the help of another.
        while let new @ [_, ..] = &maps.imprints[known..] {
            known = maps.imprints.len();
            let folders = Vec::from_iter(new.iter().filter_map(|it| it.expansions.clone()));
            for compiler in folders.iter().cloned().map(Self::of_compiler) {
                run.is_incomplete |= !compiler.is_intact();
                self.take_in(&compiler)?;
            }
            if !folders.is_empty() {
                processes = self.introduce(&mut maps, &mut runners)?;
            }
        }
        let names: BTreeSet<u64> = processes.values().flat_map(|it| &it.maps).copied().collect();
        let imprints = names
            .iter()
            .flat_map(|name| &maps.imprints_of[name])
            .chain(&of_dumps)
            .collect::<BTreeSet<_>>();
        let imprints: Vec<Imprint> =
            imprints.iter().map(|&&at| maps.imprints[at].clone()).collect();
        run.linked = compiled::amend(&mut run.inventory, &imprints)?;

        let mut placer = Placer::new(root, &imprints, &mut run.inventory);
        let (mut sum, mut slots) = (Sum::default(), HashMap::new());
        for name in names {
            slots.insert(name, self.place_map(name, &mut placer, &mut sum)?);
        }
        for (&name, identity) in &processes {
            let path = self.folder.join(format!("{name}.counts"));
            let words = read_words(&path)?;
            run.is_incomplete |= words[format::LOST_WORD] != 0;
            let slots: Vec<&Slots> = identity.maps.iter().map(|name| &slots[name]).collect();
            let hits = Process::read(&words).and_then(|process| process.hits(&slots));
            let cast = runners.cast(name, identity);
            for (owner, hits) in hits.ok_or_else(|| damaged(&path))? {
                if !hits.is_empty() || matches!(cast.of(owner), Runner::Test { .. }) {
                    sum.add_counts(cast.of(owner).clone(), hits);
                }
            }
        }
        dumps.into_iter().try_for_each(|(path, dump)| dump.add_to(&mut sum, &mut placer, &path))?;
        runners.listed().for_each(|test| sum.add_counts(test, Vec::new()));
        (run.units, run.counts) = (sum.run.units, sum.run.counts);
        Ok(())
    }

    fn take_in(&self, other: &Self) -> Result<()> {
        for extension in ["map", "counts"] {
            for file in super::files_in(&other.folder, extension).unwrap_or_default() {
                files::duplicate(&file, &self.folder.join(file.file_name().unwrap_or_default()))?;
            }
        }
        Ok(())
    }

    /// Learns what each program is. Returns the processes that count, by the names of their files,
    /// which is the order in which they started.
    fn introduce(
        &self,
        maps: &mut Maps,
        runners: &mut Runners,
    ) -> Result<BTreeMap<u128, Identity>> {
        let mut processes = self.identities()?;
        // An earlier run into the same folder may have left it behind, with older code.
        let is_foreign = |own: &PathBuf| *own != self.seal && own.parent() == Some(&self.folder);
        processes.retain(|_, process| !process.launch.run.as_ref().is_some_and(is_foreign));
        for Identity { launch, maps: names, .. } in processes.values() {
            let program = runners.programs.entry(launch.program.clone()).or_default();
            for &name in names {
                let roles = maps.load(name, &self.file(name, "map"))?.map(|imprint| &imprint.role);
                let role = roles.filter(|it| **it != Role::Library).last();
                program.role = role.cloned().or(program.role.take());
            }
            if let Some(name) = launch.test_list.filter(|_| program.tests.is_empty()) {
                let list = files::read(&self.file(name, "tests"))?;
                let tests = list.lines().filter_map(|line| line.strip_suffix(": test"));
                program.tests.extend(tests.map(Into::into));
            }
        }
        processes.retain(|_, process| !runners.is_part_of_the_build(&process.launch));
        Ok(processes)
    }

    fn identities(&self) -> Result<BTreeMap<u128, Identity>> {
        let mut recorded = BTreeMap::new();
        for path in super::files_in(&self.folder, "counts")? {
            let words = read_words(&path)?;
            let name = path.file_stem().and_then(|name| name.to_str()?.parse().ok());
            let (name, process) = name.zip(Process::read(&words)).ok_or_else(|| damaged(&path))?;
            recorded.extend((!process.only_lists).then_some((name, process.identity)));
        }
        let mut whole = BTreeMap::new();
        while let Some((name, process)) = recorded.pop_first() {
            complete(name, process, &mut recorded, &mut whole);
        }
        Ok(whole)
    }

    fn file(&self, name: u64, extension: &str) -> PathBuf {
        self.folder.join(format!("{name:016x}.{extension}"))
    }

    fn place_map(&self, name: u64, placer: &mut Placer, sum: &mut Sum) -> Result<Slots> {
        let (path, mut slots) = (self.file(name, "map"), Slots::new());
        for (first_in_process, mut unit) in read_map(&path)? {
            if !Imprint::is_table(&unit.table) {
                placer.place(&mut unit)?;
                let length = unit.slots;
                let first_in_run = sum.first_slot(unit, &path)?;
                // A unit without probes, such as a naked function, starts where the next one does.
                slots.extend((length > 0).then_some((first_in_process, (first_in_run, length))));
            }
        }
        Ok(slots)
    }
}

/// Adds a process to `whole`, with what it has from its parent if it is a fork. The fork of a
/// process that recorded for an earlier run is left out.
fn complete(
    name: u128,
    mut process: Identity,
    recorded: &mut BTreeMap<u128, Identity>,
    whole: &mut BTreeMap<u128, Identity>,
) {
    if let Some(fork) = process.fork {
        // The parent comes later only if the clock was set back.
        if let Some(parent) = recorded.remove(&fork.parent) {
            complete(fork.parent, parent, recorded, whole);
        }
        let Some(parent) = whole.get(&fork.parent) else { return };
        process.launch = parent.launch.clone();
        process.maps.splice(..0, parent.maps.iter().copied().take(fork.maps));
    }
    whole.insert(name, process);
}

/// The imprints of all programs, each once.
#[derive(Default)]
struct Maps {
    /// Of the workspace.
    root: PathBuf,
    imprints: Vec<Imprint>,
    indices: HashMap<String, usize>,
    imprints_of: HashMap<u64, Vec<usize>>,
}

impl Maps {
    fn load(&mut self, name: u64, path: &Path) -> Result<impl Iterator<Item = &Imprint> + use<'_>> {
        if !self.imprints_of.contains_key(&name) {
            let tables = read_map(path)?.into_iter().map(|(_, unit)| unit.table);
            let tables = tables.filter(|table| Imprint::is_table(table));
            let own = tables.map(|table| self.index_of(&table, path)).collect::<Result<_>>()?;
            self.imprints_of.insert(name, own);
        }
        Ok(self.imprints_of[&name].iter().map(|&index| &self.imprints[index]))
    }

    /// `table` is that of an imprint in the file at `path`.
    fn index_of(&mut self, table: &str, path: &Path) -> Result<usize> {
        if !self.indices.contains_key(table) {
            self.indices.insert(table.to_owned(), self.imprints.len());
            let mut imprint = Imprint::from_table(table).ok_or_else(|| damaged(path))?;
            parcel::adopt(&mut imprint, path.parent().unwrap_or(path), &self.root)?;
            self.imprints.push(imprint);
        }
        Ok(self.indices[table])
    }
}
