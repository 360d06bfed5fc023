//! The pieces of every source file that the counts know, in both versions.

use super::checkout::Checkout;
use crate::source::{Crate, Inventory, Mentions, Piece, PieceKind, SourceFile, Treatment};
use std::collections::{BTreeSet, HashMap};
use std::ops::Deref;

/// The index of an [`Entry`].
pub type Id = usize;

pub struct Code<'a> {
    pub checkout: &'a Checkout,
    pub inventory: &'a Inventory,
    /// A piece that is the same in both versions is here once.
    pub entries: Vec<Entry<'a>>,
    /// The files whose module may have another path than the one that the counts give.
    pub ambiguous: BTreeSet<&'a str>,
    /// The pieces that only one version has, each with whether that is the one on disk.
    pub lone: HashMap<Id, bool>,
    by_module: HashMap<String, Vec<Id>>,
}

pub struct Entry<'a> {
    piece: Piece,
    pub path: &'a str,
    pub file: &'a SourceFile,
    /// From the crate's name on.
    pub module: String,
    /// Whether it is from the version of its file that the counts are from.
    pub was_counted: bool,
}

impl Deref for Entry<'_> {
    type Target = Piece;

    fn deref(&self) -> &Piece {
        &self.piece
    }
}

impl Entry<'_> {
    pub fn mentions(&self) -> [&Mentions; 2] {
        [&self.in_head, &self.in_body]
    }

    pub fn has_name(&self, name: &str) -> bool {
        self.mentions().iter().any(|it| it.names.contains(name))
    }

    pub fn has_method(&self, name: &str) -> bool {
        self.mentions().iter().any(|it| it.methods.contains(name))
    }

    pub fn strings(&self) -> impl Iterator<Item = &String> {
        self.mentions().into_iter().flat_map(|it| &it.strings)
    }

    pub fn is_glob(&self) -> bool {
        self.name == "*"
    }

    pub fn shares_crate_with(&self, other: &Self) -> bool {
        self.file.crates.iter().any(|index| other.file.crates.contains(index))
    }

    /// Whether no library or program has it, but only their tests, an example or a build script.
    pub fn is_for_tests(&self) -> bool {
        self.is_test_code || self.file.treatment == Treatment::TestCode
    }

    /// What a note calls it.
    pub fn describe(&self) -> String {
        let what = match &self.kind {
            PieceKind::Import(path) if self.is_glob() => format!("`use {}::*`", path.join("::")),
            PieceKind::Import(path) => format!("`use {}`", path.join("::")),
            PieceKind::Impl => "an `impl`".to_owned(),
            PieceKind::InnerAttributes => "an inner attribute".to_owned(),
            PieceKind::Macro => format!("`{}!`", self.name),
            _ if !self.name.is_empty() => format!("`{}`", self.name),
            _ => match self.in_head.calls.first().and_then(|(text, _)| text.split_once('!')) {
                Some((path, _)) => format!("a call of `{path}!`"),
                None => "an item".to_owned(),
            },
        };
        format!("{what} in {}", self.path)
    }
}

impl<'a> Code<'a> {
    pub fn new(checkout: &'a Checkout, inventory: &'a Inventory) -> Self {
        Self {
            checkout,
            inventory,
            entries: Vec::new(),
            ambiguous: BTreeSet::new(),
            lone: HashMap::new(),
            by_module: HashMap::new(),
        }
    }

    pub fn add(
        &mut self,
        (path, file): (&'a str, &'a SourceFile),
        piece: Piece,
        was_counted: bool,
    ) -> Id {
        let module =
            piece.modules.iter().fold(file.module.clone(), |path, it| format!("{path}::{it}"));
        self.by_module.entry(module.clone()).or_default().push(self.entries.len());
        self.entries.push(Entry { piece, path, file, module, was_counted });
        self.entries.len() - 1
    }

    /// Call it once every piece has been added.
    pub fn find_ambiguous_files(&mut self) {
        let declarations =
            Vec::from_iter(self.entries.iter().filter(|it| it.kind == PieceKind::FileModule));
        let declared = BTreeSet::from_iter(
            declarations.iter().map(|it| format!("{}::{}", it.module, it.name)),
        );
        // `#[path]` and `include!` can lead to a file that is a module already.
        let second_ways = self.entries.iter().filter(|it| {
            it.in_head.attributes.contains("path") || it.in_head.macros.contains("include")
        });
        let named = Vec::from_iter(
            second_ways.flat_map(|it| it.strings()).filter_map(|it| it.rsplit('/').next()),
        );
        let mut unsure = Vec::new();
        for (path, file) in &self.inventory.files {
            let is_root = self.crates_of(file).any(|own| own.root_file == *path);
            let is_named = path.rsplit('/').next().is_some_and(|name| named.contains(&name));
            if file.crates.len() != 1 || is_named || !is_root && !declared.contains(&file.module) {
                unsure.push((path, file));
            }
        }
        for (path, file) in &self.inventory.files {
            let is_below = |it: &SourceFile| {
                file.crates == it.crates && file.module.starts_with(&format!("{}::", it.module))
            };
            if unsure.iter().any(|(own, it)| *own == path || is_below(it)) {
                self.ambiguous.insert(path);
            }
        }
    }

    pub fn all(&self) -> impl Iterator<Item = (Id, &Entry<'a>)> {
        self.entries.iter().enumerate()
    }

    /// What stands in the modules of this path, in any crate.
    pub fn in_module(&self, module: &str) -> impl Iterator<Item = (Id, &Entry<'a>)> + use<'_, 'a> {
        self.by_module.get(module).into_iter().flatten().map(|&id| (id, &self.entries[id]))
    }

    pub fn crates_of(&self, file: &'a SourceFile) -> impl Iterator<Item = &'a Crate> + use<'a> {
        let crates = &self.inventory.crates;
        file.crates.iter().filter_map(move |&index| crates.get(index))
    }

    pub fn packages_of(&self, file: &'a SourceFile) -> impl Iterator<Item = &'a str> + use<'a> {
        self.crates_of(file).map(|own| &*own.package)
    }

    /// `None` if one of its crates is no program of tests.
    pub fn binaries_of(&self, file: &'a SourceFile) -> Option<Vec<String>> {
        self.crates_of(file).map(|own| own.binary_id.clone()).collect()
    }

    /// The pieces that are compiled with `entry`, or against it.
    pub fn downstream_of(&self, entry: &Entry<'a>) -> Vec<Id> {
        let packages = self.packages_of(entry.file).flat_map(|it| self.checkout.dependents(it));
        let packages: BTreeSet<&str> = packages.filter(|_| !entry.is_for_tests()).collect();
        let sees = |other: &Entry<'a>| {
            entry.shares_crate_with(other)
                || self.packages_of(other.file).any(|it| packages.contains(it))
        };
        self.all().filter(|(_, other)| sees(other)).map(|(id, _)| id).collect()
    }

    pub fn is_foreign_crate(&self, entry: &Entry<'a>, name: &str) -> bool {
        self.packages_of(entry.file).any(|package| self.checkout.is_foreign_crate(package, name))
    }
}
