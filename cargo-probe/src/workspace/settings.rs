//! `[package.metadata.probe]` and `[workspace.metadata.probe]`.

use super::{Workspace, folder_of};
use crate::source::Wanted;
use anyhow::{Context, Result};
use globset::{Glob, GlobBuilder, GlobSet, GlobSetBuilder};
use serde::Deserialize;
use std::path::Path;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a table")]
struct Settings {
    /// Globs of files and folders, from the folder of the manifest.
    #[serde(default)]
    exclude: Vec<String>,
    /// The same, of those that no test reads.
    #[serde(default)]
    affected_ignore: Vec<String>,
}

impl Workspace {
    pub fn wanted(&self, include_tests: bool) -> Result<Wanted> {
        let globs = self.globs(|settings| settings.exclude)?;
        Ok(Wanted { excluded_files: globs, include_tests, names_strays: true, ..Wanted::default() })
    }

    /// Matches the paths, from the root, whose changes `affected` is told to pass over.
    pub fn ignored_by_affected(&self) -> Result<GlobSet> {
        let mut globs = GlobSetBuilder::new();
        for glob in self.globs(|settings| settings.affected_ignore)? {
            globs.add(GlobBuilder::new(&glob).literal_separator(true).build()?);
        }
        Ok(globs.build()?)
    }

    /// One list of every manifest, as globs from the root.
    fn globs(&self, list: fn(Settings) -> Vec<String>) -> Result<Vec<String>> {
        let packages = self.members().iter().map(|it| ("package", folder_of(it), &it.metadata));
        let workspace = ("workspace", &*self.root, &self.metadata.workspace_metadata);
        let mut globs = Vec::new();
        for (table, folder, metadata) in packages.chain([workspace]) {
            let Some(settings) = metadata.get("probe") else { continue };
            let prefix = pathdiff::diff_paths(folder, &self.root).unwrap_or_default();
            let mut add = || add_globs(&mut globs, list(Settings::deserialize(settings)?), &prefix);
            add().with_context(|| {
                format!("bad [{table}.metadata.probe] in {}", folder.join("Cargo.toml").display())
            })?;
        }
        Ok(globs)
    }
}

fn add_globs(globs: &mut Vec<String>, patterns: Vec<String>, prefix: &Path) -> Result<()> {
    for pattern in patterns {
        let mut parts: Vec<_> =
            prefix.iter().map(|it| globset::escape(&it.to_string_lossy())).collect();
        for part in pattern.split('/').filter(|part| !matches!(*part, "" | ".")) {
            if part == ".." && parts.last().is_some_and(|last| last != "..") {
                parts.pop();
            } else {
                parts.push(part.to_owned());
            }
        }
        let itself = parts.join("/");
        parts.push("**".to_owned());
        for glob in [itself, parts.join("/")] {
            Glob::new(&glob)?;
            globs.push(glob);
        }
    }
    Ok(())
}
