//! The probes of a workspace, found without building it.

use super::Selection;
use super::placing::Files;
use super::reporting::Found;
use super::run::Run;
use super::unseen::{Basis, Texts};
use crate::source::{self, Inventory, Survey, Treatment, Why};
use anyhow::{Context, Result, ensure};
use probe_core::{NodeKind, Site, SourceSection, Unmeasured, UnmeasuredReason};
use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;
use std::path::Path;

/// One line for each probe, and then one for each thing that is not measured, with the reason.
pub fn list(root: &Path, survey: &Survey, selection: &Selection) -> Result<String> {
    with_build(root, survey, selection, None)
}

/// Only a build tells what became of the workspace's macros, and which `cfg`s hold.
pub fn with_build(
    root: &Path,
    survey: &Survey,
    selection: &Selection,
    built: Option<(&Run, Found)>,
) -> Result<String> {
    let inventory = &survey.inventory;
    ensure!(!selection.is_diff(), "--diff narrows reports, not the list of probes");
    let wanted = selection.files(root, inventory)?;
    let mut files = Files::new(inventory, &wanted, selection.probes.filter());
    let filter = selection.probes.filter();
    // What has no probes has no name or tag either, so only its place can pass.
    let passes = |path: &str, line| {
        let section = SourceSection::new(probe_tools::stored::intern(path), (line, 1), (line, 1));
        filter.matches_site(&Site::new(NodeKind::Let, "").with_section(section))
    };
    let (mut probes, mut others, mut left_out) = (String::new(), String::new(), String::new());
    let sources = read_sources(root, inventory)?;
    let texts = Texts::read(inventory, &sources);
    let mut builds = built.map(|(run, found)| by_file(run, found, inventory)).unwrap_or_default();

    for (path, file) in files.probed() {
        let (mut listed, mut unmeasured) = (HashSet::new(), Vec::new());
        let mut add = |mut sites: Vec<Site>, note: &str| {
            sites.retain(|site| listed.insert((site.section(), site.kind(), site.outcome())));
            sites.sort_by_key(|site| site.section().start());
            sites.iter().try_for_each(|site| writeln!(probes, "{}{note}", line_of(site)))
        };
        for (placed, is_conditional) in files.place_from_source(path, &sources[path], true) {
            let note = if is_conditional { " (if its cfg holds)" } else { "" };
            add(placed.sites.into_iter().map(|(site, _)| site).collect(), note)?;
            unmeasured.extend(placed.unmeasured);
        }
        let is_built = builds.contains_key(path);
        match builds.remove(path) {
            Some(built) => {
                add(built.sites, "")?;
                unmeasured = built.unmeasured;
            }
            None => unmeasured.extend(texts.unseen(path, &mut files, Basis::Source)),
        }
        unmeasured.sort();
        unmeasured.dedup();
        for Unmeasured { section, function, reason, .. } in unmeasured {
            match reason {
                UnmeasuredReason::LeftOutByCfg => {
                    writeln!(left_out, "{section}: not in the last run: {function} ({reason})")
                }
                UnmeasuredReason::NeverExpanded if !is_built => writeln!(
                    others,
                    "{section}: known after a run: {function} (gets its probes as a macro expands)"
                ),
                _ => writeln!(others, "{section}: not measured: {function} ({reason})"),
            }?;
        }
        let skipped = file.exclusions.extents().iter().filter(|(_, why)| *why == Why::Comment);
        let mut lines: Vec<u32> = skipped.map(|(extent, _)| extent.start.0).collect();
        lines.sort_unstable();
        lines.dedup();
        for line in lines.into_iter().filter(|&line| passes(path, line)) {
            writeln!(others, "{path}:{line}: not measured: excluded by a comment")?;
        }
    }
    for path in wanted.into_iter().filter(|path| passes(path, 1)) {
        let reason = match &inventory.files[path].treatment {
            Treatment::Probed => continue,
            Treatment::TestCode => "test code or a build script",
            Treatment::Excluded => "excluded",
            Treatment::Unchanged(reason) => reason,
        };
        writeln!(others, "{path}: not measured: {reason}")?;
    }
    Ok(probes + &others + &left_out)
}

fn read_sources(root: &Path, inventory: &Inventory) -> Result<BTreeMap<String, String>> {
    let read = |path: &String| {
        let text = source::read(&root.join(path)).with_context(|| format!("cannot read {path}"))?;
        Ok((path.clone(), text))
    };
    let probed = inventory.files.iter().filter(|(_, file)| file.treatment == Treatment::Probed);
    probed.map(|(path, _)| read(path)).collect()
}

fn line_of(site: &Site) -> String {
    let kind = site.outcome().map_or(site.kind().to_string(), |outcome| format!("{outcome:?}"));
    format!("{}: {kind} in {}", site.section(), site.function())
}

#[derive(Default)]
struct BuiltFile {
    sites: Vec<Site>,
    unmeasured: Vec<Unmeasured>,
}

/// What `run` found in each file that it linked, if it read the file as `now` does.
fn by_file<'a>(run: &'a Run, found: Found, now: &Inventory) -> BTreeMap<&'a str, BuiltFile> {
    let mut files = BTreeMap::<_, BuiltFile>::new();
    for (path, old) in &run.inventory.files {
        let is_same = now.files.get(path).is_some_and(|new| {
            (new.hash, &new.treatment, &new.exclusions)
                == (old.hash, &old.treatment, &old.exclusions)
        });
        let is_linked = old.crates.iter().any(|index| run.linked.contains(index));
        if is_same && is_linked && !run.lacks_hidden_code {
            files.insert(&path[..], BuiltFile::default());
        }
    }
    for (site, _) in found.counted {
        files.entry(site.section().file()).and_modify(|file| file.sites.push(site));
    }
    for code in found.unmeasured.into_iter().chain(found.left_out) {
        files.entry(code.section.file()).and_modify(|file| file.unmeasured.push(code));
    }
    files
}
