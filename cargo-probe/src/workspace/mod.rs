//! The user's workspace as Cargo sees it, and our folder inside its target folder.

mod config;
mod resolve;
mod settings;
mod targets;

pub use config::Compilers;
pub use resolve::Resolved;
pub use targets::RUNTIME_PACKAGE;

use crate::cargo_args::CargoArgs;
use crate::{cargo, files};
use anyhow::{Context, Result};
use cargo_metadata::{Metadata, MetadataCommand, Package};
use std::fs::File;
use std::path::{Path, PathBuf};

/// The flags that any Cargo command needs in order to see the workspace as the build will.
pub const CONTEXT_FLAGS: &[&str] =
    &["--config", "--frozen", "--locked", "--manifest-path", "--offline", "-Z"];

const CACHE_TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n";

pub struct Workspace {
    pub root: PathBuf,
    /// Cargo's target folder.
    pub target: PathBuf,
    /// Where everything of ours goes, usually `target/probe`.
    pub folder: PathBuf,
    metadata: Metadata,
}

impl Workspace {
    pub fn find(args: &CargoArgs) -> Result<Self> {
        let mut ask = cargo::command(&["metadata", "--format-version=1", "--no-deps"]);
        let metadata = cargo::stdout(ask.args(args.only(CONTEXT_FLAGS)))?;
        let metadata = MetadataCommand::parse(metadata).context("cannot read `cargo metadata`")?;

        let root = PathBuf::from(&metadata.workspace_root);
        let target = args.value("--target-dir").unwrap_or(metadata.target_directory.as_os_str());
        let target = files::normalize(&std::path::absolute(target).context("bad --target-dir")?);
        let mut folder = target.join("probe");
        if !target.starts_with(&root) {
            // Other workspaces may share this target folder.
            let name = root.file_name().unwrap_or_default().to_string_lossy();
            let hash = xxhash_rust::xxh3::xxh3_64(root.as_os_str().as_encoded_bytes());
            folder.push(format!("{name}-{:08x}", hash as u32));
        }
        Ok(Self { root, target, folder, metadata })
    }

    /// Where `trace`, `profile` and `debug` keep their files.
    pub fn events(&self) -> PathBuf {
        self.folder.join("events")
    }

    /// Where `mutants` keeps its files.
    pub fn mutants(&self) -> PathBuf {
        self.folder.join("mutants")
    }

    /// The folder of the request to the agents, and of their answers.
    pub fn exchange(&self) -> PathBuf {
        self.events().join("exchange")
    }

    /// A Cargo that a test starts does not inherit `--target-dir`, so there may be two.
    pub fn target_folders(&self) -> [PathBuf; 2] {
        [self.target.clone(), self.metadata.target_directory.clone().into()]
    }

    /// Keeps other runs out of our folder until the result is dropped.
    pub fn lock(&self) -> Result<File> {
        // Cargo keeps backups out of a target folder only if it creates the folder itself.
        if !self.target.exists() {
            files::write_if_changed(&self.target.join("CACHEDIR.TAG"), CACHE_TAG)?;
        }
        files::lock(&self.folder)
    }

    pub fn members(&self) -> &[Package] {
        &self.metadata.packages
    }

    pub fn is_virtual(&self) -> bool {
        !self.members().iter().any(|package| folder_of(package) == self.root)
    }

    /// Whether `build.build-dir` is set, which `--target-dir` does not override.
    pub fn has_separate_build_folder(&self) -> bool {
        self.metadata
            .build_directory
            .as_ref()
            .is_some_and(|it| *it != self.metadata.target_directory)
    }
}

pub fn folder_of(package: &Package) -> &Path {
    package.manifest_path.parent().expect("a manifest is in a folder").as_std_path()
}
