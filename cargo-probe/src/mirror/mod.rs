//! The copy of the workspace that Cargo builds, with the attributes and the runtime added.
//!
//! It repeats each file's whole path: `/a/b/src/lib.rs` is `mirror/a/b/src/lib.rs`. So a relative
//! path keeps its meaning even where it leaves the workspace.

mod agent;
mod manifests;
mod packages;
mod plan;
mod surroundings;
mod sync;

use crate::files;
use crate::runtime::Runtime;
use crate::source::Survey;
use crate::workspace::{Workspace, runtime_key, takes_probes};
use anyhow::Result;
use cargo_metadata::Package;
use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

/// The text of each file that differs in the mirror, by the absolute path of its original.
type Edits = BTreeMap<PathBuf, String>;

pub struct Mirror {
    folder: PathBuf,
    /// Cargo needs these after the user's own flags, to resolve the mirror.
    pub flags: Vec<String>,
}

impl Mirror {
    /// The mirror in `folder`, up to date or not.
    pub fn inside(folder: &Path) -> Self {
        Self { folder: folder.join("mirror"), flags: Vec::new() }
    }

    /// Brings the mirror up to date, writing only what changed.
    pub fn update(workspace: &Workspace, survey: &Survey, runtime: &Runtime) -> Result<Self> {
        let mirror = Self::inside(&workspace.folder);
        let packages = packages::find(workspace)?;
        let mut edits = manifests::edit(workspace, &packages, runtime, &mirror)?;
        for (path, text) in &survey.spliced {
            edits.insert(files::normalize(&workspace.root.join(path)), text.clone());
        }
        use_the_runtime(workspace, &mut edits);
        agent::link(workspace, &packages, runtime, &mirror, &mut edits)?;
        let plan = plan::make(workspace, &packages.trees, edits, &mirror)?;
        sync::apply(&plan, &mirror, &workspace.folder.join("mirror.index"))?;
        Ok(Self { flags: manifests::patch_flags(workspace, &packages, &mirror)?, ..mirror })
    }

    /// Where the absolute path `original` is in the mirror.
    pub fn path_of(&self, original: &Path) -> PathBuf {
        self.folder.join(below_the_top(original))
    }

    /// The path from the workspace's root, with forward slashes, of a file that the compiler named.
    pub fn users_path(&self, root: &Path, spelled: &str) -> Option<String> {
        let root = self.path_of(root);
        let path = files::normalize(&root.join(spelled));
        let relative = self.holds(&path).then(|| pathdiff::diff_paths(path, root))??;
        Some(relative.to_string_lossy().replace('\\', "/"))
    }

    pub fn holds(&self, path: &Path) -> bool {
        path.starts_with(&self.folder)
    }
}

/// An absolute path as a relative one, with a Windows drive as its first folder.
fn below_the_top(path: &Path) -> PathBuf {
    let names = path.components().filter_map(|component| match component {
        Component::RootDir => None,
        Component::Prefix(drive) => {
            Some(drive.as_os_str().to_string_lossy().replace([':', '\\', '?'], "").into())
        }
        other => Some(other.as_os_str().to_owned()),
    });
    names.collect()
}

/// Keeps `unused_crate_dependencies` from blaming a crate without probes for our dependency.
fn use_the_runtime(workspace: &Workspace, edits: &mut Edits) {
    for package in workspace.members().iter().filter(|package| takes_probes(package)) {
        let name = runtime_key(package).replace('-', "_");
        for target in package.targets.iter().filter(|target| !target.is_custom_build()) {
            let path = files::normalize(target.src_path.as_std_path());
            let Ok(text) = files::read(&path) else { continue };
            if lints_unused_dependencies(workspace, package, &text) {
                *edits.entry(path).or_insert(text) += &format!("\nextern crate {name} as _;\n");
            }
        }
    }
}

/// Whether that lint may be on in the crate whose root file has `text`.
fn lints_unused_dependencies(workspace: &Workspace, package: &Package, text: &str) -> bool {
    let names_lint = |text: &str| text.replace('-', "_").contains("unused_crate_dependencies");
    let file_names_lint = |path: &Path| files::read(path).is_ok_and(|text| names_lint(&text));
    names_lint(text)
        || file_names_lint(package.manifest_path.as_std_path())
        || file_names_lint(&workspace.root.join("Cargo.toml"))
        || file_names_lint(&workspace.root.join(".cargo/config.toml"))
        || std::env::var("RUSTFLAGS").is_ok_and(|flags| names_lint(&flags))
}
