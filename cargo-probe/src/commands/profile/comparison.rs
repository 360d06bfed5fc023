//! What has changed from one saved profile to another, and the gate on calls.

use super::saved::{Row, Saved};
use crate::render::printable;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt::Write;
use std::time::Duration;

const ALL: &str = "all functions";

pub struct Comparison<'a> {
    /// Why the two do not count the same thing.
    doubts: Vec<&'static str>,
    /// The largest change of calls first, and then that of time.
    changes: Vec<Change<'a>>,
    all: [u128; 2],
}

struct Change<'a> {
    name: &'a str,
    calls: [u128; 2],
    nanos: [Option<u64>; 2],
}

impl<'a> Comparison<'a> {
    pub fn new(old: &'a Saved, new: &'a Saved) -> Self {
        let names = BTreeSet::from_iter(old.functions.keys().chain(new.functions.keys()));
        let mut changes = Vec::from_iter(names.into_iter().map(|name| {
            let rows: [Row; 2] =
                [old, new].map(|it| it.functions.get(name).copied().unwrap_or_default());
            Change {
                name,
                calls: rows.map(|it| it.calls.into()),
                nanos: rows.map(|it| it.self_nanos),
            }
        }));
        changes.sort_by_key(|Change { calls, nanos, .. }| {
            let time = nanos[0].zip(nanos[1]).map(|(old, new)| old.abs_diff(new));
            Reverse((calls[0].abs_diff(calls[1]), time))
        });
        let all = [0, 1].map(|side| changes.iter().map(|it| it.calls[side]).sum());
        let doubts = [
            (!old.is_whole, "the baseline's program failed, or lost the results of a process"),
            (!new.is_whole, "the program failed, or lost the results of a process"),
            (old.filter != new.filter, "the two runs had different filters"),
            (old.reach != new.reach, "the two runs put probes into different code"),
            (
                !(new.filter.ids.is_empty() && new.filter.lines.is_empty()),
                "--ids and --lines may choose other functions after an edit",
            ),
            (all[0] == 0, "the baseline has no calls"),
            (all[1] == 0, "no call was seen"),
        ];
        let doubts = doubts.into_iter().filter(|it| it.0).map(|it| it.1).collect();
        Self { doubts, changes, all }
    }

    /// Why it misses a gate of `percent`. A function that is new counts only towards all calls.
    pub fn misses(&self, percent: u32) -> Vec<String> {
        let each = self.changes.iter().map(|change| (change.name, change.calls));
        let grown = each
            .chain([(ALL, self.all)])
            .filter(|&(_, [old, new])| old > 0 && new * 100 > old * (100 + u128::from(percent)));
        let grown = grown.map(|(name, [old, new])| {
            format!(
                "the calls of {} grew from {old} to {new}, by more than {percent}%",
                printable(name)
            )
        });
        self.doubts.iter().map(|&doubt| doubt.to_owned()).chain(grown).collect()
    }

    pub fn table(&self, most_rows: usize) -> String {
        let heads = ["Calls before", "Now", "Change", "Self before", "Now", "Change", "Function"];
        let all = Change { name: ALL, calls: self.all, nanos: [None; 2] };
        let shown = [&all].into_iter().chain(self.changes.iter().take(most_rows));
        let rows = Vec::from_iter([heads.map(String::from)].into_iter().chain(shown.map(cells)));
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
        let widths = Vec::from_iter((0..heads.len() - 1).filter_map(width));
        let mut text = String::new();
        for doubt in &self.doubts {
            let _ = writeln!(text, "These may not be comparable: {doubt}.");
        }
        for row in &rows {
            for (cell, &width) in row.iter().zip(&widths) {
                let _ = write!(text, "{cell:>width$}  ");
            }
            let _ = writeln!(text, "{}", row[widths.len()]);
        }
        if let more @ 1.. = self.changes.len().saturating_sub(most_rows) {
            let _ = writeln!(text, "and {more} more");
        }
        text
    }
}

fn cells(&Change { name, calls: [old, new], nanos }: &Change) -> [String; 7] {
    let growth = |old: f64, new: f64| format!("{:+.1}%", 100.0 * (new - old) / old);
    let calls = match (old, new) {
        _ if old == new => "same".to_owned(),
        (0, _) => "new".to_owned(),
        (_, 0) => "gone".to_owned(),
        _ => growth(old as f64, new as f64),
    };
    let [before, now] =
        nanos.map(|it| it.map_or("-".to_owned(), |it| format!("{:.2?}", Duration::from_nanos(it))));
    let time = match nanos {
        [Some(old @ 1..), Some(new)] => growth(old as f64, new as f64),
        _ => "-".to_owned(),
    };
    [old.to_string(), new.to_string(), calls, before, now, time, printable(name)]
}

#[cfg(test)]
mod tests {
    use super::*;
    use probe_agent::protocol::Selection;
    use probe_tools::Profile;

    fn saved(rows: &[(&str, u64, Option<u64>)]) -> Saved {
        let mut saved =
            Saved::new(&Profile::default(), Selection::default(), Default::default(), true);
        let rows =
            rows.iter().map(|&(name, calls, self_nanos)| (name.into(), Row { calls, self_nanos }));
        saved.functions.extend(rows);
        saved
    }

    #[test]
    fn the_table_starts_with_the_largest_change_of_calls() {
        let old =
            saved(&[("a", 1, Some(2000)), ("b", 10, None), ("c", 3, Some(5)), ("e", 1, None)]);
        let new =
            saved(&[("a", 1, Some(1000)), ("b", 15, None), ("d\n", 4, Some(7)), ("e", 1, None)]);
        let table = "\
Calls before  Now  Change  Self before     Now  Change  Function
          15   21  +40.0%            -       -       -  all functions
          10   15  +50.0%            -       -       -  b
           0    4     new            -  7.00ns       -  d\u{fffd}
           3    0    gone       5.00ns       -       -  c
           1    1    same       2.00µs  1.00µs  -50.0%  a
and 1 more
";
        assert_eq!(Comparison::new(&old, &new).table(4), table);
    }

    #[test]
    fn the_gate_is_exact_for_each_function_and_for_all() {
        let old = saved(&[("a", 100, None), ("b", 900, None)]);
        let misses = |rows| Comparison::new(&old, &saved(rows)).misses(10);
        assert_eq!(misses(&[("a", 110, None), ("b", 900, None), ("c", 90, None)]), [""; 0]);
        assert_eq!(
            misses(&[("a", 111, None), ("b", 1, None)]),
            ["the calls of a grew from 100 to 111, by more than 10%"]
        );
        assert_eq!(
            misses(&[("renamed", 1101, None)]),
            ["the calls of all functions grew from 1000 to 1101, by more than 10%"]
        );
    }

    #[test]
    fn calls_that_were_not_all_counted_miss_the_gate() {
        let whole = || saved(&[("a", 1, None)]);
        let [mut failed, mut filtered, mut narrower, mut by_id] = [(); 4].map(|()| whole());
        narrower.reach.stable_only = true;
        by_id.filter.ids.push(0..9);
        assert_eq!(Comparison::new(&by_id, &by_id).misses(1000).len(), 1);
        failed.is_whole = false;
        filtered.filter.functions.push("a".into());
        for other in [failed, filtered, narrower, saved(&[])] {
            assert_eq!(Comparison::new(&whole(), &other).misses(1000).len(), 1);
            assert_eq!(Comparison::new(&other, &whole()).misses(1000).len(), 1);
            assert!(Comparison::new(&other, &whole()).table(1).starts_with("These may not be"));
        }
    }
}
