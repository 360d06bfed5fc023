//! Which tests a change can affect.
//!
//! A test does the same in two versions until it reaches code whose meaning differs. So a change is
//! followed through the names that mention it, to functions whose tests the counts know. Where that
//! cannot be done, all that is built from the code is selected: a missed test costs more than a
//! needless one.

mod checkout;
mod code;
mod compiler_inputs;
mod edits;
mod embeddings;
mod hits;
mod impact;
mod macros;
mod observers;
mod other_files;
mod scopes;
mod selecting;
mod snapshots;
mod source_changes;
mod test_set;
mod vocabulary;

pub use checkout::Checkout;
pub use test_set::Affected;

use super::run::Run;
use crate::files::normalize;
use crate::git::{self, ChangedFile, Changes};
use crate::source::{self, SourceFile, pieces_of};
use anyhow::Result;
use code::Code;
use edits::{Edit, Versions};
use hits::Hits;
use impact::Impact;
use macros::Macros;
use other_files::OtherFiles;
use std::collections::BTreeMap;

/// `run` may have been measured at the revision or on the files as they are now.
pub fn find(run: &Run, checkout: &Checkout, changes: &Changes) -> Result<Affected> {
    let changed = changed_paths(checkout, changes)?;
    let mut code = Code::new(checkout, &run.inventory);
    let (mut edits, mut unplaced) = (Vec::new(), Vec::new());
    for (path, file) in &run.inventory.files {
        let old = changed.get(path).map(|it| changes.old_text(it)).transpose()?;
        match read(&mut code, (path, file), old) {
            Ok(found) => edits.extend(found),
            Err(why) => unplaced.push((file, why)),
        }
    }
    code.find_ambiguous_files();

    let (macros, hits) = (Macros::of(&code), Hits::of(run, &code)?);
    let (mut impact, files) = (Impact::new(&code, &macros, &hits), OtherFiles::new(checkout));
    unplaced.iter().for_each(|(file, why)| impact.select.file(file, why));
    let new_crates = select_new_crates(&mut impact);
    for path in changed.keys().filter(|path| !new_crates.contains(path)) {
        if run.inventory.files.contains_key(path) {
            files.follow_source(&mut impact, path);
        } else {
            files.follow(&mut impact, path, &format!("{path} changed"));
        }
    }
    source_changes::follow(&mut impact, &edits);
    observers::follow(&mut impact, &edits, &files)?;
    impact.settle();
    Ok(impact.select.finish(run, &hits))
}

/// Each changed file by its own path, and by those that lead to it through a symbolic link.
fn changed_paths<'a>(
    checkout: &Checkout,
    changes: &'a Changes,
) -> Result<BTreeMap<String, &'a ChangedFile>> {
    let root = &checkout.root;
    let destination = |link: &std::path::Path| {
        Some(normalize(&link.with_file_name("").join(link.read_link().ok()?)))
    };
    let links = Vec::from_iter(
        git::tracked_links(root)?.into_iter().filter_map(|it| Some((destination(&it)?, it))),
    );
    let mut changed = BTreeMap::new();
    for file in &changes.files {
        let path = normalize(&root.join(&file.path));
        if checkout.saved.iter().chain([&checkout.target_folder]).any(|it| path.starts_with(it)) {
            continue;
        }
        // Each link is followed once, so that a circle ends.
        let (mut paths, mut unused) = (vec![path], Vec::from_iter(&links));
        while let Some(path) = paths.pop() {
            unused.retain(|(to, link)| {
                path.strip_prefix(to).map(|rest| paths.push(link.join(rest))).is_err()
            });
            changed.insert(source::display_path(root, &path), file);
        }
    }
    Ok(changed)
}

/// Adds a file to `code`. `old` is its text at the revision, if git says that it has changed. The
/// error says why the counts tell nothing of it.
fn read<'a>(
    code: &mut Code<'a>,
    (path, file): (&'a str, &'a SourceFile),
    old: Option<Option<String>>,
) -> Result<Vec<Edit>, String> {
    let on_disk = code.checkout.root.join(path);
    let stale = || format!("the counts are from another version of {path}; measure again");
    let unreadable = || format!("{path} has a syntax error, or is too large or nested too deeply");
    let Some(old) = old else {
        if source::hash_of_file(&on_disk).ok() != Some(file.hash) {
            return Err(stale());
        }
        let pieces = source::read(&on_disk).ok().and_then(|text| pieces_of(&text));
        for piece in pieces.unwrap_or_else(|| vec![source::Piece::unreadable()]) {
            code.add((path, file), piece, true);
        }
        return Ok(Vec::new());
    };
    let new = source::read(&on_disk)
        .map_err(|_| if on_disk.exists() { unreadable() } else { format!("{path} is gone") })?;
    let old = old.ok_or_else(|| format!("{path} is new"))?;
    let is_counted = |text: &str| source::hash(text.as_bytes()) == file.hash;
    let is_counted_new = is_counted(&new);
    if !is_counted_new && !is_counted(&old) {
        return Err(stale());
    }
    let (counted, other) = if is_counted_new { (new, old) } else { (old, new) };
    let (counted, other) = pieces_of(&counted).zip(pieces_of(&other)).ok_or_else(unreadable)?;
    Ok(edits::compare(code, (path, file), Versions { counted, other, is_counted_new }))
}

/// No file that the counts know has to change for Cargo to find a new crate. Returns their roots.
fn select_new_crates(impact: &mut Impact) -> Vec<String> {
    let (checkout, known) = (impact.code.checkout, &impact.code.inventory.crates);
    let mut roots = Vec::new();
    for target in &checkout.targets {
        let path = source::display_path(&checkout.root, &target.root_file);
        if known.iter().any(|own| own.root_file == path) {
            continue;
        }
        let why = format!("the counts are older than {path}; measure again");
        match target.binary_id.clone().filter(|_| target.is_test_code) {
            Some(binary) => impact.select.affected.add_binaries(vec![binary], &why),
            None => impact.select.package(&target.package, &why),
        }
        roots.extend((!impact.code.inventory.files.contains_key(&path)).then_some(path));
    }
    roots
}
