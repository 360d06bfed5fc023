//! What the macros and attributes in a piece may do that its text does not show.

use super::code::{Code, Entry, Id};
use super::vocabulary::{
    OUTWARD_ATTRIBUTES, PLAIN_ATTRIBUTES, STD_CRATES, STD_MACROS, TOOLS, WRAPPING_ATTRIBUTES,
};
use crate::source::{Mentions, PieceKind};
use std::collections::{BTreeSet, HashMap, HashSet};

#[derive(Clone, Default, PartialEq)]
pub struct Unseen {
    /// A macro whose expansion is not known. It may name anything, and define anything.
    pub unknown: Option<String>,
    /// What acts outside the piece though nothing names it, such as an `impl` in a body.
    pub outward: Option<String>,
    /// Whether a well-known macro may call methods, or use the prelude.
    pub calls_methods: bool,
    /// Whether a macro of the workspace expands to a method call.
    pub has_method_call: bool,
    /// Whether it expands to `line!()` or `column!()`.
    pub knows_position: bool,
    /// Whether it expands to the import of a glob.
    pub has_glob: bool,
}

impl Unseen {
    fn join(&mut self, other: Self) {
        self.unknown = self.unknown.take().or(other.unknown);
        self.outward = self.outward.take().or(other.outward);
        self.calls_methods |= other.calls_methods;
        self.knows_position |= other.knows_position;
        self.has_glob |= other.has_glob;
        self.has_method_call |= other.has_method_call;
    }

    /// The word through which a change can act outside the piece.
    pub fn escape(&self) -> Option<&String> {
        self.outward.as_ref().or(self.unknown.as_ref())
    }
}

pub struct Macros<'a> {
    code: &'a Code<'a>,
    /// The workspace's `macro_rules!`, by name.
    own: HashMap<&'a str, Unseen>,
    /// By crate, the names that a `use` takes from another project, with the path of each.
    imported: HashMap<(usize, &'a str), String>,
    /// The names under which the workspace may export procedural macros.
    procedural: HashSet<&'a str>,
    /// For each piece.
    in_head: Vec<Unseen>,
    in_body: Vec<Unseen>,
}

impl<'a> Macros<'a> {
    pub fn of(code: &'a Code<'a>) -> Self {
        let (own, imported, procedural) = Default::default();
        let mut macros =
            Self { code, own, imported, procedural, in_head: Vec::new(), in_body: Vec::new() };
        for entry in &code.entries {
            match &entry.kind {
                PieceKind::Macro => drop(macros.own.insert(&entry.name, Unseen::default())),
                PieceKind::Import(path) => {
                    let path = path.strip_prefix(&[String::new()]).unwrap_or(path);
                    if path.first().is_some_and(|root| code.is_foreign_crate(entry, root)) {
                        let names = entry.file.crates.iter().map(|&index| (index, &*entry.name));
                        macros.imported.extend(names.map(|name| (name, path.join("::"))));
                    }
                }
                _ if entry.in_head.attributes.iter().any(|it| it.starts_with("proc_macro")) => {
                    macros.procedural.insert(&entry.name);
                    if entry.in_head.attributes.contains("proc_macro_derive") {
                        let names = entry.in_head.names.iter().map(String::as_str);
                        macros
                            .procedural
                            .extend(names.filter(|it| it.starts_with(char::is_uppercase)));
                    }
                }
                _ => {}
            }
        }
        while macros.follow_own_macros() {}
        for entry in &code.entries {
            macros.in_head.push(macros.of_mentions(
                entry,
                &entry.in_head,
                entry.kind == PieceKind::Value,
            ));
            macros.in_body.push(macros.of_mentions(entry, &entry.in_body, true));
        }
        macros
    }

    pub fn in_head(&self, id: Id) -> &Unseen {
        &self.in_head[id]
    }

    pub fn in_body(&self, id: Id) -> &Unseen {
        &self.in_body[id]
    }

    pub fn anywhere_in(&self, id: Id) -> Unseen {
        let mut both = self.in_head[id].clone();
        both.join(self.in_body[id].clone());
        both
    }

    /// The text of the calls in a body that may act outside it.
    pub fn escaping_calls<'e>(&self, entry: &'e Entry<'a>) -> Vec<&'e String> {
        let escapes = |paths: &BTreeSet<String>| {
            paths.iter().any(|it| self.of_call(entry, it).escape().is_some())
        };
        entry
            .in_body
            .calls
            .iter()
            .filter(|(_, paths)| escapes(paths))
            .map(|(text, _)| text)
            .collect()
    }

    /// Returns whether it has learnt something.
    fn follow_own_macros(&mut self) -> bool {
        let mut has_grown = false;
        for entry in self.code.entries.iter().filter(|entry| entry.kind == PieceKind::Macro) {
            let mut unseen = self.own[&*entry.name].clone();
            unseen.join(self.of_mentions(entry, &entry.in_head, true));
            unseen.has_glob |= entry.in_head.has_glob;
            unseen.has_method_call |= entry.in_head.has_method_call;
            if entry.has_name("mod") {
                // The module's file may be one that the counts do not know.
                unseen.unknown.get_or_insert_with(|| format!("{}!", entry.name));
            }
            has_grown |= self.own.insert(&entry.name, unseen.clone()) != Some(unseen);
        }
        has_grown
    }

    fn of_mentions(&self, entry: &Entry<'a>, mentions: &Mentions, is_code: bool) -> Unseen {
        let mut unseen = Unseen::default();
        let is_exported =
            entry.kind != PieceKind::Macro && mentions.attributes.contains("macro_export");
        if is_code && mentions.names.contains("impl") || is_exported {
            unseen.outward = Some(if is_exported { "macro_export" } else { "impl" }.to_owned());
        }
        mentions.macros.iter().for_each(|path| unseen.join(self.of_call(entry, path)));
        // Stable Rust lets no macro be an inner attribute.
        if entry.kind != PieceKind::InnerAttributes {
            mentions.attributes.iter().for_each(|path| unseen.join(self.of_attribute(entry, path)));
        }
        unseen
    }

    /// `path` from its crate on, if a `use` says that it is another project's.
    fn in_full<'p>(&'p self, entry: &Entry<'a>, path: &'p str) -> &'p str {
        let found = entry.file.crates.iter().find_map(|&index| self.imported.get(&(index, path)));
        found.map_or(path.trim_start_matches("::"), String::as_str)
    }

    fn of_call(&self, entry: &Entry<'a>, written: &str) -> Unseen {
        let path = self.in_full(entry, written);
        let (root, name) = split(path);
        let is_foreign = root.is_some_and(|root| self.code.is_foreign_crate(entry, root));
        let is_of_std =
            |root| STD_CRATES.has(root) || !is_foreign && matches!(root, "mem" | "pin" | "ptr");
        let is_std = root.is_none_or(is_of_std) && STD_MACROS.has(name);
        let mut unseen = self.own.get(name).filter(|_| !is_foreign).cloned();
        if entry.mentions().iter().any(|it| it.own_macros.contains(written)) {
            unseen.get_or_insert_default();
        }
        let is_known = probe_syntax::is_known_macro(name);
        let mut unseen = match unseen {
            _ if self.procedural.contains(name) && !is_foreign => None,
            None if is_known || is_std => Some(Unseen::default()),
            own => own,
        }
        .unwrap_or_else(|| Unseen { unknown: Some(format!("{written}!")), ..Unseen::default() });
        unseen.calls_methods |= is_known && !is_std;
        unseen.knows_position |= is_std && matches!(name, "line" | "column");
        unseen
    }

    fn of_attribute(&self, entry: &Entry<'a>, written: &str) -> Unseen {
        let path = self.in_full(entry, written);
        let (root, name) = split(path);
        let is_own = self.procedural.contains(name);
        let is_standard = root
            .is_none_or(|root| STD_CRATES.has(root) || root == "serde" || root == "serde_derive");
        match root {
            Some(root) if TOOLS.has(root) => Unseen::default(),
            _ if !is_own && is_standard && PLAIN_ATTRIBUTES.has(name) => Unseen::default(),
            _ if !is_own && WRAPPING_ATTRIBUTES.has(path) => {
                Unseen { calls_methods: true, ..Unseen::default() }
            }
            None if OUTWARD_ATTRIBUTES.has(name) => {
                Unseen { outward: Some(format!("#[{name}]")), ..Unseen::default() }
            }
            _ => Unseen { unknown: Some(format!("#[{written}]")), ..Unseen::default() },
        }
    }
}

/// The first segment of a path that has several, and the last.
fn split(path: &str) -> (Option<&str>, &str) {
    (path.split_once("::").map(|(root, _)| root), path.rsplit("::").next().unwrap_or(path))
}
