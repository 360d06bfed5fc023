//! A function with thousands of slots.

/// Doubles the statements once for each `x`, and makes a function of them.
macro_rules! long_function {
    ($sum:ident [x $($more:tt)*] $($statements:tt)*) => {
        long_function!($sum [$($more)*] $($statements)* $($statements)*);
    };
    ($sum:ident [] $($statements:tt)*) => {
        #[probe_core::probe]
        fn long(mut $sum: u32) -> u32 {
            $($statements)*
            if $sum > 5000 { 0 } else { $sum }
        }
    };
}

long_function!(sum [x x x x x x x x x x x x] sum |= 1;);

/// On AArch64 their counters and flags lie beyond the reach of one instruction.
#[test]
fn the_slots_of_a_long_function_are_counted_and_heard() {
    use probe_core::{Event, Probe, Scope};
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    static HEARD: AtomicUsize = AtomicUsize::new(0);

    let is_own = |probe: Probe| probe.function().ends_with("::long");
    let scope = Scope::current_thread();
    let is_late = move |probe: Probe| is_own(probe) && probe.kind() != probe_core::NodeKind::Assign;
    let _binding =
        scope.add_execution_listener(is_late, |_: &Event| _ = HEARD.fetch_add(1, Relaxed));
    assert_eq!([long(2), long(4), long(6000)], [3, 5, 0]);

    let counts = Vec::from_iter(scope.counts().iter().filter(|it| is_own(it.0)).map(|it| it.1));
    let how_many = |count| counts.iter().filter(|&&it| it == count).count();
    // The function and the `if` run each time, and each outcome has a statement.
    assert_eq!([how_many(3), how_many(2), how_many(1)], [4096 + 2, 2, 2]);
    // A call has two events.
    assert_eq!(HEARD.load(Relaxed), 3 * (2 + 1 + 2));
}
