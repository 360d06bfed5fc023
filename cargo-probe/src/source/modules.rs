//! Finds a crate's files by following its modules, as the compiler does.

use super::exclusions::Why;
use super::includes::Quoted;
use super::outline::{self, Link, LinkTarget, Outline};
use super::text;
use super::{Target, Treatment, Wanted, strays};
use crate::files::resolve;
use crate::{memo, parallel};
use anyhow::{Context, Result};
use globset::GlobSet;
use std::cmp::Reverse;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

const MANY_FOLDERS: usize = 16;

pub struct Found {
    pub file: PathBuf,
    pub text: String,
    pub hash: u64,
    pub outline: Outline,
    pub crates: Vec<usize>,
    pub module: String,
    pub runtime: String,
    pub is_conditional: bool,
    pub treatment: Treatment,
    /// The paths by which it was reached.
    pub routes: BTreeSet<PathBuf>,
    /// The variables in those of its `include!`s that were followed.
    pub followed_variables: Vec<Quoted>,
    /// Why the file itself cannot get probes.
    obstacle: Option<String>,
}

/// One way in which a crate reaches a file.
#[derive(Clone)]
struct Visit {
    route: PathBuf,
    /// The folder in which the files of its modules are.
    folder: PathBuf,
    module: String,
    is_conditional: bool,
    treatment: Treatment,
    /// Why it cannot get probes on this way.
    obstacle: Option<String>,
}

/// Every file of `targets`, by its path in reports.
pub fn find(root: &Path, targets: &[Target], wanted: &Wanted) -> Result<BTreeMap<String, Found>> {
    let (mut files, excluded) = (BTreeMap::new(), wanted.excluded()?);
    if wanted.names_strays && memo::is_kept() {
        outline_ahead(root, targets, wanted);
    }
    for (index, target) in targets.iter().enumerate() {
        let is_test_code =
            target.is_test_code && (!wanted.include_tests || target.unchanged_because.is_some());
        let start = Visit {
            route: target.root_file.clone(),
            folder: parent(&resolve(&target.root_file)),
            module: target.name.clone(),
            is_conditional: false,
            treatment: if is_test_code { Treatment::TestCode } else { Treatment::Probed },
            obstacle: target.unchanged_because.clone(),
        };
        let (mut pending, mut seen) = (vec![start.clone()], HashSet::<(PathBuf, _, _)>::new());
        let mut hidden = Vec::from_iter(&target.hidden_modules);
        // A parent goes first, because it may make test code of its modules.
        hidden.sort_by_key(|file| Reverse(folder_of_modules(file).components().count()));
        while let Some(mut visit) = pending.pop().or_else(|| {
            hidden.retain(|file| !seen.iter().any(|(reached, ..)| reached == *file));
            Some(start.of_hidden_module(hidden.pop()?))
        }) {
            let file = resolve(&visit.route);
            // A missing file is for the compiler to report, and a `cfg` may make it harmless.
            if !file.is_file() {
                continue;
            }
            let path = text::display_path(root, &file);
            let (is_excluded, is_shared) =
                (excluded.is_match(&path), target.shared.contains(&path));
            let found = match files.entry(path) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    let found = read(&file, entry.key(), wanted)?;
                    entry.insert(found)
                }
            };
            found.routes.insert(visit.route.clone());
            if !seen.insert((file, visit.treatment == Treatment::Probed, visit.obstacle.is_some()))
            {
                continue;
            }
            if found.outline.is_test_code {
                visit.treatment = Treatment::TestCode;
            }
            pending.extend(found.follow_links(&visit, target));
            if is_shared && visit.treatment == Treatment::TestCode {
                visit.treatment = Treatment::Probed;
            }
            if visit.treatment == Treatment::Probed && (is_excluded || found.outline.is_skipped) {
                visit.treatment = Treatment::Excluded;
            }
            found.add(visit, index, target);
        }
    }
    if wanted.names_strays {
        add_strays(&mut files, root, targets, wanted, &excluded);
    }
    Ok(files)
}

/// Fills the memo on all processors, with the files that are read whether or not a module leads there.
fn outline_ahead(root: &Path, targets: &[Target], wanted: &Wanted) {
    let mut files = BTreeSet::new();
    for target in targets {
        let root_file = resolve(&target.root_file);
        files.extend(
            (!target.is_test_code).then(|| strays::beside(&root_file)).into_iter().flatten(),
        );
        files.insert(root_file);
    }
    parallel::for_each(&Vec::from_iter(files), |file| {
        _ = read(file, &text::display_path(root, file), wanted);
    });
}

/// Names the files that no module led to: a macro may still declare them.
fn add_strays(
    files: &mut BTreeMap<String, Found>,
    root: &Path,
    targets: &[Target],
    wanted: &Wanted,
    excluded: &GlobSet,
) {
    for (index, target) in targets.iter().enumerate().filter(|(_, target)| !target.is_test_code) {
        for file in strays::beside(&resolve(&target.root_file)) {
            let path = text::display_path(root, &file);
            let is_excluded = excluded.is_match(&path);
            if let Entry::Vacant(entry) = files.entry(path)
                && let Ok(mut found) = read(&file, entry.key(), wanted)
                && !(found.outline.insertions.is_empty() && found.outline.unreached.is_empty())
            {
                found.crates.push(index);
                found.treatment = if is_excluded || found.outline.is_skipped {
                    Treatment::Excluded
                } else {
                    Treatment::stray()
                };
                entry.insert(found);
            }
        }
    }
}

/// `path` is the one that reports have for `file`.
fn read(file: &Path, path: &str, wanted: &Wanted) -> Result<Found> {
    let failed = || format!("cannot read {}", file.display());
    let (hash, text) = match text::read(file) {
        Ok(text) => (text::hash(text.as_bytes()), Ok(text)),
        Err(error) if matches!(error.kind(), ErrorKind::InvalidData | ErrorKind::FileTooLarge) => {
            (text::hash_of_file(file).with_context(failed)?, Err(error.to_string()))
        }
        Err(error) => return Err(error).with_context(failed),
    };
    let parsed = text.and_then(|text| {
        let text = match wanted.mutant.as_ref().filter(|(own, _)| own == path) {
            Some((_, edit)) if text.get(edit.bytes.clone()).is_some() => edit.apply(&text),
            _ => text,
        };
        // Offsets depend on the line breaks, which `hash` ignores.
        let facts = (xxhash_rust::xxh3::xxh3_64(text.as_bytes()), wanted.include_tests);
        let outline = || outline::read(&text, wanted.include_tests);
        memo::recall(("outline", file), facts, outline).map(|outline| (text, outline))
    });
    let obstacle = parsed.as_ref().err().cloned();
    let (text, outline) = parsed.unwrap_or_default();
    Ok(Found {
        file: file.to_owned(),
        text,
        hash,
        outline,
        crates: Vec::new(),
        module: String::new(),
        runtime: String::new(),
        is_conditional: false,
        treatment: Treatment::TestCode,
        routes: BTreeSet::new(),
        followed_variables: Vec::new(),
        obstacle,
    })
}

impl Found {
    fn add(&mut self, mut visit: Visit, index: usize, target: &Target) {
        if visit.treatment == Treatment::Probed
            && let Some(obstacle) = self.obstacle.clone().or(visit.obstacle)
        {
            visit.treatment = Treatment::Unchanged(obstacle);
        }
        if self.crates.is_empty() || visit.treatment.outranks(&self.treatment) {
            (self.module, self.is_conditional) = (visit.module, visit.is_conditional);
            self.runtime.clone_from(&target.runtime);
            self.treatment = visit.treatment;
        }
        if self.crates.last() != Some(&index) {
            self.crates.push(index);
        }
    }

    fn follow_links(&mut self, from: &Visit, target: &Target) -> Vec<Visit> {
        let mut visits = Vec::new();
        for link in &self.outline.links {
            let mut base = None;
            if let LinkTarget::Included(path, extent) = &link.to
                && let Some(variable) = &path.variable
            {
                base = target.variables.get(&variable.value).map(String::as_str);
                if !base.is_some_and(|base| Path::new(&format!("{base}{}", path.text)).is_file()) {
                    continue;
                }
                self.outline.unreached.retain(|code| code.extent != *extent);
                if !self.followed_variables.contains(variable) {
                    self.followed_variables.push(variable.clone());
                }
            }
            visits.extend(follow(from, &parent(&self.file), link, base));
        }
        visits
    }
}

/// The files that `link` may mean. `variable` is the value of the one that its path starts with.
fn follow(from: &Visit, own_folder: &Path, link: &Link, variable: Option<&str>) -> Vec<Visit> {
    let mut next = from.clone();
    next.is_conditional |= link.place.is_conditional;
    match link.place.left_out {
        Some(Why::TestCode) => next.treatment = Treatment::TestCode,
        Some(Why::Comment) if next.treatment == Treatment::Probed => {
            next.treatment = Treatment::Excluded
        }
        _ => {}
    }

    // A `#[path]` starts from the file's own folder, unless it is inside an inline module.
    let mut folders = vec![(from.folder.clone(), own_folder.to_owned())];
    for inline in &link.place.modules {
        next.module = format!("{}::{}", next.module, inline.name);
        inline.paths.iter().flatten().for_each(|path| next.note_absolute(path));
        let inside = |(folder, base): &(PathBuf, PathBuf), path: &Option<String>| {
            let folder =
                path.as_ref().map_or_else(|| folder.join(&inline.name), |path| base.join(path));
            (folder.clone(), folder)
        };
        folders = folders
            .iter()
            .flat_map(|outer| inline.paths.iter().map(|path| inside(outer, path)))
            .collect();
        // Each conditional `#[path]` doubles the candidates, of which few are real and distinct.
        if folders.len() > MANY_FOLDERS {
            folders = folders.iter().map(|(it, _)| (resolve(it), resolve(it))).collect();
            folders.retain(|(folder, _)| folder.is_dir());
            folders.sort();
            folders.dedup();
        }
    }

    let at = |next: &Visit, route: PathBuf, folder: Option<PathBuf>| {
        let folder = resolve(&folder.unwrap_or_else(|| parent(&route)));
        Visit { route, folder, ..next.clone() }
    };
    let written = |next: &Visit, base: &Path, path: &str| {
        let mut visit = at(next, base.join(path), None);
        visit.note_absolute(path);
        visit
    };
    let module = match (&link.to, variable) {
        (LinkTarget::Included(path, _), Some(start)) => {
            return vec![at(&next, format!("{start}{}", path.text).into(), None)];
        }
        (LinkTarget::Included(path, _), None) => {
            return vec![written(&next, own_folder, &path.text)];
        }
        (LinkTarget::Module(module), _) => module,
    };
    next.module = format!("{}::{}", next.module, module.name);
    next.is_conditional |= module.paths.len() > 1;
    let mut visits = Vec::new();
    for (folder, base) in &folders {
        for path in &module.paths {
            match path {
                Some(path) => visits.push(written(&next, base, path)),
                None => {
                    let children = folder.join(&module.name);
                    visits.push(at(&next, children.join("mod.rs"), None));
                    visits.push(at(
                        &next,
                        folder.join(format!("{}.rs", module.name)),
                        Some(children),
                    ));
                }
            }
        }
    }
    visits
}

impl Visit {
    /// The visit of a `file` that a macro declares in the crate whose root this one is.
    fn of_hidden_module(&self, file: &Path) -> Self {
        let folder = folder_of_modules(file);
        let names = folder.strip_prefix(&self.folder).into_iter().flatten();
        let module =
            names.fold(self.module.clone(), |path, name| format!("{path}::{}", name.display()));
        Self { route: file.to_owned(), folder, module, is_conditional: true, ..self.clone() }
    }

    /// The compiler reads the original of such a file, and so of all its modules.
    fn note_absolute(&mut self, path: &str) {
        if Path::new(path).is_absolute() {
            self.obstacle.get_or_insert_with(|| "an absolute path leads to it".to_owned());
        }
    }
}

fn folder_of_modules(file: &Path) -> PathBuf {
    if file.ends_with("mod.rs") { parent(file) } else { file.with_extension("") }
}

fn parent(file: &Path) -> PathBuf {
    file.parent().map(Path::to_owned).unwrap_or_default()
}
