//! The registry, its listeners, and probes inserted at run time.

mod runtime_support;

use probe_core::{
    Binding, NodeKind, Outcome, Probe, Scope, Site, add_probe_listener, insert_probe, probe,
};
use probe_tools::{CoverageTracker, LineToProbesMap, NodeExecCounter};
use runtime_support::{OnDrop, elsewhere, guest_probe, insert_at, probes_of};
use std::sync::{Arc, Barrier, Mutex};
use std::thread;

#[probe]
#[expect(dead_code, reason = "code that never runs has probes too")]
fn compiled() {}

/// Collects the probes of one function, because other tests insert probes too.
fn collect(function: &'static str) -> (Binding, Arc<Mutex<Vec<Probe>>>) {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let list = heard.clone();
    let binding = add_probe_listener(move |probe: Probe| {
        if probe.function() == function {
            list.lock().unwrap().push(probe);
        }
    });
    (binding, heard)
}

fn insert(function: &'static str) -> Probe {
    insert_probe(Site::new(NodeKind::Call, function))
}

#[test]
fn an_id_finds_its_probe_whether_compiled_or_inserted() {
    let inserted = insert("found_by_id");
    assert_eq!(inserted.id().probe().function(), "found_by_id");
    let all = probe_core::probes();
    assert!(all.iter().any(|probe| probe.function() == "registry::compiled"));
    assert!(all.iter().all(|&probe| std::ptr::eq(probe.id().probe().site(), probe.site())));
}

#[test]
fn listeners_added_during_insertion_hear_of_every_probe_exactly_once() {
    const ROUNDS: usize = 40;
    let round = Barrier::new(4);
    let listeners: Vec<_> = thread::scope(|threads| {
        for _ in 0..3 {
            threads.spawn(|| {
                for _ in 0..ROUNDS {
                    round.wait();
                    (0..20).for_each(|_| _ = insert("raced"));
                }
            });
        }
        let join_in = |_| {
            round.wait();
            collect("raced")
        };
        (0..ROUNDS).map(join_in).collect()
    });

    let all = probes_of("raced");
    assert_eq!(all.len(), 3 * ROUNDS * 20);
    for (_binding, heard) in listeners {
        let mut heard = heard.lock().unwrap();
        heard.sort();
        assert_eq!(*heard, all);
    }
}

#[test]
fn ids_count_up_from_zero_without_gaps() {
    let new = guest_probe();
    let all = probe_core::probes();
    assert!(all.iter().zip(0..).all(|(probe, id)| probe.id().get() == id));
    assert_eq!(all[new.id().get() as usize], new);
}

#[test]
fn a_detached_listener_hears_no_more() {
    let (binding, heard) = collect("detached");
    let first = insert("detached");
    drop(binding);
    insert("detached");
    assert_eq!(*heard.lock().unwrap(), [first]);
}

#[test]
fn a_listener_may_insert_a_probe_and_hears_of_that_too() {
    insert("parent");
    let (_binding, heard) = collect("child");
    let _inserter = add_probe_listener(|probe: Probe| {
        if probe.function() == "parent" {
            insert("child");
        }
    });
    insert("parent");
    assert_eq!(heard.lock().unwrap().len(), 2);
}

#[test]
fn a_listener_that_panics_disturbs_no_other() {
    let faulty = add_probe_listener(|probe: Probe| assert_ne!(probe.function(), "fatal"));
    let (_binding, heard) = collect("fatal");
    let inserted = [insert("fatal"), insert("fatal")];
    assert_eq!(*heard.lock().unwrap(), inserted);
    assert_eq!(faulty.panics(), 2);
}

#[test]
fn a_panic_in_the_destructor_of_a_listener_does_not_reach_the_inserter() {
    let own = Arc::new(Mutex::new(None::<Binding>));
    let (slot, bomb) = (own.clone(), OnDrop(|| panic!("in a listener's destructor")));
    *own.lock().unwrap() = Some(add_probe_listener(move |probe: Probe| {
        let _owned = &bomb;
        if probe.function() == "last" {
            drop(slot.lock().unwrap().take());
        }
    }));
    insert("last");
    assert!(own.lock().unwrap().is_none());
}

#[test]
fn every_tool_treats_run_time_probes_like_compiled_ones() {
    let (map, coverage) = (LineToProbesMap::for_test(), CoverageTracker::for_test());
    let counter = NodeExecCounter::for_test();
    let at = |site, line| insert_at(site, "every.guest", (line, 1));
    let main = at(Site::new(NodeKind::Function, "main"), 1);
    let test = at(Site::new(NodeKind::If, "main"), 2);
    let [then, _] = [Outcome::Then, Outcome::Else].map(|way| at(Site::for_outcome(way, "main"), 2));
    at(Site::new(NodeKind::Return, "main"), 3);

    let call = main.enter();
    test.hit();
    then.hit();
    drop(call);

    assert_eq!(map.find_first_probe(("every.guest", 2)), Some(test));
    assert_eq!(counter.hottest(9), [(main, 1), (test, 1), (then, 1)]);
    let totals = coverage.report().file("every.guest").unwrap().totals();
    let ratios = [totals.functions, totals.lines, totals.branches];
    assert_eq!(ratios.map(|ratio| (ratio.covered(), ratio.total())), [(1, 1), (2, 3), (1, 2)]);
}

#[test]
fn a_run_time_probe_is_counted_on_every_thread() {
    let probe = guest_probe();
    probe.hit();
    elsewhere(|| probe.hit());
    assert_eq!(Scope::process().counts().get(probe), 2);
}

#[test]
#[should_panic = "only a probe from `insert_probe` can be hit by hand"]
fn a_compiled_probe_cannot_be_hit_by_hand() {
    probes_of("compiled")[0].hit();
}
