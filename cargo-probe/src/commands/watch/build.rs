//! Builds the mirror with the agent, and runs nothing.

use crate::cargo_args::CargoArgs;
use crate::commands::diagnosis;
use crate::commands::runner::Runner;
use crate::mirror::Mirror;
use crate::runtime::{Runtime, agent};
use crate::source::{self, Purpose, Survey};
use crate::workspace::{Resolved, Workspace, takes_agent};
use crate::{cargo, files};
use anyhow::{Context, Result, bail};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use cargo_metadata::{Artifact, Message, MetadataCommand};
use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;
use std::process::Stdio;

/// Cargo's code for a failed build.
pub const FAILED: i32 = 101;

/// The flags that change how Cargo builds, but not what.
const MANNER_FLAGS: &[&str] = &["--color", "--jobs", "--quiet", "--verbose", "-j"];

pub struct Builder<'a> {
    pub workspace: &'a Workspace,
    pub runner: Runner,
    pub args: &'a CargoArgs,
    resolved: Resolved,
    runtime: Runtime,
    kinds: Vec<&'static str>,
}

pub struct Built {
    pub mirror: Mirror,
    /// The arguments with which to run it.
    pub args: CargoArgs,
    pub succeeded: bool,
    pub errors: Vec<Diagnostic>,
    /// The executables that have the agent.
    pub programs: Vec<PathBuf>,
}

impl<'a> Builder<'a> {
    pub fn new(workspace: &'a Workspace, args: &'a CargoArgs, tags: &[String]) -> Result<Self> {
        let runner = if args.chooses_tests() { Runner::Test } else { Runner::Run };
        let resolved = workspace.resolve(args)?;
        let runtime = Runtime::provide(workspace, &resolved, args)?;
        let kinds = tags.iter().map(|tag| match &tag[..] {
            "statement" | "call" | "loop" => "statements",
            "branch" => "branches",
            "condition" => "conditions",
            _ => "functions",
        });
        let kinds = Vec::from_iter(kinds.chain(["functions"]).collect::<BTreeSet<_>>());
        Ok(Self { workspace, runner, args, resolved, runtime, kinds })
    }

    /// The source, in which the functions at these files and lines capture their values.
    pub fn survey(&self, values: BTreeSet<(String, u32)>) -> Result<Survey> {
        let mut wanted = self.workspace.wanted(true)?;
        wanted.purpose = Purpose::Events { kinds: self.kinds.clone(), values };
        source::survey(&self.workspace.root, &self.workspace.targets(&self.resolved), &wanted)
    }

    /// Builds without values. `None` is a failure, which has been explained.
    pub fn build_plain(&self) -> Result<Option<Built>> {
        let Self { workspace, runner, args, .. } = *self;
        let built = self.build(&self.survey(BTreeSet::new())?, Stdio::inherit())?;
        if built.succeeded {
            return Ok(Some(built));
        }
        for text in built.errors.iter().filter_map(|error| error.rendered.as_ref()) {
            let _ = write!(anstream::stderr(), "{text}");
        }
        if built.errors.is_empty() {
            self.check_dependencies(&built.mirror)?;
        } else {
            diagnosis::code_ran(runner, FAILED, workspace, &self.resolved, &built.mirror, args)?;
        }
        Ok(None)
    }

    /// Warnings are left for the run, at which Cargo repeats them.
    pub fn build(&self, survey: &Survey, progress: Stdio) -> Result<Built> {
        let Self { workspace, runner, args, .. } = *self;
        let mut binary = None;
        if runner == Runner::Run && !args.has("--bin") && !args.has("--example") {
            let Some(name) = workspace.default_binary(&self.resolved) else {
                bail!(
                    "there is not exactly one binary to run; choose with --bin NAME or --example \
                     NAME, or run tests with --lib, --test NAME or --tests"
                );
            };
            binary = Some(format!("--bin={name}"));
        }
        let mirror = Mirror::update(workspace, survey, &self.runtime)?;
        let args = self.with_package_ids(&mirror)?;
        let mut command = runner.build(workspace, Some(&mirror), &args);
        command.args(binary).args(args.only(MANNER_FLAGS)).arg("--message-format=json");
        let output = cargo::capture(command.stderr(progress))?;

        let (mut errors, mut programs) = (Vec::new(), Vec::new());
        for message in Message::parse_stream(&output.stdout[..]).flatten() {
            match message {
                Message::CompilerMessage(it)
                    if matches!(
                        it.message.level,
                        DiagnosticLevel::Error | DiagnosticLevel::Ice
                    ) =>
                {
                    errors.push(it.message);
                }
                Message::CompilerArtifact(it) if self.has_agent(&it, &mirror) => {
                    programs.extend(it.executable.map(PathBuf::from));
                }
                _ => {}
            }
        }
        programs.sort();
        Ok(Built { mirror, args, succeeded: output.status.success(), errors, programs })
    }

    /// `-p memchr` would be ambiguous, since the agent brings a package of that name too.
    fn with_package_ids(&self, mirror: &Mirror) -> Result<CargoArgs> {
        let mut args = self.args.clone();
        if args.has("--package") {
            let mut command = cargo::command(&["metadata", "--format-version=1", "--no-deps"]);
            command.arg("--manifest-path").arg(mirror.path_of(&self.workspace.manifest));
            let text = cargo::stdout(command.args(args.only(&["--config", "-Z"])))?;
            let metadata = MetadataCommand::parse(text).context("cannot read `cargo metadata`")?;
            args.replace_values("--package", |name| {
                let member = metadata.packages.iter().find(|it| name == it.name.as_str())?;
                Some(member.id.repr.clone().into())
            });
        }
        Ok(args)
    }

    fn has_agent(&self, artifact: &Artifact, mirror: &Mirror) -> bool {
        let root = files::normalize(artifact.target.src_path.as_std_path());
        self.workspace.members().iter().any(|package| {
            package.targets.iter().any(|target| {
                mirror.path_of(&files::normalize(target.src_path.as_std_path())) == root
                    && takes_agent(package, target)
            })
        })
    }

    /// The user's own workspace has been resolved, so a failure here is due to what we added.
    fn check_dependencies(&self, mirror: &Mirror) -> Result<()> {
        let mut tree = cargo::command(&["tree", "--depth=0"]);
        tree.arg("--manifest-path").arg(mirror.path_of(&self.workspace.manifest));
        tree.args(self.args.only(&["--config", "-Z"])).args(&mirror.flags);
        if !cargo::capture(tree.args(self.args.is_offline().then_some("--offline")))?
            .status
            .success()
        {
            bail!(
                "`trace`, `profile` and `debug` add {} to the build, and Cargo cannot get them; run once \
                 with the network and without --offline, or add them to your vendor folder",
                agent::NEEDS
            );
        }
        Ok(())
    }
}
