//! The texts that the compiler is shown in place of a crate's files.

use super::shadow::Layout;
use super::sparing::{self, Spared};
use crate::files;
use crate::source::{RUNTIME_ALIAS, Spelling, Survey, Target, display_path};
use anyhow::{Context, Result};
use probe_syntax::Rule;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

pub struct View {
    /// All but the texts.
    pub layout: Layout,
    /// What the root gains after its last line.
    pub ending: String,
    /// Whether the root may have a public item that is no procedural macro.
    pub can_export: bool,
    texts: BTreeMap<PathBuf, Vec<u8>>,
    root_file: PathBuf,
    /// The name under which the crate is given the runtime.
    runtime: String,
    /// Where text was put round each rule of a macro.
    rule_ends: Vec<(Rule, PathBuf, Range<usize>)>,
}

impl View {
    pub fn new(
        survey: &Survey,
        root: &Path,
        target: &Target,
        spelling: &Spelling,
        mut layout: Layout,
    ) -> Result<Self> {
        for route in &survey.detours.routes {
            layout.open(route);
        }
        survey.detours.originals.iter().for_each(|(name, original)| layout.link(name, original));
        let absolute = |path: &Path| files::normalize(&root.join(path));
        let spliced =
            survey.spliced.iter().map(|(path, text)| (absolute(path), text.clone().into()));
        let (mut texts, root_file) = (
            BTreeMap::from_iter(spliced),
            absolute(display_path(root, &target.root_file).as_ref()),
        );
        if !texts.contains_key(&root_file) {
            let text = std::fs::read(&root_file);
            let text = text.with_context(|| format!("cannot read {}", root_file.display()))?;
            texts.insert(root_file.clone(), text);
        }
        let rule_ends = survey.rule_ends.iter().map(|(path, end)| {
            let (path, (first_line, last_line)) = (absolute(path), end.lines);
            let file = spelling.of(&path).to_string_lossy().into_owned();
            (Rule { file, first_line, last_line }, path, end.bytes.clone())
        });
        let (rule_ends, runtime) = (rule_ends.collect(), target.runtime.replace("::", ""));
        Ok(Self {
            layout,
            ending: String::new(),
            can_export: true,
            texts,
            root_file,
            runtime,
            rule_ends,
        })
    }

    pub fn root_text(&self) -> &[u8] {
        &self.texts[&self.root_file]
    }

    pub fn rules(&self) -> BTreeSet<Rule> {
        self.rule_ends.iter().map(|(rule, ..)| rule.clone()).collect()
    }

    pub fn layout(&self, spared: &Spared) -> Layout {
        let mut layout = self.layout.clone();
        for (path, text) in &self.texts {
            let mut text = text.clone();
            for (rule, _, bytes) in self.rule_ends.iter().filter(|(_, own, _)| own == path) {
                if spared.unwrapped.contains(rule) {
                    blank(&mut text, bytes.clone());
                }
            }
            layout
                .write(path, if *path == self.root_file { self.root(text, spared) } else { text });
        }
        layout
    }

    fn root(&self, mut text: Vec<u8>, spared: &Spared) -> Vec<u8> {
        if let (Some(limit), Ok(root)) = (&spared.recursion_limit, str::from_utf8(&text)) {
            text = sparing::with_recursion_limit(root, limit).into();
        }
        let (mut ending, runtime) = (self.ending.clone(), &self.runtime);
        if let Some(table) = spared.table() {
            let unit = format!("unit!(__PROBE_SPARED __probe_spared 0 {table:?} \"\")");
            ending += &format!("const _: () = {{ {runtime}::__private::{unit}; }};\n");
        }
        if !self.rule_ends.is_empty() {
            // Were a macro to write this, it could not take the place of a name from a glob.
            let alias = format!("extern crate {runtime} as {RUNTIME_ALIAS};");
            ending += &if self.can_export {
                format!("#[doc(hidden)] pub {alias}\n")
            } else {
                format!("{alias} const _: Option<{RUNTIME_ALIAS}::__private::UnitRef> = None;\n")
            };
        }
        text.extend(ending.as_bytes());
        text
    }
}

/// Every column stays where the crate's imprint has it. What is inserted is ASCII.
fn blank(text: &mut [u8], bytes: Range<usize>) {
    text[bytes].fill(b' ');
}
