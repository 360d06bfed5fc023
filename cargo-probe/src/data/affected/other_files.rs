//! Who may read a file that is not Rust source: Cargo, the compiler, a build script or a test.

use super::checkout::Checkout;
use super::code::{Entry, Id};
use super::impact::{Depth, Impact};
use super::{compiler_inputs, embeddings, snapshots};
use crate::files::normalize;
use crate::source::{self, PieceKind};
use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

/// What configures Cargo, rustup or nextest, in the workspace's folder or one above.
const SETTINGS: [&str; 7] = [
    "Cargo.toml",
    "Cargo.lock",
    ".cargo/config",
    ".cargo/config.toml",
    ".config/nextest.toml",
    "rust-toolchain",
    "rust-toolchain.toml",
];

pub struct OtherFiles<'a> {
    checkout: &'a Checkout,
    compiled: OnceCell<HashMap<PathBuf, BTreeSet<PathBuf>>>,
}

impl<'a> OtherFiles<'a> {
    pub fn new(checkout: &'a Checkout) -> Self {
        Self { checkout, compiled: OnceCell::new() }
    }

    pub fn follow(&self, impact: &mut Impact, path: &str, cause: &str) {
        let file = normalize(&self.checkout.root.join(path));
        let is_built = self.follow_into_build(impact, &file, cause);
        if self.checkout.ignored.is_match(path) {
            impact.select.affected.ignored_in_vain.extend(is_built.then(|| path.to_owned()));
        } else if !self.is_for_cargo(&file) && !snapshots::follow(impact, &file, cause) {
            self.follow_into_tests(impact, &file, cause);
            let is_data = !self.is_rust_of_a_member(&file);
            impact.select.affected.ignorable.extend(is_data.then(|| path.to_owned()));
        }
    }

    /// A source file can be read as text too.
    pub fn follow_source(&self, impact: &mut Impact, path: &str) {
        let (file, cause) = (normalize(&self.checkout.root.join(path)), format!("{path} changed"));
        embeddings::follow(impact, &file, &cause);
        let is_reader = |it: &Entry| {
            names(it, &file)
                && it.kind != PieceKind::FileModule
                && it.mentions().iter().all(|it| it.embedded.is_empty())
        };
        for (id, _) in impact.code.all().filter(|(_, it)| is_reader(it)) {
            impact.touch(id, Depth::Running, &cause);
        }
        if self.checkout.ignored.is_match(path) {
            impact.select.affected.ignored_in_vain.insert(path.to_owned());
        }
    }

    fn is_for_cargo(&self, file: &Path) -> bool {
        let mut folders = self
            .checkout
            .root
            .ancestors()
            .chain(self.checkout.members.values().map(|it| &*it.folder));
        let is_code = file.ends_with("Cargo.toml") || file.extension().is_some_and(|it| it == "rs");
        folders.any(|folder| SETTINGS.iter().any(|name| folder.join(name) == file))
            || is_code && self.checkout.outsiders.iter().any(|it| file.starts_with(it))
    }

    fn compiled(&self) -> &HashMap<PathBuf, BTreeSet<PathBuf>> {
        let Checkout { root, target_folder, .. } = self.checkout;
        self.compiled.get_or_init(|| compiler_inputs::find(root, target_folder))
    }

    fn holds_inputs(&self, impact: &Impact, folder: &Path) -> bool {
        let mut sources =
            impact.code.inventory.files.keys().map(|it| normalize(&self.checkout.root.join(it)));
        sources.any(|it| it.starts_with(folder))
            || self
                .compiled()
                .keys()
                .chain(&self.checkout.outsiders)
                .any(|it| it.starts_with(folder))
    }

    fn is_rust_of_a_member(&self, file: &Path) -> bool {
        file.extension().is_some_and(|it| it == "rs") && self.checkout.owner_of(file).is_some()
    }

    /// Returns whether the build reads the file.
    fn follow_into_build(&self, impact: &mut Impact, file: &Path, cause: &str) -> bool {
        if self.is_for_cargo(file) {
            impact
                .select
                .affected
                .add_everything(&format!("{cause}, and it can alter how anything is built or run"));
            return true;
        }
        if file.is_dir() && self.holds_inputs(impact, file) {
            // Git names only the folder of a submodule or a link.
            impact
                .select
                .affected
                .add_everything(&format!("{cause}, and the build reads files in it"));
            return true;
        }
        let mut known = embeddings::follow(impact, file, cause);
        for (id, entry) in impact.code.all().filter(|(_, it)| leads_to(it, file)) {
            let is_script = |it: &source::Target| {
                it.is_build_script
                    && impact.code.packages_of(entry.file).any(|own| own == it.package)
                    && impact
                        .code
                        .crates_of(entry.file)
                        .any(|own| self.checkout.root.join(&own.root_file) == it.root_file)
            };
            let is_macro = |it: &source::Target| {
                it.is_proc_macro
                    && !entry.is_for_tests()
                    && impact.code.packages_of(entry.file).any(|own| own == it.package)
            };
            if self.checkout.targets.iter().any(|it| is_script(it) || is_macro(it))
                || impact.macros.anywhere_in(id).unknown.is_some()
            {
                impact.give_up(id, cause, "names the file, and may read it during the build");
                known.push(id);
            }
        }
        let mut is_built = !known.is_empty();
        for root_file in self.compiled().get(file).into_iter().flatten() {
            let name = source::display_path(&self.checkout.root, root_file);
            let is_explained = |id: &Id| {
                impact.code.crates_of(impact.entry(*id).file).any(|it| it.root_file == name)
            };
            if !known.iter().any(is_explained) {
                let why = format!("{cause}, and the compiler read it for {name}");
                match impact.code.inventory.files.get(&name) {
                    Some(root) => impact.select.file(root, &why),
                    None => impact
                        .select
                        .package(self.checkout.owner_of(root_file).unwrap_or_default(), &why),
                }
            }
            is_built = true;
        }
        if let Some(owner) =
            self.checkout.owner_of(file).filter(|_| !is_built && self.is_rust_of_a_member(file))
        {
            impact.select.package(
                owner,
                &format!("{cause}, and it may be a module that the counts do not know"),
            );
            is_built = true;
        }
        is_built
    }

    /// Cargo starts a test and a build script in the folder of its package.
    fn follow_into_tests(&self, impact: &mut Impact, file: &Path, cause: &str) {
        let Some(owner) = self.checkout.owner_of(file) else {
            return impact
                .select
                .affected
                .add_everything(&format!("{cause}, and any test may read it"));
        };
        impact.select.package(owner, &format!("{cause}, and the code of {owner} may read it"));
        let code = impact.code;
        for (id, entry) in
            code.all().filter(|(_, it)| code.packages_of(it.file).any(|it| it != owner))
        {
            if names(entry, file) || may_leave_its_package(entry) {
                impact.give_up(id, cause, "has a path that may lead to the file");
            }
        }
    }
}

fn may_leave_its_package(entry: &Entry) -> bool {
    let climbs = ["parent", "ancestors", "pop"].iter().any(|it| entry.has_method(it));
    let has_start =
        entry.has_name("current_dir") || entry.strings().any(|it| it == "CARGO_MANIFEST_DIR");
    let is_embedding = entry.mentions().iter().any(|it| !it.embedded.is_empty());
    climbs && has_start
        || entry.has_name("workspace_root")
        || entry.strings().any(|it| {
            it.contains("WORKSPACE")
                || !is_embedding && it.split(['/', '\\']).any(|part| part == "..")
        })
}

/// The steps of a path that is written in a string, without those that lead up.
fn steps(text: &str) -> PathBuf {
    text.split(['/', '\\'])
        .filter(|it| !matches!(*it, "" | "." | "..") && !it.starts_with('$'))
        .collect()
}

/// Whether one of its strings is the end of the file's path.
fn names(entry: &Entry, file: &Path) -> bool {
    entry.strings().any(|text| is_end_of(text, file))
}

fn is_end_of(text: &str, path: &Path) -> bool {
    let steps = steps(text.rsplit('=').next().unwrap_or(text).trim());
    steps.file_name().is_some() && path.ends_with(steps)
}

/// The same, or of a folder above it.
fn leads_to(entry: &Entry, file: &Path) -> bool {
    let is_module = entry.kind == PieceKind::FileModule || entry.kind == PieceKind::Macro;
    let folders = file.ancestors().take_while(|it| !it.join("Cargo.toml").is_file());
    !is_module && folders.into_iter().any(|path| names(entry, path))
}
