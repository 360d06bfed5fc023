//! The table of functions and the call tree, for a terminal.

use crate::names::printable;
use crate::profiler::{CallTree, Ending, FunctionProfile, Profile};
use std::fmt;
use std::time::Duration;

/// Deeper paths show their depth as a number, or the text would grow with its square.
const DEEPEST_INDENT: usize = 40;
const NAMED_IN_WARNING: usize = 5;
const NOT_MEASURED: &str = " (busy time not measured: a macro may hide an .await)";
const TIMED_ONLY: &str = " (too short to time: later calls are not here)";

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let functions = self.functions();
        let whole = self.total();
        let has_waiting = functions.iter().any(|function| function.sums.waiting > 0);
        let mut heads = vec!["Calls", "Total", "%", "Self", "%"];
        heads.extend(has_waiting.then_some("Waiting"));
        heads.extend(["p50", "p90", "p99", "Max", "Function"]);
        let rows = functions.iter().map(|function| {
            let mut row = vec![function.calls().to_string()];
            for part in [function.total(), function.self_time()] {
                row.extend([time(part), share(part, whole)]);
            }
            row.extend(has_waiting.then(|| time(function.waiting())));
            row.extend([50.0, 90.0, 99.0, 100.0].map(|it| time(function.percentile(it))));
            row.push(printable(function.name()) + &remarks(function));
            row
        });
        if !functions.is_empty() {
            writeln!(f, "{}", self.caveats())?;
        }
        write_table(f, &heads, rows)
    }
}

impl Profile {
    /// The lines above the table: what the probes cost, which functions that distorts, and what was
    /// dropped. Show them beside an export, too.
    pub fn caveats(&self) -> impl fmt::Display {
        super::shown(|f| {
            let whole = self.total();
            let [cost, overhead, total] =
                [self.zone_cost(), self.overhead(), whole].map(|it| time(Some(it)));
            let how = if self.is_discounted() { "left out of the" } else { "beside" };
            writeln!(f, "A zone costs over {cost}: {overhead} in all, {how} {total} measured.")?;
            let skipped = self.functions.values().map(FunctionProfile::skipped_calls);
            if let (functions @ 1.., calls) = (self.tree.skipped.len(), skipped.sum::<u64>()) {
                writeln!(
                    f,
                    "Functions too short to time: {functions}. Their callers have the time of \
                     {calls} calls."
                )?;
            }
            let mut dominated = self.dominated_by_probes();
            // One that ended before it could be skipped has done no harm.
            let cost = |it: &FunctionProfile| self.zone_cost().mul_f64(it.calls() as f64);
            dominated.retain(|it| !self.is_discounted() || 100 * cost(it) >= whole);
            if !dominated.is_empty() {
                writeln!(
                    f,
                    "These are so short that probes dominate their time; filter them out:"
                )?;
                for function in dominated.iter().take(NAMED_IN_WARNING) {
                    writeln!(f, "  {} ({} calls)", printable(function.name()), function.calls())?;
                }
                if dominated.len() > NAMED_IN_WARNING {
                    writeln!(f, "  and {} more", dominated.len() - NAMED_IN_WARNING)?;
                }
            }
            crate::dormant::note(
                self.functions().iter().any(|it| it.probe().site().is_dormant()),
                f,
            )?;
            let losses = [
                ("Zones over the limit, missing from the timeline only", self.dropped_zones()),
                ("Notes over the limit", self.dropped_notes()),
                ("Calls over the path limit, missing from the tree", self.calls_without_path()),
            ];
            let mut losses = losses.iter().filter(|(_, count)| *count > 0);
            losses.try_for_each(|(what, count)| writeln!(f, "{what}: {count}"))
        })
    }
}

fn remarks(function: &FunctionProfile) -> String {
    if function.total().is_none() {
        return NOT_MEASURED.to_owned();
    }
    let unusual = Ending::ALL.into_iter().filter(|&ending| ending != Ending::Returned);
    let counted = unusual.map(|ending| (function.ended(ending), ending)).filter(|it| it.0 > 0);
    let mut remarks: Vec<_> = counted.map(|(count, ending)| format!("{count} {ending}")).collect();
    if function.skipped_calls() > 0 {
        let timed = function.calls() - function.skipped_calls();
        remarks.insert(0, format!("too short to time: only {timed} calls were"));
    }
    if remarks.is_empty() { String::new() } else { format!(" ({})", remarks.join(", ")) }
}

impl fmt::Display for CallTree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self.paths().map(|path| {
            let mut name = "  ".repeat(path.depth().min(DEEPEST_INDENT));
            if path.depth() > DEEPEST_INDENT {
                name += &format!("[{}] ", path.depth());
            }
            name += &printable(path.name());
            name.extend(path.total().is_none().then_some(NOT_MEASURED));
            name.extend(self.skipped.contains(&path.probe()).then_some(TIMED_ONLY));
            vec![path.calls().to_string(), time(path.total()), time(path.self_time()), name]
        });
        write_table(f, &["Calls", "Total", "Self", "Function"], rows)
    }
}

/// Aligns every column but the last to the right. The formatter's precision limits the rows.
fn write_table(
    f: &mut fmt::Formatter<'_>,
    heads: &[&str],
    mut rows: impl Iterator<Item = Vec<String>>,
) -> fmt::Result {
    let mut table = vec![heads.iter().map(|&head| head.to_owned()).collect::<Vec<_>>()];
    table.extend(rows.by_ref().take(f.precision().unwrap_or(usize::MAX)));
    let width = |column: usize| table.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<usize> = (0..heads.len() - 1).filter_map(width).collect();
    for row in &table {
        row.iter().zip(&widths).try_for_each(|(cell, &width)| write!(f, "{cell:>width$}  "))?;
        writeln!(f, "{}", row[widths.len()])?;
    }
    match rows.count() {
        0 => Ok(()),
        more => writeln!(f, "and {more} more"),
    }
}

fn share(part: Option<Duration>, whole: Duration) -> String {
    match part.filter(|_| !whole.is_zero()) {
        Some(part) => format!("{:.1}%", 100.0 * part.div_duration_f64(whole)),
        None => "-".to_owned(),
    }
}

/// Three significant digits.
fn time(duration: Option<Duration>) -> String {
    let Some(nanos) = duration.map(|duration| duration.as_nanos() as f64) else {
        return "-".to_owned();
    };
    let units = [(1.0, "ns"), (1e3, "µs"), (1e6, "ms")];
    let (scale, unit) = units.into_iter().find(|it| nanos / it.0 < 999.5).unwrap_or((1e9, "s"));
    let value = nanos / scale;
    let decimals =
        if unit == "ns" { 0 } else { usize::from(value < 99.95) + usize::from(value < 9.995) };
    format!("{value:.decimals$} {unit}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_keep_three_digits_across_units() {
        let times = [0, 999, 1000, 9_996, 99_960, 999_600, 7_200_000_000_000];
        assert_eq!(
            times.map(|nanos| time(Some(Duration::from_nanos(nanos)))),
            ["0 ns", "999 ns", "1.00 µs", "10.0 µs", "100 µs", "1.00 ms", "7200 s"]
        );
    }
}
