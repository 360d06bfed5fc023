//! Where a name can be seen, and what a `use` leads to. Whatever cannot be resolved may be anything.

use super::code::{Code, Entry, Id};
use super::macros::Macros;
use super::vocabulary::{PRELUDE, STD_CRATES, STD_MACROS, STD_TYPES};
use crate::source::PieceKind;
use std::collections::BTreeSet;

/// Of the imports that are followed from one to the next.
const MAX_STEPS: usize = 8;

#[derive(Clone, Copy)]
pub struct Scopes<'a> {
    pub code: &'a Code<'a>,
    pub macros: &'a Macros<'a>,
}

impl<'a> Scopes<'a> {
    /// The pieces whose code may refer to `entry`. A macro's code stands wherever it is called.
    pub fn allowed_to_name(self, entry: &Entry<'a>) -> Vec<Id> {
        let mut found = self.code.downstream_of(entry);
        if !entry.is_public && entry.kind != PieceKind::Macro && self.has_one_path(entry) {
            found.retain(|&id| {
                let other = &self.code.entries[id];
                let is_below = other
                    .module
                    .strip_prefix(&entry.module)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with("::"));
                other.kind == PieceKind::Macro
                    || other.shares_crate_with(entry) && (is_below || !self.has_one_path(other))
            });
        }
        found
    }

    /// Those of them that have `entry` in scope: in its module, or through globs.
    pub fn with_in_scope(self, entry: &Entry<'a>) -> Vec<Id> {
        let mut found = self.allowed_to_name(entry);
        if !self.has_one_path(entry) {
            return found;
        }
        let mut modules = BTreeSet::from([&*entry.module]);
        loop {
            let known = modules.len();
            for &id in &found {
                if self.may_import_all_of(id, &modules) {
                    modules.insert(&self.code.entries[id].module);
                }
            }
            if modules.len() == known {
                break;
            }
        }
        found.retain(|&id| {
            let other = &self.code.entries[id];
            modules.contains(&*other.module)
                || other.kind == PieceKind::Macro
                || !self.has_one_path(other)
                || self.may_have_inner_glob(id)
        });
        found
    }

    /// Whether a glob in one of its blocks may hide the names of its module.
    pub fn may_have_inner_glob(self, id: Id) -> bool {
        let entry = &self.code.entries[id];
        entry.mentions().iter().any(|it| it.has_glob)
            || entry.kind == PieceKind::Function && self.macros.in_body(id).has_glob
    }

    fn may_import_all_of(self, id: Id, modules: &BTreeSet<&str>) -> bool {
        let entry = &self.code.entries[id];
        match &entry.kind {
            PieceKind::Import(path) if entry.is_glob() && !self.is_outside(entry, path) => {
                let named = self.contents_at(entry, path);
                named.first().is_some_and(|it| modules.contains(&*it.module))
                    || named.is_empty() && !self.is_enum(entry, path)
            }
            PieceKind::Other => {
                let unseen = self.macros.in_head(id);
                entry.in_head.has_glob || unseen.has_glob || unseen.unknown.is_some()
            }
            _ => false,
        }
    }

    /// Whether the module of `entry` could have another thing by that name without it.
    pub fn may_shadow(self, entry: &Entry<'a>) -> bool {
        // A constant also turns a binding of its name into a pattern.
        let may_be_a_binding = matches!(entry.kind, PieceKind::Value | PieceKind::Type)
            && !entry.name.starts_with(char::is_uppercase);
        self.is_ambient(entry)
            || may_be_a_binding
            || entry.kind == PieceKind::Macro
            || !self.has_one_path(entry)
            || self.code.in_module(&entry.module).any(|(id, it)| {
                let hides_glob = it.kind == PieceKind::Other
                    && (it.in_head.has_glob || self.macros.in_head(id).has_glob);
                it.shares_crate_with(entry) && (it.is_glob() || hides_glob)
            })
    }

    /// Whether its name means something in every module.
    pub fn is_ambient(self, entry: &Entry<'a>) -> bool {
        let name = &*entry.name;
        let mut members =
            self.code.packages_of(entry.file).filter_map(|it| self.code.checkout.members.get(it));
        let is_crate_or_macro = STD_CRATES.has(name)
            || STD_MACROS.has(name)
            || members.any(|it| it.externs.contains_key(name));
        PRELUDE.has(name) || entry.kind != PieceKind::Function && is_crate_or_macro
    }

    /// Whether the module of `entry` is known, and its file is not compiled as another one too.
    pub fn has_one_path(self, entry: &Entry<'a>) -> bool {
        !self.code.ambiguous.contains(entry.path)
    }

    pub fn may_import_a_trait(self, import: &Entry<'a>) -> bool {
        !self.is_no_trait(import, MAX_STEPS)
    }

    fn is_no_trait(self, entry: &Entry<'a>, steps: usize) -> bool {
        let path = match &entry.kind {
            PieceKind::Trait => return false,
            PieceKind::Import(path) => path,
            _ => return true,
        };
        let Some((name, parent)) = path.split_last() else { return false };
        if path.iter().find(|it| !it.is_empty()).is_some_and(|root| STD_CRATES.has(root)) {
            return name.starts_with(char::is_lowercase) || STD_TYPES.has(name);
        }
        let found = self.definitions(entry, parent, name);
        steps > 0 && !found.is_empty() && found.iter().all(|it| self.is_no_trait(it, steps - 1))
            || self.is_enum(entry, parent)
    }

    fn is_enum(self, from: &Entry<'a>, path: &[String]) -> bool {
        let Some((name, parent)) = path.split_last() else { return false };
        let found = self.definitions(from, parent, name);
        !found.is_empty() && found.iter().all(|it| it.kind == PieceKind::Type)
    }

    fn definitions(self, from: &Entry<'a>, parent: &[String], name: &str) -> Vec<&'a Entry<'a>> {
        let inside = self.contents_at(from, parent).into_iter();
        let is_meant =
            |it: &&Entry| it.name == name && (it.owner.is_none() || it.kind == PieceKind::Trait);
        inside.filter(is_meant).filter(|it| !std::ptr::eq(*it, from)).collect()
    }

    fn is_outside(self, from: &Entry<'a>, path: &[String]) -> bool {
        let root = path.iter().find(|it| !it.is_empty());
        root.is_some_and(|it| STD_CRATES.has(it) || self.code.is_foreign_crate(from, it))
            && self.contents_at(from, path).is_empty()
    }

    /// What stands in the module that `path` means in a `use`. Nothing, if an alias is on the way.
    fn contents_at(self, from: &Entry<'a>, path: &[String]) -> Vec<&'a Entry<'a>> {
        let member = self
            .code
            .packages_of(from.file)
            .next()
            .and_then(|it| self.code.checkout.members.get(it));
        let from_root =
            member.and_then(|it| it.imports_from_root).filter(|_| self.has_one_path(from));
        let (Some(from_root), own) = (from_root, Vec::from_iter(from.module.split("::"))) else {
            return Vec::new();
        };
        let is_local = |name: &str| {
            self.code
                .in_module(&from.module)
                .any(|(_, it)| it.name == name && it.shares_crate_with(from))
        };
        let mut module = match path.first().map(String::as_str) {
            Some("self" | "super") => own,
            Some("crate") => own[..1].to_vec(),
            _ if from_root => own[..1].to_vec(),
            Some(root) if !is_local(root) => Vec::new(),
            _ => own,
        };
        let is_in_own_crate = !module.is_empty();
        let segments =
            path.iter().map(String::as_str).filter(|it| !matches!(*it, "" | "self" | "crate"));
        for segment in segments {
            match segment {
                "super" => module.truncate(module.len().saturating_sub(1)),
                name if module.is_empty() && self.code.is_foreign_crate(from, name) => {
                    return Vec::new();
                }
                name => module.push(name),
            }
        }
        // A program may have the name of the library beside it.
        let is_meant = |it: &&Entry<'a>| match is_in_own_crate {
            true => it.shares_crate_with(from),
            false => {
                self.code.crates_of(it.file).any(|own| own.binary_id.as_ref() == Some(&own.package))
            }
        };
        self.code.in_module(&module.join("::")).map(|(_, it)| it).filter(is_meant).collect()
    }
}
