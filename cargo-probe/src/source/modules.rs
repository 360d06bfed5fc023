//! Finds a crate's files by following its modules, as the compiler does.

use super::exclusions::Why;
use super::outline::{self, Link, LinkTarget, Outline};
use super::text;
use super::{Target, Treatment, Wanted, strays};
use crate::files::normalize;
use anyhow::{Context, Result};
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

const MANY_FOLDERS: usize = 16;

pub struct Found {
    pub text: String,
    pub hash: u64,
    pub outline: Outline,
    pub crates: Vec<usize>,
    pub module: String,
    pub runtime: String,
    pub is_conditional: bool,
    pub treatment: Treatment,
    /// Why the file itself cannot get probes, or why a crate that shares it cannot.
    obstacle: Option<String>,
}

/// One way in which a crate reaches a file.
#[derive(Clone)]
struct Visit {
    file: PathBuf,
    /// The folder in which the files of its modules are.
    folder: PathBuf,
    module: String,
    is_conditional: bool,
    treatment: Treatment,
}

/// Every file of `targets`, by its path in reports.
pub fn find(root: &Path, targets: &[Target], wanted: &Wanted) -> Result<BTreeMap<String, Found>> {
    let mut files = BTreeMap::new();
    for (index, target) in targets.iter().enumerate() {
        let is_test_code =
            target.is_test_code && (!wanted.include_tests || target.unchanged_because.is_some());
        let file = normalize(&target.root_file);
        let mut pending = vec![Visit {
            folder: parent(&file),
            file,
            module: target.name.clone(),
            is_conditional: false,
            treatment: if is_test_code { Treatment::TestCode } else { Treatment::Probed },
        }];
        let mut seen = HashSet::new();
        while let Some(mut visit) = pending.pop() {
            // A missing file is for the compiler to report, and a `cfg` may make it harmless.
            if !visit.file.is_file()
                || !seen.insert((visit.file.clone(), visit.treatment == Treatment::Probed))
            {
                continue;
            }
            let path = text::display_path(root, &visit.file);
            let is_excluded = wanted.excluded_files.is_match(&path);
            let found = match files.entry(path) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(read(&visit.file, wanted)?),
            };
            if found.outline.is_test_code {
                visit.treatment = Treatment::TestCode;
            }
            pending.extend(found.outline.links.iter().flat_map(|link| follow(&visit, link)));
            if visit.treatment == Treatment::Probed && (is_excluded || found.outline.is_skipped) {
                visit.treatment = Treatment::Excluded;
            }
            found.add(visit, index, target);
        }
    }
    add_strays(&mut files, root, targets, wanted);
    for found in files.values_mut() {
        if let (Treatment::Probed, Some(obstacle)) = (&found.treatment, found.obstacle.take()) {
            found.treatment = Treatment::Unchanged(obstacle);
        }
    }
    Ok(files)
}

/// Names the files that no module led to: a macro may still declare them.
fn add_strays(
    files: &mut BTreeMap<String, Found>,
    root: &Path,
    targets: &[Target],
    wanted: &Wanted,
) {
    for (index, target) in targets.iter().enumerate().filter(|(_, target)| !target.is_test_code) {
        for file in strays::beside(&normalize(&target.root_file)) {
            let path = text::display_path(root, &file);
            let is_excluded = wanted.excluded_files.is_match(&path);
            if let Entry::Vacant(entry) = files.entry(path)
                && let Ok(mut found) = read(&file, wanted)
                && !(found.outline.probed.is_empty() && found.outline.unreached.is_empty())
            {
                found.crates.push(index);
                found.treatment = if is_excluded || found.outline.is_skipped {
                    Treatment::Excluded
                } else {
                    Treatment::Unchanged("no `mod` item names it".to_owned())
                };
                entry.insert(found);
            }
        }
    }
}

fn read(file: &Path, wanted: &Wanted) -> Result<Found> {
    let failed = || format!("cannot read {}", file.display());
    let (hash, text) = match text::read(file) {
        Ok(text) => (text::hash(text.as_bytes()), Ok(text)),
        Err(error) if matches!(error.kind(), ErrorKind::InvalidData | ErrorKind::FileTooLarge) => {
            (text::hash_of_file(file).with_context(failed)?, Err(error.to_string()))
        }
        Err(error) => return Err(error).with_context(failed),
    };
    let parsed = text
        .and_then(|text| outline::read(&text, wanted.include_tests).map(|outline| (text, outline)));
    let obstacle = parsed.as_ref().err().cloned();
    let (text, outline) = parsed.unwrap_or_default();
    Ok(Found {
        text,
        hash,
        outline,
        crates: Vec::new(),
        module: String::new(),
        runtime: String::new(),
        is_conditional: false,
        treatment: Treatment::TestCode,
        obstacle,
    })
}

impl Found {
    fn add(&mut self, visit: Visit, index: usize, target: &Target) {
        if self.crates.is_empty() || visit.treatment > self.treatment {
            (self.module, self.is_conditional) = (visit.module, visit.is_conditional);
            self.runtime.clone_from(&target.runtime);
            self.treatment = visit.treatment;
        }
        if self.crates.last() != Some(&index) {
            self.crates.push(index);
        }
        self.obstacle = self.obstacle.take().or_else(|| target.unchanged_because.clone());
    }
}

/// The files that `link` may mean.
fn follow(from: &Visit, link: &Link) -> Vec<Visit> {
    let own_folder = parent(&from.file);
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
    let mut folders = vec![(from.folder.clone(), own_folder.clone())];
    for inline in &link.place.modules {
        next.module = format!("{}::{}", next.module, inline.name);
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
            folders = folders.iter().map(|(it, _)| (normalize(it), normalize(it))).collect();
            folders.retain(|(folder, _)| folder.is_dir());
            folders.sort();
            folders.dedup();
        }
    }

    let at = |next: &Visit, file: PathBuf, folder: Option<PathBuf>| {
        let file = normalize(&file);
        Visit { folder: folder.unwrap_or_else(|| parent(&file)), file, ..next.clone() }
    };
    let module = match &link.to {
        LinkTarget::Included(path) => return vec![at(&next, own_folder.join(path), None)],
        LinkTarget::Module(module) => module,
    };
    next.module = format!("{}::{}", next.module, module.name);
    next.is_conditional |= module.paths.len() > 1;
    let mut visits = Vec::new();
    for (folder, base) in &folders {
        for path in &module.paths {
            match path {
                Some(path) => visits.push(at(&next, base.join(path), None)),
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

fn parent(file: &Path) -> PathBuf {
    file.parent().map(Path::to_owned).unwrap_or_default()
}
