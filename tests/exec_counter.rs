//! `NodeExecCounter`.

mod runtime_support;

use probe_core::{NodeKind, Site, SyntaxTag, Tool, probe};
use probe_tools::NodeExecCounter;
use runtime_support::guest_probe;

const SUM: u32 = line!() + 2;
#[probe]
fn sum_of_odd(limit: u32) -> u32 {
    let mut sum = 0;
    for n in 0..limit {
        if n % 2 == 1 {
            sum += n;
        }
    }
    sum
}

#[probe(label = "codec")]
fn encode(n: u32) -> u32 {
    n ^ 1
}

fn tagged(tag: SyntaxTag) -> NodeExecCounter {
    let counter = NodeExecCounter::with_tag(tag).current_thread();
    counter.install().unwrap();
    counter
}

#[test]
fn kinds_are_displayed_most_frequent_first() {
    let counter = NodeExecCounter::for_test();
    sum_of_odd(10);
    let expected = "\
Kind        Executions
Outcome             21
If                  10
Assign               5
Function             1
Let                  1
Loop                 1
Expression           1
TOTAL               40
";
    assert_eq!(counter.to_string(), expected);
    assert_eq!(counter.count(NodeKind::Match), 0);
}

#[test]
fn the_hottest_probes_are_those_that_ran_most() {
    let counter = tagged(SyntaxTag::Statement);
    sum_of_odd(10);
    let lines = |n| -> Vec<_> {
        counter.hottest(n).iter().map(|(p, count)| (p.section().line() - SUM, *count)).collect()
    };
    assert_eq!(lines(0), []);
    assert_eq!(lines(2), [(3, 10), (4, 5)]);
    assert_eq!(lines(usize::MAX), [(3, 10), (4, 5), (1, 1), (2, 1), (7, 1)]);
}

#[test]
fn a_label_chooses_compiled_and_run_time_probes_alike() {
    let counter = tagged(SyntaxTag::Label("codec"));
    let guest = probe_core::insert_probe(Site::new(NodeKind::Match, "guest").with_label("codec"));
    encode(sum_of_odd(3));
    guest.hit();
    guest.hit();
    let expected = [(NodeKind::Match, 2), (NodeKind::Function, 1), (NodeKind::Expression, 1)];
    assert_eq!(counter.snapshot().by_kind(), expected);
}

#[test]
fn a_probe_without_a_section_is_counted() {
    let (counter, probe) = (NodeExecCounter::for_test(), guest_probe());
    probe.hit();
    assert_eq!(counter.hottest(5), [(probe, 1)]);
}

#[test]
fn a_counter_is_empty_until_it_is_installed() {
    let counter = NodeExecCounter::new();
    sum_of_odd(1);
    assert_eq!(counter.to_string(), "Kind   Executions\nTOTAL           0\n");
}

#[test]
fn a_snapshot_does_not_change() {
    let counter = NodeExecCounter::for_test();
    encode(1);
    let snapshot = counter.snapshot();
    encode(1);
    assert_eq!((snapshot.total(), counter.snapshot().total()), (2, 4));
}
