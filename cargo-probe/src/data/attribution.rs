//! Which tests ran each line.

use super::run::Run;
use crate::report::{Attribution, Report, Runner};
use anyhow::{Context, Result, bail};
use probe_core::{Outcome, Site};
use probe_tools::coverage::{CoverageReport, Line};
use std::collections::BTreeMap;

/// `sites` have their slots in `run`. Only the lines in `coverage` are kept.
pub fn of_lines(run: &Run, sites: &[(Site, usize)], coverage: &CoverageReport) -> Attribution {
    // Each line and each function has a list of runners, and each slot the lists that it adds to.
    let mut lines: BTreeMap<(&str, u32), usize> = BTreeMap::new();
    for file in coverage.files() {
        for line in &file.lines {
            lines.insert((file.path, line.number), lines.len());
        }
    }
    let mut functions: BTreeMap<&str, usize> = BTreeMap::new();
    let mut lists_of_slot = vec![Vec::new(); run.slots()];
    for (site, slot) in sites {
        // In a report of changed lines, an arm's pattern may have a count too.
        let arm = site.pattern().filter(|_| matches!(site.outcome(), Some(Outcome::Arm(_))));
        let numbers = Line::number_of(site).into_iter().chain(arm.map(|pattern| pattern.line()));
        for &line in numbers.filter_map(|number| lines.get(&(site.section().file(), number))) {
            let next = lines.len() + functions.len();
            lists_of_slot[*slot].extend([line, *functions.entry(site.function()).or_insert(next)]);
        }
    }

    let mut lists = vec![Vec::new(); lines.len() + functions.len()];
    let mut attribution = Attribution::default();
    for (runner, counts) in &run.counts {
        let index = attribution.runners.len() as u32;
        let mut has_run = false;
        let hit = counts.iter().filter(|&(_, count)| count > 0);
        for &list in hit.flat_map(|(slot, _)| &lists_of_slot[slot]) {
            let runners: &mut Vec<u32> = &mut lists[list];
            runners.extend((runners.last() != Some(&index)).then_some(index));
            has_run = true;
        }
        attribution.runners.extend(has_run.then(|| runner.clone()));
    }
    let mut take = |list: usize| std::mem::take(&mut lists[list]);
    for ((path, number), list) in lines {
        attribution.lines.entry(path).or_default().insert(number, take(list));
    }
    attribution.functions = functions.into_iter().map(|(name, list)| (name, take(list))).collect();
    attribution
}

/// Whoever ran `place`, which is `FILE:LINE`.
pub fn who<'a>(report: &'a Report, place: &str) -> Result<Vec<&'a Runner>> {
    let parsed = place.rsplit_once(':').and_then(|(name, line)| Some((name, line.parse().ok()?)));
    let (name, number) =
        parsed.with_context(|| format!("`{place}` is not FILE:LINE, such as src/lib.rs:42"))?;
    // A path from the current folder comes first, as it would for any other command.
    let from_here =
        std::path::absolute(name).map(|path| crate::source::display_path(&report.root, &path));
    let from_here = from_here
        .ok()
        .and_then(|path| report.coverage.files().iter().find(|file| file.path == path));
    let file = from_here.map_or_else(|| report.coverage.file(name), Ok)?;
    if file.line(number).is_none() {
        let above = file.lines.iter().rev().find(|line| line.number < number);
        let hint = above.map(|line| format!("; the nearest above is line {}", line.number));
        bail!(
            "no function, statement or branch starts at {}:{number}{}",
            file.path,
            hint.unwrap_or_default()
        );
    }
    let indices = report.tests.of_line(file.path, number).iter();
    Ok(indices.map(|&index| &report.tests.runners[index as usize]).collect())
}
