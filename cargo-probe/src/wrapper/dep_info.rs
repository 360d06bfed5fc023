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
    /// Replaces a part of paths.
    pub fn rename(&mut self, old: &str, new: &str) {
        self.renamings.push((escaped(old), escaped(new)));
    }

    /// Each is a name and a value. Call it before a path in the value is renamed.
    pub fn rename_variable(&mut self, old: (&str, &str), new: (&str, &str)) {
        self.renamings.push((variable_line(old.0, Some(old.1)), variable_line(new.0, Some(new.1))));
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
            lines.push(variable_line(name, std::env::var(name).ok().as_deref()));
        }
        files::replace(file, (lines.join("\n") + "\n").as_bytes())
    }
}

/// The files that `list` names. Each has a rule of its own, with nothing after the colon.
pub fn sources(list: &str) -> Vec<PathBuf> {
    let paths =
        list.lines().filter(|line| !line.starts_with('#')).filter_map(|it| it.strip_suffix(':'));
    paths.map(|path| path.replace("\\ ", " ").into()).collect()
}

fn variable_line(name: &str, value: Option<&str>) -> String {
    let value = value.map(|it| format!("={}", it.replace('\\', "\\\\")));
    format!("# env-dep:{name}{}", value.unwrap_or_default())
}

fn escaped(path: &str) -> String {
    path.replace(' ', "\\ ")
}
