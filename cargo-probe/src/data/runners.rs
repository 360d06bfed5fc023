//! Tells which test a recorded thread or process worked for.
//!
//! libtest names each test's thread after the test. Any thread can have a name, so one counts as a
//! test's only if its program lists a test of that name and no other thread has it.

use crate::imprint::Role;
use crate::report::Runner;
use probe_core::__private::recording::HELPERS;
use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;
use std::path::PathBuf;

/// What a process says of itself. Times are those of the recording.
#[derive(Default)]
pub struct Identity {
    pub id: u64,
    pub parent: u64,
    pub start: u64,
    pub fork: Option<Fork>,
    pub launch: Launch,
    pub maps: Vec<u64>,
    pub threads: Threads,
}

/// How a program was started. A fork has that of its parent.
#[derive(Clone, Default)]
pub struct Launch {
    pub program: PathBuf,
    pub run: Option<PathBuf>,
    pub is_in_build_script: bool,
    pub nextest_binary: Option<String>,
    pub nextest_test: Option<String>,
    pub test_list: Option<u64>,
}

impl Launch {
    /// The program may have run on another system, whose paths are not ours.
    fn is_named(&self, name: &str) -> bool {
        let path = self.program.to_string_lossy();
        path.strip_suffix(".exe").unwrap_or(&path).rsplit(['/', '\\']).next() == Some(name)
    }
}

#[derive(Clone, Copy)]
pub struct Fork {
    /// The name of the parent's recording.
    pub parent: u128,
    /// Of the thread that forked.
    pub owner: u64,
    /// How many of its maps the parent had by then.
    pub maps: usize,
}

/// What is known of each owner of counts in one process.
#[derive(Default)]
pub struct Threads {
    pub names: HashMap<u64, String>,
    /// The owners whose helpers have all ended with them.
    pub ended_helpers: Vec<u64>,
    pub children: Vec<Child>,
}

/// A process that a thread started and waited for.
pub struct Child {
    pub owner: u64,
    pub id: u64,
    pub life: RangeInclusive<u64>,
}

/// What is known of a program from all its processes. A library that has its own copy of the
/// runtime records apart, and knows none of this.
#[derive(Default)]
pub struct Program {
    /// `None` for one that is no crate of the workspace.
    pub role: Option<Role>,
    pub tests: BTreeSet<String>,
}

/// Who ran what the owners of one process counted.
pub struct Cast {
    tests: HashMap<u64, Runner>,
    rest: Runner,
    /// If the whole process is one test's: until when what it starts is that test's too.
    claimed_until: Option<u64>,
}

impl Cast {
    pub fn of(&self, owner: u64) -> &Runner {
        self.tests.get(&owner).unwrap_or(&self.rest)
    }
}

#[derive(Default)]
pub struct Runners {
    pub programs: HashMap<PathBuf, Program>,
    /// By the name of the recording.
    casts: HashMap<u128, Cast>,
    /// By id, when a process and its children worked for which test. The system reuses ids.
    claims: HashMap<u64, Vec<(RangeInclusive<u64>, Runner)>>,
    /// By id, the program that a process last ran.
    running: HashMap<u64, PathBuf>,
}

impl Runners {
    /// Whether it is a build script that is not measured, or a compiler running only others'
    /// procedural macros. What those run depends on what was already built, and no test ran it.
    pub fn is_part_of_the_build(&self, launch: &Launch) -> bool {
        let is_compiler = launch.is_named("rustc") || launch.is_named("rustdoc");
        match self.role(launch) {
            Some(Role::BuildScript) => false,
            role => launch.is_in_build_script || role.is_none() && is_compiler,
        }
    }

    /// Call it for each process in the order in which they started.
    pub fn cast(&mut self, name: u128, process: &Identity) -> &Cast {
        let cast = match self.claimant(process) {
            Some((rest, claimed_until)) => Cast { tests: HashMap::new(), rest, claimed_until },
            None => self.by_threads(process),
        };
        let mut claim = |id, during, test: &Runner| {
            self.claims.entry(id).or_default().push((during, test.clone()));
        };
        if let Some(end) = cast.claimed_until {
            claim(process.id, process.start..=end, &cast.rest);
        }
        for Child { owner, id, life } in &process.threads.children {
            cast.tests.get(owner).inspect(|test| claim(*id, life.clone(), test));
        }
        self.running.insert(process.id, process.launch.program.clone());
        self.casts.entry(name).insert_entry(cast).into_mut()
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

    /// Who has all that the process counted, and until when that holds for what it starts.
    fn claimant(&self, process: &Identity) -> Option<(Runner, Option<u64>)> {
        let Launch { nextest_binary, nextest_test, .. } = &process.launch;
        if let Some((binary, name)) = nextest_binary.clone().zip(nextest_test.clone()) {
            return Some((Runner::Test { binary, name }, Some(u64::MAX)));
        }
        let claims = [process.id, process.parent].map(|id| self.claims.get(&id));
        let mut claims = claims.into_iter().flatten().flat_map(|claims| claims.iter().rev());
        if let Some((during, test)) = claims.find(|(during, _)| during.contains(&process.start)) {
            return Some((test.clone(), Some(*during.end())));
        }
        let fork = process.fork?;
        Some((self.casts.get(&fork.parent)?.of(fork.owner).clone(), None))
    }

    fn by_threads(&self, process: &Identity) -> Cast {
        let Identity { launch, threads, .. } = process;
        let mut cast = Cast {
            tests: HashMap::new(),
            rest: Runner::Unattributed { binary: None },
            claimed_until: None,
        };
        let Some(Role::Tests(binary)) = self.role(launch) else {
            if self.role(launch).is_none() && launch.is_named("rust_out") {
                cast.rest = Runner::DocTests;
            }
            return cast;
        };
        cast.rest = Runner::Unattributed { binary: Some(binary.clone()) };
        // A test that starts its own program to run a helper test is the one that does the work.
        if self.running.get(&process.parent) == Some(&launch.program) {
            return cast;
        }
        let mut uses = HashMap::<&String, usize>::new();
        threads.names.values().for_each(|name| *uses.entry(name).or_default() += 1);
        for (&owner, name) in &threads.names {
            if uses[name] == 1 && self.programs[&launch.program].tests.contains(name) {
                cast.tests
                    .insert(owner, Runner::Test { binary: binary.clone(), name: name.clone() });
            }
        }
        for owner in &threads.ended_helpers {
            let test = cast.tests.get(owner).cloned();
            cast.tests.extend(test.map(|test| (owner | HELPERS, test)));
        }
        cast
    }

    fn role(&self, launch: &Launch) -> Option<&Role> {
        self.programs.get(&launch.program)?.role.as_ref()
    }
}
