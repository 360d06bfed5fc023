//! A very large registry. It would slow every other test, so this one has a file to itself.

mod runtime_support;

use probe_core::Scope;
use runtime_support::{elsewhere, guest_probe};

#[test]
fn counts_stay_exact_beyond_the_first_page_of_a_thread_s_table() {
    let probes: Vec<_> = (0..70_000).map(|_| guest_probe()).collect();
    let hit_all = || probes.iter().for_each(|p| (0..p.id().get() % 3 + 1).for_each(|_| p.hit()));
    let scope = Scope::current_thread();
    hit_all();
    elsewhere(hit_all);

    for (counts, threads) in [(scope.counts(), 1), (Scope::process().counts(), 2)] {
        let is_wrong = |&(p, count): &(probe_core::Probe, u64)| {
            count != threads * u64::from(p.id().get() % 3 + 1)
        };
        assert_eq!(counts.iter().find(is_wrong), None);
    }
}
