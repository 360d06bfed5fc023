//! Every outcome of a branch or condition has its exact count.

#![allow(clippy::never_loop, clippy::nonminimal_bool, reason = "these shapes are under test")]

mod counts_support;

use counts_support::{Run, first_line, probes_of};
// Under `cargo probe`, probe-core would give the attribute of the command and not this one.
use probe_macros::probe;
use std::ops::ControlFlow;
use std::panic::catch_unwind;
use std::task::Poll;

#[test]
fn an_if_counts_both_ways_with_or_without_an_else() {
    #[probe]
    fn ifs(n: u8) -> u8 {
        if n == 0 {
            return 0;
        }
        if n == 1 {
            1
        } else if let 2 | 3 = n {
            2
        } else {
            3
        }
    }
    assert_eq!(
        Run::of(|| [0, 1, 2, 3, 3, 4, 5].map(ifs)).outcomes("ifs"),
        [
            "if n == 0 -> Then 1, Else 6",
            "if n == 1 -> Then 1, Else 5",
            "if let 2 | 3 = n -> Then 3, Else 2",
            "2 -> True 1",
            "3 -> True 2"
        ]
    );
}

#[test]
fn a_break_is_not_the_end_of_a_loops_items() {
    macro_rules! leave {
        () => {
            break
        };
    }
    #[probe]
    fn loops(limit: u8) {
        let mut n = 0;
        while n < 3 {
            n += 1;
            if n > limit {
                break;
            }
        }
        let mut stack = vec![1, 2];
        'outer: while let Some(top) = stack.pop() {
            for i in 0..top {
                if i == limit {
                    continue 'outer;
                }
            }
        }
        for _ in 0..limit {
            leave!();
        }
    }
    assert_eq!(
        Run::of(|| [0, 9].map(loops)).outcomes("loops"),
        [
            "while n < 3 -> Repeat 4, Exit 1",
            "if n > limit -> Then 1, Else 3",
            "while let Some(top) = stack.pop() -> Repeat 4, Exit 2",
            "for i in 0..top -> Next 5, Exhausted 2",
            "if i == limit -> Then 2, Else 3",
            "for _ in 0..limit -> Next 1, Exhausted 1"
        ]
    );
}

#[test]
fn arms_are_counted_at_the_match_and_know_their_patterns() {
    #[probe]
    fn arms(n: u8) -> u8 {
        match n {
            0 => 1,
            1 | 2 if n > 1 => 2,
            200.. => 3,
            _ => 4,
        }
    }
    assert_eq!(
        Run::of(|| [0, 1, 1, 2, 7].map(arms)).outcomes("arms"),
        [
            "match n -> Arm(0) 1, Arm(1) 1, Arm(2) 0, Arm(3) 3",
            "1 -> True 2",
            "2 -> True 1",
            "if n > 1 -> GuardPassed 1, GuardFailed 2"
        ]
    );
    let arms = probes_of("arms").into_iter();
    let arms =
        arms.filter(|probe| matches!(probe.site().outcome(), Some(probe_core::Outcome::Arm(_))));
    let patterns = arms.filter_map(|probe| probe.site().pattern());
    assert_eq!(patterns.map(first_line).collect::<Vec<_>>(), ["0", "1 | 2", "200..", "_"]);
}

#[test]
fn a_guard_counts_once_for_each_alternative_that_matches() {
    #[probe]
    fn guards(pair: (u8, u8)) -> u8 {
        match pair {
            (n, _) | (_, n) if n == 9 => 0,
            (n, _) | (_, n) if n > 4 && n < 7 => 1,
            _ => 3,
        }
    }
    assert_eq!(
        Run::of(|| [(0, 9), (8, 5), (0, 7), (0, 0)].map(guards)).outcomes("guards"),
        [
            "match pair -> Arm(0) 1, Arm(1) 1, Arm(2) 2",
            "(n, _) -> True 4",
            "(_, n) -> True 4",
            "if n == 9 -> GuardPassed 1, GuardFailed 7",
            "(n, _) -> True 3",
            "(_, n) -> True 3",
            "if n > 4 && n < 7 -> GuardPassed 1, GuardFailed 5",
            "n > 4 -> True 3, False 3",
            "n < 7 -> True 1, False 2",
        ]
    );
}

#[test]
fn let_else_counts_both_ways() {
    #[probe]
    fn first(items: &[u8]) -> u8 {
        let [first, ..] = items else { return 0 };
        *first
    }
    assert_eq!(
        Run::of(|| [&[1][..], &[], &[2]].map(first)).all("first")[1..],
        [
            "let [first, ..] = items else { return 0 }; -> Let 3",
            "let [first, ..] = items -> Matched 2, Unmatched 1",
            "return 0 -> Return 1",
            "*first -> Expression 2"
        ]
    );
}

#[test]
fn a_question_mark_counts_both_ways_for_every_try_type() {
    #[probe]
    mod tries {
        use super::{ControlFlow, Poll};

        pub fn option(n: u8) -> Option<u8> {
            n.checked_sub(1)?.checked_sub(1)?.checked_sub(1)
        }
        pub fn flow(step: ControlFlow<u8>) -> ControlFlow<u8> {
            step?;
            ControlFlow::Continue(())
        }
        pub fn polls(item: Poll<Option<Result<u8, ()>>>) -> Result<bool, ()> {
            let failed_if_over = item?.map(|item| item.ok_or(()));
            Ok::<_, ()>(failed_if_over?.is_ready())?.then_some(true).ok_or(())
        }
    }
    let run = Run::of(|| {
        let _ = [0, 1, 1, 2, 3, 4].map(tries::option);
        let _ = [ControlFlow::Break(1), ControlFlow::Break(2), ControlFlow::Continue(())]
            .map(tries::flow);
        let ready = [Some(Err(())), None, Some(Ok(1))].map(Poll::Ready);
        let _ = (ready.map(tries::polls), tries::polls(Poll::Pending));
    });
    assert_eq!(
        run.outcomes("option"),
        ["? -> Unwrapped 5, Propagated 1", "? -> Unwrapped 3, Propagated 2"]
    );
    assert_eq!(run.outcomes("flow"), ["? -> Unwrapped 1, Propagated 2"]);
    assert_eq!(
        run.outcomes("polls"),
        [
            "? -> Unwrapped 3, Propagated 1",
            "? -> Unwrapped 2, Propagated 1",
            "? -> Unwrapped 2, Propagated 0"
        ]
    );
}

#[test]
fn a_let_chain_charges_its_failure_to_the_operand_that_failed() {
    #[probe]
    fn chain(n: u8) {
        if let Some(m) = n.checked_sub(1)
            && m > 1
            && let 2 = m
        {
            std::hint::black_box(m);
        }
        let mut items = 0..n;
        while let Some(item) = items.next()
            && item < 2
        {}
    }
    assert_eq!(
        Run::of(|| [0, 1, 2, 3, 4, 5, 6].map(chain)).outcomes("chain"),
        [
            "if let Some(m) = n.checked_sub(1) -> Then 1, Else 6",
            "let Some(m) = n.checked_sub(1) -> True 6, False 1",
            "m > 1 -> True 4, False 2",
            "let 2 = m -> True 1, False 3",
            "while let Some(item) = items.next() -> Repeat 11, Exit 7",
            "let Some(item) = items.next() -> True 15, False 3",
            "item < 2 -> True 11, False 4"
        ]
    );
}

#[test]
fn operands_count_their_own_values_under_negation_and_mixed_operators() {
    #[probe]
    fn mixed(bits: u8) -> bool {
        let [a, b, c, d] = [1, 2, 4, 8].map(|bit| bits & bit > 0);
        !(a || !b) && c || d
    }
    assert_eq!(
        Run::of(|| (0..16).filter(|bits| mixed(*bits)).count()).outcomes("mixed"),
        [
            "a -> True 8, False 8",
            "!b -> True 4, False 4",
            "c -> True 2, False 2",
            "d -> True 7, False 7"
        ]
    );
    assert_eq!(
        Run::of(|| [1, 2, 6, 6].map(mixed)).outcomes("mixed"),
        [
            "a -> True 1, False 3",
            "!b -> True 0, False 3",
            "c -> True 2, False 1",
            "d -> True 0, False 2"
        ]
    );
}

#[test]
fn a_test_that_panics_has_no_outcome() {
    fn check(n: u8, fatal: u8) -> bool {
        assert_ne!(n, fatal);
        true
    }
    #[probe]
    fn partial(n: u8) {
        if check(n, 0) && check(n, 1) {
            std::hint::black_box(n);
        }
        match n {
            _ if check(n, 2) && n == 9 => {}
            _ if !check(n, 3) => {}
            _ => {}
        }
        for _ in std::iter::from_fn(|| check(n, 4).then_some(())).take(1) {}
    }
    assert_eq!(
        Run::of(|| [0, 1, 2, 3, 4, 5].map(|n| catch_unwind(|| partial(n)))).outcomes("partial"),
        [
            "if check(n, 0) && check(n, 1) -> Then 4, Else 0",
            "check(n, 0) -> True 5, False 0",
            "check(n, 1) -> True 4, False 0",
            "match n -> Arm(0) 0, Arm(1) 0, Arm(2) 2",
            "if check(n, 2) && n == 9 -> GuardPassed 0, GuardFailed 3",
            "check(n, 2) -> True 3, False 0",
            "n == 9 -> True 0, False 3",
            "if !check(n, 3) -> GuardPassed 0, GuardFailed 2",
            "for _ in std::iter::from_fn(|| check(n, 4).then_some(())).take(1) -> Next 1, Exhausted 1"
        ]
    );
}

#[test]
fn an_arm_that_cfg_removes_has_no_probes() {
    #[probe]
    fn configured(n: u8) -> u8 {
        match n {
            #[cfg(not(test))]
            0 if n < 1 && missing() => 0,
            #[cfg(test)]
            1 if n > 0 && n != 1 => 1,
            _ => 2,
        }
    }
    assert_eq!(
        Run::of(|| [0, 1].map(configured)).outcomes("configured"),
        [
            "match n -> Arm(1) 0, Arm(2) 2",
            "if n > 0 && n != 1 -> GuardPassed 0, GuardFailed 1",
            "n > 0 -> True 1, False 0",
            "n != 1 -> True 0, False 1"
        ]
    );
}
