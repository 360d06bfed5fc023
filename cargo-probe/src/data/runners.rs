//! Tells which test a recorded thread belongs to.
//!
//! libtest names each test's thread after the test. Any thread can have a name, so one counts as a
//! test's only if its program lists a test of that name and no other thread has it.

use crate::imprint::Role;
use crate::report::Runner;
use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

/// What a process says of itself.
#[derive(Clone, Default)]
pub struct Identity {
    pub program: PathBuf,
    pub id: Option<u32>,
    pub parent: Option<u32>,
    pub is_in_build_script: bool,
    pub nextest_binary: Option<String>,
    pub nextest_test: Option<String>,
    pub thread_names: HashMap<u64, String>,
}

/// What is known of a program from all its processes. A library that has its own copy of the
/// runtime records apart, and knows none of this.
#[derive(Default)]
pub struct Program {
    /// `None` for one that is no crate of the workspace.
    pub role: Option<Role>,
    pub tests: BTreeSet<String>,
}

#[derive(Default)]
pub struct Runners {
    pub programs: HashMap<PathBuf, Program>,
    /// The processes seen so far, by id. A parent is seen before its children.
    processes: HashMap<u32, Identity>,
}

impl Runners {
    /// Whether it is a build script that is not measured, or a compiler running a procedural macro.
    /// What those run depends on what was already built, and no test ran it.
    pub fn is_part_of_the_build(&self, process: &Identity) -> bool {
        let is_compiler = ["rustc", "rustdoc"].iter().any(|name| process.program.ends_with(name));
        match self.role(process) {
            Some(Role::BuildScript) => false,
            role => process.is_in_build_script || role.is_none() && is_compiler,
        }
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
    pub fn of(&self, process: &Identity, owner: u64) -> Runner {
        if let (Some(binary), Some(name)) = (&process.nextest_binary, &process.nextest_test) {
            return Runner::Test { binary: binary.clone(), name: name.clone() };
        }
        let binary = match self.role(process) {
            Some(Role::Tests(binary)) => binary.clone(),
            None if process.program.ends_with("rust_out") => return Runner::DocTests,
            _ => return Runner::Unattributed { binary: None },
        };
        let tests = &self.programs[&process.program].tests;
        match process.thread_names.get(&owner).filter(|name| tests.contains(*name)) {
            Some(name) => Runner::Test { binary, name: name.clone() },
            None => Runner::Unattributed { binary: Some(binary) },
        }
    }

    /// Every test of the programs, also those that ran no probe.
    pub fn listed(self) -> impl Iterator<Item = Runner> {
        self.programs.into_values().flat_map(|Program { role, tests }| {
            tests.into_iter().filter_map(move |name| match &role {
                Some(Role::Tests(binary)) => Some(Runner::Test { binary: binary.clone(), name }),
                _ => None,
            })
        })
    }

    fn role(&self, process: &Identity) -> Option<&Role> {
        self.programs.get(&process.program)?.role.as_ref()
    }
}
