//! Every function and statement has its exact count, kind and section.

mod counts_support;

use counts_support::{Run, block_on, pause, probes_of};
// Under `cargo probe`, probe-core would give the attribute of the command and not this one.
use probe_macros::probe;
use std::hint::black_box;
use std::panic::catch_unwind;
use std::task::{Context, Waker};

#[test]
fn each_statement_has_the_kind_of_its_syntax() {
    #[probe]
    fn kinds(mut n: u8) -> u8 {
        const STEP: u8 = 1;
        let start = n;
        n = black_box(start);
        {
            black_box(n);
        }
        loop {
            n += STEP;
            match n {
                1 => continue,
                _ => break,
            }
        }
        assert!(n > 1);
        if n > 2 {
            return start;
        }
        n + 1
    }
    assert_eq!(
        Run::of(|| [0, 1, 2].map(kinds)).statements("kinds"),
        [
            "let start = n; -> Let 3",
            "n = black_box(start); -> Assign 3",
            "black_box(n); -> Call 3",
            "loop { -> Loop 3",
            "n += STEP; -> Assign 4",
            "match n { -> Match 4",
            "continue -> Continue 1",
            "break -> Break 3",
            "assert!(n > 1); -> Macro 3",
            "if n > 2 { -> If 3",
            "return start; -> Return 1",
            "n + 1 -> Expression 2"
        ]
    );
}

#[test]
fn sections_leave_out_attributes_and_count_columns_in_characters() {
    const START: u32 = line!();
    #[probe]
    /// Documented.
    #[inline]
    pub(crate) fn placed() -> usize {
        #[allow(unused_variables)]
        let (text, length) = ("é→", || 1);
        length()
    }
    let place = |probe: probe_core::Probe| {
        let (start, end) = (probe.section().start(), probe.section().end());
        assert_eq!(probe.section().file(), file!());
        (start.0 - START, start.1, end.0 - START, end.1)
    };
    let places: Vec<_> = probes_of("placed").into_iter().map(place).collect();
    assert_eq!(places, [(4, 5, 8, 6), (6, 9, 6, 43), (6, 40, 6, 41), (7, 9, 7, 17)]);
    assert_eq!(placed(), 1);
}

#[test]
fn a_statement_after_a_panic_did_not_run() {
    #[probe]
    fn divide(n: u8) {
        let quotient = 6 / n;
        assert!(quotient < 6);
        black_box(quotient);
    }
    assert_eq!(
        Run::of(|| [0, 1, 2].map(|n| catch_unwind(|| divide(n)))).all("divide"),
        [
            "fn divide(n: u8) { -> Function 3",
            "let quotient = 6 / n; -> Let 3",
            "assert!(quotient < 6); -> Macro 2",
            "black_box(quotient); -> Call 1"
        ]
    );
}

#[test]
fn a_statement_after_a_return_has_a_probe_that_never_runs() {
    #[probe]
    #[allow(unreachable_code)]
    fn early() -> u8 {
        return 1;
        black_box(2)
    }
    assert_eq!(
        Run::of(early).statements("early"),
        ["return 1; -> Return 1", "black_box(2) -> Call 0"]
    );
}

#[test]
fn a_closures_body_counts_its_calls_and_belongs_to_its_function() {
    #[probe]
    fn closures() -> u8 {
        let _idle = || black_box(1);
        (0..4).map(|n| n * 2).sum()
    }
    assert_eq!(
        Run::of(closures).all("closures"),
        [
            "fn closures() -> u8 { -> Function 1",
            "let _idle = || black_box(1); -> Let 1",
            "black_box(1) -> Call 0",
            "(0..4).map(|n| n * 2).sum() -> Call 1",
            "n * 2 -> Expression 4"
        ]
    );
}

#[test]
fn instances_of_a_generic_share_probes_which_exist_without_any() {
    #[probe]
    #[allow(dead_code)]
    mod generic {
        pub fn used<T>(value: T) -> T {
            value
        }
        pub fn unused<T>(value: T) -> T {
            value
        }
    }
    let run = Run::of(|| (generic::used(1), generic::used("one")));
    assert_eq!(run.statements("used"), ["value -> Expression 2"]);
    assert_eq!(run.statements("unused"), ["value -> Expression 0"]);
}

#[test]
fn a_future_counts_only_as_far_as_it_was_polled() {
    #[probe]
    async fn steps() {
        let later = async { black_box(1) };
        for _ in 0..2 {
            pause().await;
        }
        later.await;
    }
    let run = Run::of(|| {
        drop(steps());
        let _ = std::pin::pin!(steps()).poll(&mut Context::from_waker(Waker::noop()));
        block_on(steps());
    });
    assert_eq!(
        run.all("steps"),
        [
            "async fn steps() { -> Function 2",
            "let later = async { black_box(1) }; -> Let 2",
            "black_box(1) -> Call 1",
            "for _ in 0..2 { -> Loop 2",
            "for _ in 0..2 -> Next 3, Exhausted 1",
            "pause().await; -> Call 3",
            "later.await; -> Expression 1"
        ]
    );
}

#[test]
fn code_that_cfg_removes_has_no_probes() {
    struct Fields {
        #[cfg(not(test))]
        gone: bool,
        #[cfg(test)]
        kept: bool,
    }
    #[probe]
    fn configured(on: bool) -> bool {
        #[cfg(not(test))]
        if on {
            missing();
        }
        #[cfg_attr(test, cfg(not(test)))]
        missing();
        #[cfg(test)]
        black_box(on);
        let fields = Fields {
            #[cfg(not(test))]
            gone: on || missing(),
            #[cfg(test)]
            kept: on && black_box(true),
        };
        fields.kept
    }
    assert_eq!(
        Run::of(|| configured(false)).all("configured")[1..],
        [
            "black_box(on); -> Call 1",
            "let fields = Fields { -> Let 1",
            "on -> True 0, False 1",
            "black_box(true) -> True 0, False 0",
            "fields.kept -> Expression 1"
        ]
    );
}

#[test]
fn an_unknown_macros_arguments_have_no_probes() {
    macro_rules! list {
        ($item:expr) => {
            vec![$item]
        };
    }
    #[probe]
    fn opaque(on: bool) -> Vec<u8> {
        list![if on { 1 } else { 2 }]
    }
    assert_eq!(
        Run::of(|| opaque(true)).all("opaque")[1..],
        ["list![if on { 1 } else { 2 }] -> Macro 1"]
    );
}
