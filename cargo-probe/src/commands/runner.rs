//! The command lines with which Cargo runs, or only builds, the user's code.

use crate::build::Environment;
use crate::cargo;
use crate::cargo_args::CargoArgs;
use std::process::Command;

/// The flags that decide what is built. They are spelled alike for every runner.
const BUILD_FLAGS: &[&str] = &[
    "--all",
    "--all-features",
    "--all-targets",
    "--bench",
    "--benches",
    "--bin",
    "--bins",
    "--config",
    "--example",
    "--examples",
    "--exclude",
    "--features",
    "--ignore-rust-version",
    "--lib",
    "--no-default-features",
    "--package",
    "--release",
    "--target",
    "--test",
    "--tests",
    "--workspace",
    "-Z",
];

/// The flags that say where Cargo finds the workspace and its dependencies.
const PLACE_FLAGS: &[&str] = &["--frozen", "--locked", "--manifest-path", "--offline"];

/// The flags of Cargo, nextest and libtest that leave no test out. Any other word may.
const UNFILTERING_FLAGS: &[&str] = &[
    "--",
    "--all",
    "--all-features",
    "--all-targets",
    "--cargo-profile",
    "--color",
    "--config",
    "--features",
    "--ignore-rust-version",
    "--include-ignored",
    "--jobs",
    "--message-format",
    "--no-capture",
    "--no-default-features",
    "--no-fail-fast",
    "--nocapture",
    "--package",
    "--profile",
    "--quiet",
    "--release",
    "--show-output",
    "--target",
    "--target-dir",
    "--test-threads",
    "--verbose",
    "--workspace",
    "-Z",
    "-j",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runner {
    Test,
    Nextest,
    NextestArchive,
    Run,
    Build,
}

impl Runner {
    fn subcommand(self) -> Command {
        cargo::command(match self {
            Self::Test => &["test"],
            Self::Nextest => &["nextest", "run"],
            Self::NextestArchive => &["nextest", "archive"],
            Self::Run => &["run"],
            Self::Build => &["build"],
        })
    }

    fn profile_flag(self) -> &'static str {
        if matches!(self, Self::Nextest | Self::NextestArchive) {
            "--cargo-profile"
        } else {
            "--profile"
        }
    }

    /// The name of Cargo's profile. Those that share a folder count as one.
    pub fn profile(self, args: &CargoArgs) -> String {
        let named = args.value(self.profile_flag()).map(|name| name.to_string_lossy());
        match named.as_deref().or(args.has("--release").then_some("release")) {
            None | Some("test") => "dev".to_owned(),
            Some("bench") => "release".to_owned(),
            Some(name) => name.replace(|c: char| !c.is_alphanumeric(), "_"),
        }
    }

    /// What the user asked for. Only tests that are built already need no `probed`.
    pub fn run(self, probed: Option<&Environment>, args: &CargoArgs, run_all: bool) -> Command {
        let mut command = self.subcommand();
        aim(&mut command, probed, args);
        let has_chosen = args.except(&[]).any(|word| {
            let word = word.to_string_lossy();
            let name = word.split('=').next().unwrap_or_default();
            ["--no-fail-fast", "--nff", "--fail-fast", "--ff", "--max-fail", "--no-run"]
                .contains(&name)
        });
        if run_all && self != Self::Run && !has_chosen {
            command.arg("--no-fail-fast");
        }
        command.args(args.except(&["--target-dir"])).args(&args.tail);
        command
    }

    /// Whether `args` are sure to run every test of the selected packages.
    pub fn runs_every_test(self, args: &CargoArgs) -> bool {
        let known = [UNFILTERING_FLAGS, PLACE_FLAGS].concat();
        let mut words = args.except(&known).chain(args.tail.iter().cloned());
        self != Self::Run
            && words.all(|word| {
                let word = word.to_string_lossy();
                word.split('=').next().is_some_and(|name| known.contains(&name))
            })
    }

    /// Builds what [`Self::run`] does and runs nothing: with probes, or else as written.
    pub fn build(self, probed: Option<&Environment>, args: &CargoArgs) -> Command {
        // `--doc` cannot be combined with `--no-run`, and needs only the library.
        let builds_tests = !matches!(self, Self::Run | Self::Build) && !args.has("--doc");
        let mut command =
            cargo::command(if builds_tests { &["test", "--no-run"] } else { &["build"] });
        aim(&mut command, probed, args);
        command.args(args.only(PLACE_FLAGS)).args(args.only(BUILD_FLAGS));
        if args.has("--doc") {
            command.arg("--lib");
        }
        if let Some(profile) = args.value(self.profile_flag()) {
            command.arg("--profile").arg(profile);
        }
        command
    }

    /// Succeeds if the runner exists and understands the flags: it reads them before `--help`.
    pub fn check_usage(self, args: &CargoArgs) -> Command {
        let mut command = self.subcommand();
        command.args(args.except(&[])).arg("--help");
        command
    }
}

fn aim(command: &mut Command, probed: Option<&Environment>, args: &CargoArgs) {
    match probed.and_then(|probed| probed.own_target.as_ref()) {
        Some(folder) => command.arg("--target-dir").arg(folder),
        None => command.args(args.only(&["--target-dir"])),
    };
    command.envs(probed.iter().flat_map(|probed| probed.variables.clone()));
    // Under an outer nextest, every count would go to the outer test. Its settings stay.
    for (name, _) in std::env::vars_os() {
        if name.to_str().is_some_and(describes_an_outer_test) {
            command.env_remove(name);
        }
    }
}

fn describes_an_outer_test(variable: &str) -> bool {
    let is_nested = std::env::var_os("NEXTEST_RUN_ID").is_some();
    matches!(variable, "NEXTEST" | "NEXTEST_BINARY_ID" | "NEXTEST_TEST_NAME")
        || (is_nested && variable.starts_with("NEXTEST_"))
}
