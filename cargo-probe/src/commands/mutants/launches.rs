//! Learns how Cargo would start each test program, so that a mutant's tests can start without Cargo.
//!
//! Cargo is given this program as its runner, which notes its folder, variables and arguments and
//! runs nothing.

use super::cage::STACK_FACTOR;
use crate::cargo_args::CargoArgs;
use crate::runtime::Compiler;
use crate::workspace::Compilers;
use crate::{cargo, files};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

/// The file name under which Cargo runs this program.
const NAME: &str = files::program_name!("probe-note-launch");

/// It sets the stack of each test's thread, which otherwise has this many bytes.
const STACK_VARIABLE: &str = "RUST_MIN_STACK";
const USUAL_STACK: u64 = 2 << 20;

#[derive(Clone, Serialize, Deserialize)]
pub struct Launch {
    /// The words of the user's own runner.
    pub runner: Vec<OsString>,
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
    folder: PathBuf,
    variables: BTreeMap<OsString, OsString>,
}

impl Launch {
    /// As `command` would start.
    pub fn of(command: &Command) -> Result<Self> {
        let mut variables = BTreeMap::from_iter(std::env::vars_os());
        for (name, value) in command.get_envs() {
            match value {
                Some(value) => variables.insert(name.to_owned(), value.to_owned()),
                None => variables.remove(name),
            };
        }
        Ok(Self {
            runner: Vec::new(),
            program: command.get_program().into(),
            arguments: command.get_args().map(Into::into).collect(),
            folder: std::env::current_dir().context("cannot find the current folder")?,
            variables,
        })
    }

    /// It has none of the program's arguments yet.
    pub fn command(&self) -> Command {
        let mut words = self.runner.iter().map(Path::new).chain([&*self.program]);
        let mut command = Command::new(words.next().unwrap_or(&self.program));
        command.args(words).current_dir(&self.folder).env_clear().envs(&self.variables);
        let stack =
            self.variables.get(OsStr::new(STACK_VARIABLE)).and_then(|it| it.to_str()?.parse().ok());
        command.env(
            STACK_VARIABLE,
            STACK_FACTOR.saturating_mul(stack.unwrap_or(USUAL_STACK)).to_string(),
        );
        command
    }

    /// Printing a panic's backtrace takes far longer than most tests. An error keeps its own.
    pub fn silence_panics(&mut self) {
        let Some(value) = self.variables.remove(OsStr::new("RUST_BACKTRACE")) else { return };
        self.variables.entry("RUST_LIB_BACKTRACE".into()).or_insert(value);
    }

    /// Whether the user has asked libtest for one test at a time.
    pub fn is_serial(&self) -> bool {
        let words = self.arguments.join(" ".as_ref()).to_string_lossy().replace('=', " ") + " ";
        words.contains("--test-threads 1 ")
            || self
                .variables
                .iter()
                .any(|(name, value)| name == "RUST_TEST_THREADS" && value == "1")
    }
}

/// If `words` start with the path of our runner, notes the rest.
pub fn note_if_called(words: &[OsString]) -> Option<Result<i32>> {
    let [own, program, arguments @ ..] = words else { return None };
    let folder = Path::new(own).parent().filter(|_| Path::new(own).ends_with(NAME))?;
    let note = || {
        let launch = Launch::of(Command::new(program).args(arguments))?;
        // Cargo starts one after another.
        let path = folder.join(folder.read_dir()?.count().to_string());
        files::replace(&path, &postcard::to_stdvec(&launch)?)
    };
    Some(note().map(|()| 0))
}

/// Runs `cargo_test`, which builds. `None` if it fails. `scratch` is an empty folder of our own.
pub fn gather(
    cargo_test: &mut Command,
    args: &CargoArgs,
    scratch: &Path,
) -> Result<Option<Vec<Launch>>> {
    let compilers = Compilers::read(args)?;
    let targets = &compilers.targets;
    ensure!(targets.len() <= 1, "mutants can be run for only one --target at a time");
    let compiler = Compiler::new(&compilers.rustc, targets.first().cloned(), Vec::new())?;
    let variable = Compilers::runner_variable(compiler.triple());

    let link = scratch.join(NAME);
    files::create_folder(scratch)?;
    files::link(&files::this_program()?, &link)?;
    let status = cargo::status(cargo_test.env(&variable, link))?;
    cargo::follow_signal(status);
    if !status.success() {
        return Ok(None);
    }
    let runner = compilers.runner(compiler.triple(), &compiler.cfgs()?);
    let read = |number: usize| {
        let mut launch: Launch =
            postcard::from_bytes(&std::fs::read(scratch.join(number.to_string()))?)?;
        launch.variables.remove(OsStr::new(&variable));
        launch
            .variables
            .extend(std::env::var_os(&variable).map(|own| (variable.clone().into(), own)));
        Ok(Launch { runner: runner.to_vec(), ..launch })
    };
    let launches: Vec<Launch> =
        (1..scratch.read_dir()?.count()).map(read).collect::<Result<_>>()?;
    // They hold the user's variables.
    files::remove(scratch)?;
    ensure!(
        !launches.is_empty(),
        "Cargo has started no test program; if --config sets a runner, set {variable} instead"
    );
    Ok(Some(launches))
}
