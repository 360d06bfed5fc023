//! `if let` guards, which are apart because the oldest supported Rust cannot parse them.

mod counts_support;

use counts_support::Run;
// Under `cargo probe`, probe-core would give the attribute of the command and not this one.
use probe_macros::probe;

#[test]
fn a_let_guard_counts_once_for_each_alternative_that_matches() {
    #[probe]
    fn guards(pair: (u8, u8)) -> u8 {
        match pair {
            (n, _) | (_, n) if let Some(m) = n.checked_sub(7) => m,
            _ => 3,
        }
    }
    assert_eq!(
        Run::of(|| [(0, 7), (0, 0)].map(guards)).outcomes("guards"),
        [
            "match pair -> Arm(0) 1, Arm(1) 1",
            "(n, _) -> True 2",
            "(_, n) -> True 2",
            "if let Some(m) = n.checked_sub(7) -> GuardPassed 1, GuardFailed 3"
        ]
    );
}
