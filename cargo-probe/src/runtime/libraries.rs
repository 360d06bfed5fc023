//! Has Cargo build our packages that need crates from a registry, apart from the user's workspace.

use super::Compiler;
use crate::{cargo, files};
use anyhow::{Context, Result, bail};
use cargo_metadata::{Artifact, Message};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::process::Command;

/// Where crates come from, and where what is built of them is kept.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Supply {
    pub cache: PathBuf,
    /// The user's folder, whose configuration may name the only registry within reach.
    pub project: PathBuf,
    pub is_offline: bool,
}

pub struct Package<'a> {
    pub folder: PathBuf,
    /// Its dependencies, for an error.
    pub needs: &'a str,
    pub compiler: &'a Compiler,
}

/// A manifest whose profiles leave nothing to the user's settings for `dev` and `release`.
pub fn manifest(name: &str, edition: &str, rest: &str) -> String {
    let (version, rust) = (env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_RUST_VERSION"));
    let profile = |name, level| {
        format!(
            "[profile.{name}]\ninherits = 'dev'\nopt-level = {level}\ndebug = false\n\
             debug-assertions = false\noverflow-checks = false\nincremental = false\n\
             lto = false\npanic = 'unwind'\n\
             build-override = {{ opt-level = 0, debug = false, debug-assertions = false }}\n"
        )
    };
    format!(
        "[package]\nname = '{name}'\nversion = '{version}'\nedition = '{edition}'\n\
         rust-version = '{rust}'\n[lints.rust]\nwarnings = 'allow'\n[workspace]\n{}{}{rest}",
        profile("quick", 0),
        profile("optimised", 3),
    )
}

impl Package<'_> {
    /// Returns what Cargo built. The caller holds the lock of the cache.
    pub fn build(&self, supply: &Supply, is_optimised: bool) -> Result<Vec<Artifact>> {
        let mut build = self.command("build", &self.fetch(supply)?)?;
        build.args(["--offline", "--message-format=json-render-diagnostics"]);
        build.args(["--profile", if is_optimised { "optimised" } else { "quick" }]);
        build.args(self.compiler.target.iter().flat_map(|target| ["--target", target]));
        let folder = supply.cache.join("build");
        build.env("CARGO_TARGET_DIR", &folder).env("CARGO_BUILD_BUILD_DIR", &folder);
        let messages = cargo::stdout(&mut build)?;
        let artifacts =
            Message::parse_stream(messages.as_bytes()).flatten().filter_map(|message| {
                if let Message::CompilerArtifact(artifact) = message {
                    Some(artifact)
                } else {
                    None
                }
            });
        Ok(artifacts.collect())
    }

    /// Gets the dependencies, and returns the folder from which Cargo found them.
    pub fn fetch(&self, supply: &Supply) -> Result<PathBuf> {
        // From outside the project, its source replacement does not apply: a vendor folder need not
        // have our dependencies.
        let inside = &*supply.project;
        let outside = inside.ancestors().last().unwrap_or(inside);
        let attempts = [
            (outside, true, super::embedded::LOCK),
            (outside, true, ""),
            (inside, true, ""),
            (outside, false, super::embedded::LOCK),
            (inside, false, ""),
        ];
        let mut complaint = String::new();
        for (place, offline, lock) in attempts {
            if !offline && supply.is_offline {
                break;
            }
            let lock_file = self.folder.join("Cargo.lock");
            files::remove(&lock_file)?;
            if !lock.is_empty() {
                files::write_if_changed(&lock_file, lock)?;
            }
            let mut fetch = self.command("fetch", place)?;
            fetch.args(["--target", self.compiler.triple()]).args(offline.then_some("--offline"));
            let output = cargo::capture(&mut fetch)?;
            if output.status.success() {
                return Ok(place.to_owned());
            }
            if place == outside {
                complaint = cargo::complaint(&output);
            }
        }
        bail!(
            "it needs {}; run once with the network and without --offline\n{complaint}",
            self.needs
        )
    }

    fn command(&self, subcommand: &str, place: &Path) -> Result<Command> {
        let mut command = cargo::command(&[subcommand]);
        command.arg("--manifest-path").arg(self.folder.join("Cargo.toml")).current_dir(place);
        command.env("RUSTC", self.compiler.real_program()?);
        // The user's flags and wrappers are meant for the user's code. The metadata keeps a crate
        // apart from the user's own copy of it, and the bitcode serves LTO.
        let own = ["-Cmetadata=probe", "-Cembed-bitcode=yes"].map(String::from);
        command
            .env("CARGO_ENCODED_RUSTFLAGS", [&own[..], &self.compiler.flags].concat().join("\x1f"));
        command.env("RUSTC_WRAPPER", "").env("RUSTC_WORKSPACE_WRAPPER", "");
        command.env_remove("CARGO_BUILD_TARGET");
        Ok(command)
    }
}

/// The file of `artifact` that has `extension`.
pub fn file_of<'a>(artifact: &'a Artifact, extension: &str) -> Result<&'a Path> {
    let file = artifact.filenames.iter().find(|file| file.extension() == Some(extension));
    Ok(file.with_context(|| format!("Cargo named no .{extension} file"))?.as_std_path())
}
