//! Follows a change from a piece to those that name it, until it ends in functions with counts.

use super::code::{Code, Entry, Id};
use super::hits::Hits;
use super::macros::Macros;
use super::scopes::Scopes;
use super::selecting::Selector;
use crate::source::PieceKind;
use std::collections::{HashSet, VecDeque};

/// How much of a piece may mean something else.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Depth {
    /// What it does when it runs, but not what it compiles to. A file that it reads is an example.
    Running,
    Body,
    Whole,
}

/// Which macros are taken to mention a name that their calls do not show.
#[derive(Clone, Copy, PartialEq)]
pub enum Suspects {
    None,
    Unknown,
    /// Also the well-known ones from outside the standard library.
    All,
}

pub struct Impact<'a> {
    pub code: &'a Code<'a>,
    pub macros: &'a Macros<'a>,
    hits: &'a Hits<'a>,
    pub select: Selector<'a>,
    pending: VecDeque<(Id, Depth, String)>,
    seen: HashSet<(Id, Depth)>,
    /// Each cause is explained once for each set of crates that it selects.
    explained: HashSet<(String, &'a [usize], bool)>,
}

impl<'a> Impact<'a> {
    pub fn new(code: &'a Code<'a>, macros: &'a Macros<'a>, hits: &'a Hits<'a>) -> Self {
        let (pending, seen, explained) = Default::default();
        Self { code, macros, hits, select: Selector::new(code), pending, seen, explained }
    }

    pub fn scopes(&self) -> Scopes<'a> {
        Scopes { code: self.code, macros: self.macros }
    }

    pub fn entry(&self, id: Id) -> &'a Entry<'a> {
        &self.code.entries[id]
    }

    /// `cause` is the change that the user made.
    pub fn touch(&mut self, id: Id, depth: Depth, cause: &str) {
        if self.seen.insert((id, depth)) {
            self.pending.push_back((id, depth, cause.to_owned()));
        }
    }

    /// Selects all that is built from the piece. `obstacle` follows its name in the note.
    pub fn give_up(&mut self, id: Id, cause: &str, obstacle: &str) {
        let entry = self.entry(id);
        self.select.affected.includes_doc_tests |= entry.has_name("doctest");
        if self.explained.insert((cause.to_owned(), &entry.file.crates, entry.is_for_tests())) {
            let what = entry.describe();
            let why = match cause.starts_with(&what) {
                true => format!("{cause}, and it {obstacle}"),
                false => format!("{cause}, which can affect {what}, and that {obstacle}"),
            };
            self.select.piece(id, &why);
        }
    }

    pub fn settle(&mut self) {
        while let Some((id, depth, cause)) = self.pending.pop_front() {
            self.follow(id, depth, &cause);
        }
    }

    fn follow(&mut self, id: Id, depth: Depth, cause: &str) {
        let (entry, head) = (self.entry(id), self.macros.in_head(id));
        // An exported function's body is counted like any other.
        let is_counted = depth != Depth::Whole && self.hits.is_measured(id);
        let escape = if is_counted { head.unknown.as_ref() } else { head.escape() };
        match &entry.kind {
            PieceKind::Macro => self.touch_users(id, cause),
            _ if escape.is_some() && !(is_counted && depth == Depth::Running) => {
                self.holds(id, cause, escape.map_or("", |it| it))
            }
            _ if entry.owner.as_ref().is_some_and(|it| !it.is_inherent) && !is_counted => {
                self.give_up(
                    id,
                    cause,
                    "is part of a trait or its impl, which code can use without naming it",
                );
            }
            PieceKind::Function => self.follow_function(id, depth, cause),
            PieceKind::Value => self.touch_users(id, cause),
            PieceKind::Import(_) if !entry.is_glob() => {
                self.touch_users(id, cause);
                self.bring_into_scope(id, cause);
            }
            PieceKind::Import(_) => self.give_up(id, cause, "can bring any name into scope"),
            PieceKind::Type | PieceKind::Alias => {
                self.give_up(id, cause, "is a type, which code can use without naming it")
            }
            _ => self.give_up(id, cause, "can act on code that does not name it"),
        }
    }

    pub fn holds(&mut self, id: Id, cause: &str, word: &str) {
        self.give_up(
            id,
            cause,
            &format!("holds `{word}`, which can act on code that does not call it"),
        );
    }

    fn follow_function(&mut self, id: Id, depth: Depth, cause: &str) {
        let entry = self.entry(id);
        if !entry.is_for_tests() {
            for package in self.code.packages_of(entry.file) {
                for user in self.code.checkout.users_while_building(package) {
                    let why = format!(
                        "{cause}, and a build script or procedural macro of {user} may run that code"
                    );
                    self.select.package(user, &why);
                }
            }
        }
        if self.hits.is_measured(id) {
            self.select.tests_that_ran(id, cause);
        }
        let is_evaluated = entry.is_const_fn && depth != Depth::Running;
        if self.is_test(id) {
            self.select_test(id, cause);
        } else if entry.name == "main" && (depth == Depth::Whole || !self.hits.is_measured(id)) {
            self.give_up(id, cause, "starts a program");
        } else if depth == Depth::Whole || is_evaluated || !self.hits.is_measured(id) {
            self.touch_users(id, cause);
        }
        // The body decides on the size of a future or an `impl Trait`, even if it never runs.
        if depth != Depth::Running
            && (entry.in_head.names.contains("async") || entry.head.contains("-> impl "))
        {
            self.touch_where(entry, cause, |it| it.has_name("size_of_val"));
        }
    }

    pub fn is_test(&self, id: Id) -> bool {
        let entry = self.entry(id);
        entry.kind == PieceKind::Function
            && ["test", "tokio::test"].iter().any(|it| entry.in_head.attributes.contains(*it))
    }

    fn select_test(&mut self, id: Id, cause: &str) {
        let entry = self.entry(id);
        let is_raw = |it: &Entry| {
            it.is_raw
                && it.shares_crate_with(entry)
                && entry.module.split("::").any(|name| name == it.name)
        };
        let is_named = self.scopes().has_one_path(entry)
            && !entry.is_raw
            && !self.code.entries.iter().any(is_raw);
        match self.code.binaries_of(entry.file).as_deref() {
            Some([binary]) if is_named => {
                let path = entry.module.split("::").skip(1).chain([&*entry.name]);
                if self.code.lone.get(&id) != Some(&false) {
                    self.select.affected.add_test(binary, &Vec::from_iter(path).join("::"));
                }
            }
            _ => self.give_up(id, cause, "is a test whose full name is not certain"),
        }
        self.touch_mentions(id, self.scopes().allowed_to_name(entry), Suspects::None, cause);
        // A test can start its own program to run another.
        self.touch_where(entry, cause, |it| {
            it.shares_crate_with(entry) && it.has_name("current_exe")
        });
    }

    /// Touches the running of those pieces downstream of `entry` that pass `test`.
    fn touch_where(&mut self, entry: &Entry<'a>, cause: &str, test: impl Fn(&Entry) -> bool) {
        for id in self.code.downstream_of(entry) {
            if test(self.entry(id)) {
                self.touch(id, Depth::Running, cause);
            }
        }
    }

    pub fn touch_users(&mut self, id: Id, cause: &str) {
        let entry = self.entry(id);
        let is_wide = entry.owner.is_some() || self.scopes().is_ambient(entry);
        let is_exported = entry.is_public || entry.in_head.attributes.contains("macro_export");
        self.select.affected.includes_doc_tests |= is_exported && !entry.is_for_tests();
        let suspects = if is_wide { Suspects::All } else { Suspects::Unknown };
        self.touch_mentions(id, self.scopes().allowed_to_name(entry), suspects, cause);
    }

    /// Touches each of `among` that may mention the name of that piece.
    pub fn touch_mentions(&mut self, named: Id, among: Vec<Id>, suspects: Suspects, cause: &str) {
        let (entry, name) = (self.entry(named), &*self.entry(named).name);
        let is_member = entry.owner.is_some() && entry.kind != PieceKind::Trait;
        let is_value =
            matches!(entry.kind, PieceKind::Function | PieceKind::Value | PieceKind::Macro);
        for id in self.in_both_versions(among).filter(|&id| id != named && name != "_") {
            let (other, unseen) = (self.entry(id), self.macros.anywhere_in(id));
            let [in_head, in_body] = other
                .mentions()
                .map(|it| it.names.contains(name) || is_member && it.methods.contains(name));
            let may_hide = suspects != Suspects::None || self.scopes().may_have_inner_glob(id);
            match (&other.kind, &unseen.unknown) {
                (PieceKind::Import(path), _) if is_value => {
                    let imports_it =
                        !is_member && path.last().is_some_and(|it| it == name) && !other.is_glob();
                    // Its users mention the same name, unless it gives another.
                    if imports_it && (other.name != name || suspects == Suspects::None) {
                        self.touch(id, Depth::Whole, cause);
                    }
                }
                _ if in_head => self.touch(id, Depth::Whole, cause),
                (PieceKind::Macro, _) => {}
                _ if in_body => self.touch_body(id, cause),
                (_, Some(unknown)) if may_hide => {
                    self.give_up(
                        id,
                        cause,
                        &format!("holds `{unknown}`, whose expansion may name `{name}`"),
                    );
                }
                _ if unseen.calls_methods && suspects == Suspects::All => {
                    self.touch_body(id, cause)
                }
                _ => {}
            }
        }
    }

    /// The others are edits themselves, and have no meaning in one version to compare.
    fn in_both_versions(&self, pieces: Vec<Id>) -> impl Iterator<Item = Id> + use<'a> {
        let lone = &self.code.lone;
        pieces.into_iter().filter(move |id| !lone.contains_key(id))
    }

    /// For a body whose text is the same, but may mean something else.
    pub fn touch_body(&mut self, id: Id, cause: &str) {
        match self.macros.in_body(id).escape() {
            Some(word) => self.holds(id, cause, word),
            None => self.touch(id, Depth::Body, cause),
        }
    }

    /// A trait in scope can win over the method that a call meant before.
    pub fn bring_into_scope(&mut self, import: Id, cause: &str) {
        let entry = self.entry(import);
        if !self.scopes().may_import_a_trait(entry) {
            return;
        }
        self.select.affected.includes_doc_tests |= entry.is_public;
        for id in self.in_both_versions(self.scopes().with_in_scope(entry)) {
            let (other, unseen) = (self.entry(id), self.macros.anywhere_in(id));
            let calls =
                unseen.has_method_call || other.mentions().iter().any(|it| it.has_method_call);
            if other.kind != PieceKind::Macro
                && (calls || unseen.calls_methods || unseen.unknown.is_some())
            {
                let what =
                    format!("the tests that ran method calls in {} are selected", entry.module);
                self.select
                    .affected
                    .explain(&what, &format!("{cause}, and that may bring a trait into scope"));
                self.touch_body(id, cause);
            }
        }
    }
}
