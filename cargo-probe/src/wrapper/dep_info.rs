//! Edits the compiler's list of a crate's sources, by which Cargo judges freshness.

use crate::files;
use anyhow::Result;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct DepInfo {
    /// Each text with the one that takes its place.
    renamings: Vec<(String, String)>,
    sources: Vec<PathBuf>,
    variables: Vec<&'static str>,
}

impl DepInfo {
    /// Paths have their spaces escaped, but not the values of variables.
    pub fn rename(&mut self, old: &str, new: &str) {
        self.renamings.extend([(escaped(old), escaped(new)), (old.to_owned(), new.to_owned())]);
    }

    pub fn add_source(&mut self, path: &Path) {
        self.sources.push(path.to_owned());
    }

    /// Makes the crate stale for a Cargo in whose environment `name` has another value.
    pub fn add_variable(&mut self, name: &'static str) {
        self.variables.push(name);
    }

    /// A compiler that failed early has written no list.
    pub fn apply(&self, file: &Path) -> Result<()> {
        if !file.exists() {
            return Ok(());
        }
        let text = files::read(file)?;
        let text = self.renamings.iter().fold(text, |text, (old, new)| text.replace(old, new));
        let mut added = String::new();
        for source in &self.sources {
            added += &format!(" {}", escaped(files::utf8(source)?));
        }
        let is_rule = |line: &str| !line.starts_with('#') && line.contains(": ");
        let mut lines: Vec<String> = text
            .lines()
            .map(|line| line.to_owned() + if is_rule(line) { &added } else { "" })
            .collect();
        for name in &self.variables {
            let value = std::env::var(name).map(|it| format!("={}", it.replace('\\', "\\\\")));
            lines.push(format!("# env-dep:{name}{}", value.unwrap_or_default()));
        }
        files::replace(file, (lines.join("\n") + "\n").as_bytes())
    }
}

fn escaped(path: &str) -> String {
    path.replace(' ', "\\ ")
}
