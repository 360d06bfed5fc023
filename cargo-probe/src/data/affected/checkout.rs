//! The workspace as it is now: its packages, and which of them depend on which.

use crate::source::Target;
use crate::workspace::{Workspace, folder_of};
use anyhow::Result;
use cargo_metadata::{DependencyKind, Edition};
use globset::GlobSet;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

pub struct Checkout {
    pub root: PathBuf,
    pub(super) targets: Vec<Target>,
    pub(super) members: BTreeMap<String, Member>,
    /// The folders of the path dependencies that are no members.
    pub(super) outsiders: BTreeSet<PathBuf>,
    pub(super) target_folder: PathBuf,
    /// The files of counts. Like the builds, they are no changes.
    pub(super) saved: Vec<PathBuf>,
    /// The user's ignore list.
    pub(super) ignored: GlobSet,
}

pub(super) struct Member {
    pub folder: PathBuf,
    /// The members that it may depend on.
    needs: Vec<(String, DependencyKind)>,
    /// What its code calls the crates that it depends on, with their packages.
    pub externs: BTreeMap<String, String>,
    is_proc_macro: bool,
    /// Whether a `use` starts at the crate's root, as in edition 2015. `None` if its crates differ.
    pub imports_from_root: Option<bool>,
}

impl Checkout {
    pub(crate) fn of(workspace: &Workspace, saved: Vec<PathBuf>) -> Result<Self> {
        let packages = workspace.members();
        let mut outsiders = patched_folders(&workspace.root)?;
        let is_member = |folder: &Path| packages.iter().any(|it| folder_of(it) == folder);
        // Through a patch, any dependency can lead back to a member.
        let patched =
            Vec::from_iter(packages.iter().filter(|it| outsiders.contains(folder_of(it))));
        outsiders.retain(|folder| !is_member(folder));
        let has_patched_outsider = !outsiders.is_empty();
        let mut members = BTreeMap::new();
        for package in packages {
            let (mut needs, mut externs) = (Vec::new(), BTreeMap::new());
            for dependency in &package.dependencies {
                let name = dependency.rename.as_ref().unwrap_or(&dependency.name);
                externs.insert(name.replace('-', "_"), dependency.name.clone());
                let leads_to = match dependency.path.as_ref().map(|path| path.as_std_path()) {
                    Some(path) if is_member(path) => {
                        Vec::from_iter(packages.iter().filter(|it| folder_of(it) == path))
                    }
                    None if !has_patched_outsider => patched.clone(),
                    // Its own dependencies are not known.
                    path => {
                        outsiders.extend(path.map(Path::to_owned));
                        packages.iter().collect()
                    }
                };
                let others = leads_to.iter().filter(|it| it.name != package.name);
                needs.extend(others.map(|it| (it.name.to_string(), dependency.kind)));
            }
            let is_proc_macro = package.targets.iter().any(|target| target.is_proc_macro());
            let is_2015 = package.edition == Edition::E2015;
            let agree = package.targets.iter().all(|it| (it.edition == Edition::E2015) == is_2015);
            let (folder, imports_from_root) =
                (folder_of(package).to_owned(), agree.then_some(is_2015));
            members.insert(
                package.name.to_string(),
                Member { folder, needs, externs, is_proc_macro, imports_from_root },
            );
        }
        Ok(Self {
            root: workspace.root.clone(),
            targets: workspace.targets(&BTreeSet::new(), false),
            members,
            outsiders,
            target_folder: workspace.target.clone(),
            saved,
            ignored: workspace.ignored_by_affected()?,
        })
    }

    /// The members whose tests are built from `package`. That is all of them if it is no member.
    pub(super) fn dependents(&self, package: &str) -> BTreeSet<&str> {
        if !self.members.contains_key(package) {
            return self.members.keys().map(String::as_str).collect();
        }
        let built = self.reached_from(package, |kind| kind != DependencyKind::Development);
        let users = self
            .members
            .iter()
            .filter(|(_, it)| it.needs.iter().any(|(name, _)| built.contains(&**name)));
        users.map(|(name, _)| &**name).chain(built.iter().copied()).collect()
    }

    /// The members whose build script or procedural macro links `package`.
    pub(super) fn users_while_building(&self, package: &str) -> Vec<&str> {
        let linking = self.reached_from(package, |kind| kind == DependencyKind::Normal);
        let is_user = |name: &str, member: &Member| {
            let mut of_script =
                member.needs.iter().filter(|(_, kind)| *kind == DependencyKind::Build);
            member.is_proc_macro && linking.contains(name)
                || of_script.any(|(it, _)| linking.contains(&**it))
        };
        self.members
            .iter()
            .filter(|(name, it)| is_user(name, it))
            .map(|(name, _)| &**name)
            .collect()
    }

    fn reached_from(&self, package: &str, follows: fn(DependencyKind) -> bool) -> BTreeSet<&str> {
        let mut found = BTreeSet::new();
        let mut pending = Vec::from_iter(self.members.keys().filter(|name| *name == package));
        while let Some(next) = pending.pop() {
            if found.insert(&**next) {
                let is_user = |it: &Member| {
                    it.needs.iter().any(|(name, kind)| name == next && follows(*kind))
                };
                pending.extend(
                    self.members.iter().filter(|(_, it)| is_user(it)).map(|(name, _)| name),
                );
            }
        }
        found
    }

    /// The member in whose folder `file` is, unless another manifest lies between them.
    pub(super) fn owner_of(&self, file: &Path) -> Option<&str> {
        let folder = file.ancestors().skip(1).find(|it| it.join("Cargo.toml").is_file())?;
        self.members.iter().find(|(_, it)| it.folder == folder).map(|(name, _)| &**name)
    }

    /// Whether `name` means a crate from outside the workspace in the code of `package`.
    pub(super) fn is_foreign_crate(&self, package: &str, name: &str) -> bool {
        let dependency = self.members.get(package).and_then(|member| member.externs.get(name));
        dependency.is_some_and(|it| !self.members.contains_key(it))
    }
}

/// The folders that `[patch]` and `[replace]` name in the root's manifest.
fn patched_folders(root: &Path) -> Result<BTreeSet<PathBuf>> {
    let manifest: toml_edit::DocumentMut = crate::files::read(&root.join("Cargo.toml"))?.parse()?;
    fn values(table: &toml_edit::Item) -> impl Iterator<Item = &toml_edit::Item> {
        table.as_table_like().into_iter().flat_map(|table| table.iter()).map(|(_, value)| value)
    }
    let tables = manifest.get("patch").into_iter().flat_map(values).chain(manifest.get("replace"));
    let paths = tables.flat_map(values).filter_map(|entry| entry.get("path")?.as_str());
    Ok(paths.map(|path| crate::files::normalize(&root.join(path))).collect())
}
