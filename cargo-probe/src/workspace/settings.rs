//! `[package.metadata.probe]` and `[workspace.metadata.probe]`.

use super::{Workspace, folder_of};
use crate::source::Wanted;
use anyhow::{Context, Result};
use globset::Glob;
use serde::Deserialize;
use std::path::Path;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
struct Settings {
    /// Globs of files and folders, from the folder of the manifest.
    #[serde(default)]
    exclude: Vec<String>,
}

impl Workspace {
    pub fn wanted(&self, include_tests: bool) -> Result<Wanted> {
        let packages = self.members().iter().map(|it| ("package", folder_of(it), &it.metadata));
        let workspace = ("workspace", &*self.root, &self.metadata.workspace_metadata);
        let mut globs = Vec::new();
        for (table, folder, metadata) in packages.chain([workspace]) {
            let Some(settings) = metadata.get("probe") else { continue };
            let prefix = pathdiff::diff_paths(folder, &self.root).unwrap_or_default();
            add_exclusions(&mut globs, settings, &prefix).with_context(|| {
                format!("bad [{table}.metadata.probe] in {}", folder.join("Cargo.toml").display())
            })?;
        }
        Ok(Wanted { excluded_files: globs, include_tests, names_strays: true, ..Wanted::default() })
    }
}

fn add_exclusions(
    globs: &mut Vec<String>,
    settings: &serde_json::Value,
    prefix: &Path,
) -> Result<()> {
    for pattern in Settings::deserialize(settings)?.exclude {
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
