//! Tells which test a recorded thread belongs to.
//!
//! libtest names each test's thread after the test. Any thread can have a name, so one counts as a
//! test's only if its program lists a test of that name and no other thread has it.

use super::Store;
use crate::report::Runner;
use crate::source::Inventory;
use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// What a process says of itself.
#[derive(Clone, Default)]
pub struct Identity {
    pub program: PathBuf,
    pub id: Option<u32>,
    pub parent: Option<u32>,
    pub nextest_binary: Option<String>,
    pub nextest_test: Option<String>,
    pub thread_names: HashMap<u64, String>,
}

pub struct Runners<'a> {
    inventory: &'a Inventory,
    store: &'a Store,
    programs: HashMap<PathBuf, Option<TestProgram>>,
    /// The processes seen so far, by id. A parent is seen before its children.
    processes: HashMap<u32, Identity>,
}

struct TestProgram {
    binary: String,
    tests: BTreeSet<String>,
}

impl<'a> Runners<'a> {
    pub fn new(inventory: &'a Inventory, store: &'a Store) -> Self {
        Self { inventory, store, programs: HashMap::new(), processes: HashMap::new() }
    }

    /// Corrects what a process says of itself. Call it for each in the order in which they started.
    pub fn vet(&mut self, process: &mut Identity) {
        if let Some(parent) = process.parent.and_then(|id| self.processes.get(&id)) {
            // A test that starts its own program to run a helper test is the one that does the work.
            if parent.program == process.program {
                process.thread_names.clear();
            }
            // A child with a cleared environment does not know its test.
            if process.nextest_test.is_none() {
                process.nextest_binary.clone_from(&parent.nextest_binary);
                process.nextest_test.clone_from(&parent.nextest_test);
            }
        }
        self.processes.extend(process.id.map(|id| (id, process.clone())));

        let mut uses = HashMap::<String, usize>::new();
        process.thread_names.values().for_each(|name| *uses.entry(name.clone()).or_default() += 1);
        process.thread_names.retain(|_, name| uses[name] == 1);
    }

    /// Who ran what `owner` counted in `process`.
    pub fn of(&mut self, process: &Identity, owner: u64) -> Runner {
        if let (Some(binary), Some(name)) = (&process.nextest_binary, &process.nextest_test) {
            return Runner::Test { binary: binary.clone(), name: name.clone() };
        }
        if process.program.file_stem().is_some_and(|name| name == "rust_out") {
            return Runner::DocTests;
        }
        let program = self.programs.entry(process.program.clone());
        let Some(program) =
            program.or_insert_with_key(|path| TestProgram::at(path, self.inventory, self.store))
        else {
            return Runner::Unattributed { binary: None };
        };
        let binary = program.binary.clone();
        match process.thread_names.get(&owner).filter(|name| program.tests.contains(*name)) {
            Some(name) => Runner::Test { binary, name: name.clone() },
            None => Runner::Unattributed { binary: Some(binary) },
        }
    }

    /// Every test of the programs seen so far, also those that ran no probe.
    pub fn listed(self) -> impl Iterator<Item = Runner> {
        self.programs.into_values().flatten().flat_map(|TestProgram { binary, tests }| {
            tests.into_iter().map(move |name| Runner::Test { binary: binary.clone(), name })
        })
    }
}

impl TestProgram {
    fn at(path: &Path, inventory: &Inventory, store: &Store) -> Option<Self> {
        // Cargo runs tests from `deps`, where rustc's list of a program's sources lies beside it.
        path.parent()?.file_name().filter(|folder| *folder == "deps")?;
        let sources = fs::read_to_string(path.with_extension("d")).ok()?;
        let first_source = sources.lines().next()?.split_once(": ")?.1.replace("\\ ", "\0");
        let first_source = first_source.split(' ').next()?.replace('\0', " ");
        let root_file = store.path_in_reports(&first_source);
        let own = inventory.crates.iter().find(|own| own.root_file == root_file)?;
        Some(Self {
            binary: own.binary_id.clone()?,
            tests: list_tests(path, store).unwrap_or_default(),
        })
    }
}

fn list_tests(program: &Path, store: &Store) -> Option<BTreeSet<String>> {
    // A program with a harness of its own may ignore `--list` and run again.
    memchr::memmem::find(&fs::read(program).ok()?, b"RUST_TEST_TIME_UNIT")?;
    let mut command = Command::new(program);
    store.name_run(&mut command, "listing");
    let output =
        command.args(["--list", "--format", "terse"]).stdin(Stdio::null()).output().ok()?;
    let listing = String::from_utf8_lossy(&output.stdout);
    Some(
        listing.lines().filter_map(|line| line.strip_suffix(": test")).map(str::to_owned).collect(),
    )
}
