//! The user's workspace as Cargo sees it, and our folder inside its target folder.

mod overrides;
mod resolve;
mod settings;
mod targets;

pub use resolve::Resolved;
pub use targets::{RUNTIME_PACKAGE, runtime_key, takes_agent, takes_probes};

use crate::cargo_args::CargoArgs;
use crate::{cargo, files};
use anyhow::{Context, Result};
use cargo_metadata::{Metadata, MetadataCommand, Package};
use overrides::Overrides;
use std::fs::File;
use std::path::{Path, PathBuf};

/// The flags that any Cargo command needs in order to see the workspace as the build will.
pub const CONTEXT_FLAGS: &[&str] =
    &["--config", "--frozen", "--locked", "--manifest-path", "--offline", "-Z"];

const CACHE_TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n";

pub struct Workspace {
    pub root: PathBuf,
    /// The manifest that Cargo starts from, which decides the packages selected by default.
    pub manifest: PathBuf,
    /// Cargo's target folder.
    pub target: PathBuf,
    /// Where everything of ours goes, usually `target/probe`.
    pub folder: PathBuf,
    /// Whether its programs record their counts for coverage.
    pub records: bool,
    pub overrides: Overrides,
    metadata: Metadata,
}

impl Workspace {
    pub fn find(args: &CargoArgs) -> Result<Self> {
        let ask =
            |words: &[&str]| cargo::stdout(cargo::command(words).args(args.only(CONTEXT_FLAGS)));
        let manifest = ask(&["locate-project", "--message-format=plain"])?;
        let metadata = ask(&["metadata", "--format-version=1", "--no-deps"])?;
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
        let manifest = files::normalize(Path::new(manifest.trim_end_matches(['\r', '\n'])));
        let overrides = Overrides::read(args)?;
        Ok(Self { root, manifest, target, folder, records: true, overrides, metadata })
    }

    /// The same workspace with another mirror and build, so that `trace` and `profile` leave those
    /// of coverage fresh.
    pub fn for_events(self) -> Self {
        Self { folder: self.folder.join("events"), records: false, ..self }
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
