//! Builds the workspace with the agent, and runs nothing.

use super::Programs;
use crate::build::{Build, Products};
use crate::cargo_args::CargoArgs;
use crate::cli::Reach;
use crate::commands::diagnosis;
use crate::commands::runner::Runner;
use crate::data::mutants;
use crate::imprint::{FileNames, Imprint};
use crate::source::{Inventory, Purpose, SourceFile, Valued, Wanted};
use crate::workspace::Workspace;
use crate::{cargo, status};
use anyhow::{Context, Result, bail};
use cargo_metadata::Message;
use cargo_metadata::diagnostic::Diagnostic;
use probe_core::SyntaxTag;
use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// Cargo's code for a failed build.
pub const FAILED: i32 = 101;

/// The flags that change how Cargo builds, but not what.
const MANNER_FLAGS: &[&str] = &["--color", "--jobs", "--quiet", "--verbose", "-j"];

pub struct Builder<'a> {
    pub workspace: &'a Workspace,
    pub args: &'a CargoArgs,
    pub reach: &'a Reach,
    /// The members' source.
    pub inventory: Inventory,
    /// Whether the functions with values also lend their variables to a debugger.
    pub lends: bool,
    runner: Runner,
    build: Build<'a>,
    wanted: Wanted,
    _products: Products,
}

pub struct Built {
    pub succeeded: bool,
    pub errors: Vec<Diagnostic>,
    /// The programs with the agent that Cargo builds for tests to start.
    pub helpers: Vec<PathBuf>,
    /// The source of the programs, by its path in reports.
    pub files: BTreeMap<String, SourceFile>,
    pub names: FileNames,
    pub programs: Programs,
}

impl<'a> Builder<'a> {
    pub fn new(
        workspace: &'a Workspace,
        args: &'a CargoArgs,
        reach: &'a Reach,
        tags: &[SyntaxTag],
    ) -> Result<Self> {
        if reach.include_build_script {
            bail!(
                "build scripts cannot be traced, profiled or debugged; --include-build-script is for coverage"
            );
        }
        let runner = if args.chooses_tests() { Runner::Test } else { Runner::Run };
        let kinds = tags.iter().map(|tag| match tag {
            SyntaxTag::Statement | SyntaxTag::Call | SyntaxTag::Loop => "statements",
            SyntaxTag::Branch => "branches",
            SyntaxTag::Condition => "conditions",
            _ => "functions",
        });
        let kinds = BTreeSet::from_iter(kinds.chain(["functions"])).into_iter().map(Into::into);
        let purpose =
            Purpose::Events { kinds: kinds.collect(), values: Valued::NONE, lends: false };
        let build =
            Build::prepare(workspace, (reach, None), &purpose, (args, &runner.profile(args)))?;
        let wanted = Wanted { purpose, ..workspace.wanted(true)? };
        let (inventory, _products) = (build.survey(&wanted)?, Products::keep(workspace)?);
        Ok(Self {
            workspace,
            args,
            reach,
            inventory,
            lends: false,
            runner,
            build,
            wanted,
            _products,
        })
    }

    /// Writes the mutant `id` into what the compiler is shown, if one is given.
    pub fn with_mutant(mut self, id: Option<&str>) -> Result<Self> {
        if let Some(id) = id {
            let mutant = mutants::find_in_source(&self.workspace.root, &self.inventory, id)?;
            status::step("Mutating", format_args!("{}: {}", mutant.section, mutant.description));
            self.wanted.mutant = Some((mutant.section.file().to_owned(), mutant.exact));
            self.inventory = self.build.survey(&self.wanted)?;
        }
        Ok(self)
    }

    /// Runs what was built last.
    pub fn run(&self) -> Command {
        self.runner.run(Some(&self.build.environment), self.args, false)
    }

    /// Builds without values. `None` is a failure, which has been explained.
    pub fn build_plain(&self) -> Result<Option<Built>> {
        let Self { workspace, runner, args, .. } = *self;
        let built = self.build(Valued::NONE, Stdio::inherit())?;
        if built.succeeded {
            return Ok(Some(built));
        }
        for text in built.errors.iter().filter_map(|error| error.rendered.as_ref()) {
            let _ = write!(anstream::stderr(), "{text}");
        }
        if !built.errors.is_empty() {
            diagnosis::code_ran(runner, FAILED, workspace, &self.build, args)?;
        }
        Ok(None)
    }

    /// Warnings are left for the run, at which Cargo repeats them.
    pub fn build(&self, values: Valued, progress: Stdio) -> Result<Built> {
        let Self { workspace, runner, args, .. } = *self;
        let mut binary = None;
        if runner == Runner::Run && !args.has("--bin") && !args.has("--example") {
            let Some(name) = workspace.default_binary(&self.build.resolved) else {
                bail!(
                    "there is not exactly one binary to run; choose with --bin NAME or --example \
                     NAME, or run tests with --lib, --test NAME or --tests"
                );
            };
            binary = Some(format!("--bin={name}"));
        }
        let mut wanted = self.wanted.clone();
        if let Purpose::Events { values: chosen, lends, .. } = &mut wanted.purpose {
            *lends = self.lends && !matches!(&values, Valued::Only(none) if none.is_empty());
            *chosen = values;
        }
        self.build.give_orders(&wanted, &self.inventory)?;
        let mut command = runner.build(Some(&self.build.environment), args);
        command.args(binary).args(args.only(MANNER_FLAGS)).arg("--message-format=json");
        let output = cargo::capture(command.stderr(progress))?;

        let (mut helpers, mut imprints, mut programs) =
            (Vec::new(), Vec::new(), Programs::default());
        for message in Message::parse_stream(&output.stdout[..]).flatten() {
            let Message::CompilerArtifact(artifact) = message else { continue };
            let Some(program) = artifact.executable else { continue };
            programs.add(program.as_ref(), artifact.target.name);
            let contents =
                std::fs::read(&program).with_context(|| format!("cannot read {program}"))?;
            let own = Imprint::all_in(&contents, &workspace.root);
            if runner == Runner::Test && !artifact.profile.test && !own.is_empty() {
                helpers.push(program.into());
            }
            imprints.extend(own);
        }
        let errors = diagnosis::errors_in(&output.stdout);
        helpers.sort();
        let names = FileNames::new(&workspace.root, &imprints);
        let files = imprints.into_iter().flat_map(|imprint| imprint.inventory.files).collect();
        Ok(Built { succeeded: output.status.success(), errors, helpers, files, names, programs })
    }
}
