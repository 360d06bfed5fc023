//! The probes of a workspace, found from its source alone.

use super::Selection;
use super::placing::Files;
use crate::source::{Survey, Treatment, Why};
use anyhow::{Context, Result, ensure};
use probe_core::{NodeKind, Site, SourceSection};
use std::fmt::Write;
use std::fs;
use std::path::Path;

/// One line for each probe, and then one for each thing that is not measured, with the reason.
pub fn list(root: &Path, survey: &Survey, selection: &Selection) -> Result<String> {
    let inventory = &survey.inventory;
    ensure!(!selection.is_diff(), "--diff narrows reports, not the list of probes");
    let wanted = selection.files(root, inventory)?;
    let files = Files::new(inventory, &wanted, selection.probes.filter());
    let filter = selection.probes.filter();
    // What has no probes has no name or tag either, so only its place can pass.
    let passes = |path: &str, line| {
        let section = SourceSection::new(probe_tools::stored::intern(path), (line, 1), (line, 1));
        filter.matches_site(&Site::new(NodeKind::Let, "").with_section(section))
    };
    let (mut probes, mut others) = (String::new(), String::new());

    for (path, file) in files.probed() {
        let text =
            fs::read_to_string(root.join(path)).with_context(|| format!("cannot read {path}"))?;
        let mut unmeasured = files.unreached(path, file);
        for (mut placed, is_conditional) in files.place_from_source(path, &text, true) {
            let note = if is_conditional { " (if its cfg holds)" } else { "" };
            placed.sites.sort_by_key(|(site, _)| site.section().start());
            for (site, _) in placed.sites {
                let kind = site
                    .outcome()
                    .map_or(site.kind().to_string(), |outcome| format!("{outcome:?}"));
                writeln!(probes, "{}: {kind} in {}{note}", site.section(), site.function())?;
            }
            unmeasured.extend(placed.unmeasured);
        }
        unmeasured.sort();
        for code in unmeasured {
            writeln!(
                others,
                "{}: not measured: {} ({})",
                code.section, code.function, code.reason
            )?;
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
    Ok(probes + &others)
}
