//! What stands in the arguments of well-known macros has its exact count.

mod counts_support;

use counts_support::{Run, block_on, first_line, pause};
use futures_util::{FutureExt, StreamExt};
use probe_core::UnmeasuredReason;
// Under `cargo probe`, probe-core would give the attribute of the command and not this one.
use probe_macros::probe;
use std::future::{pending, ready};

/// The source and the reason of what is not measured in `function`.
fn unmeasured(function: &str) -> Vec<(String, UnmeasuredReason)> {
    let all = probe_core::unmeasured().into_iter();
    let own = all.filter(|code| code.function.ends_with(&format!("::{function}")));
    own.map(|code| (first_line(code.section), code.reason)).collect()
}

#[test]
fn the_standard_macros() {
    #[probe]
    fn standard(n: usize) -> String {
        let items = vec![if n > 1 { 'a' } else { 'b' }; n];
        let is_small = matches!(n, 0 | 1 if n > 0);
        format!("{is_small} {odd}", odd = n % 2 == 1 && !items.is_empty())
    }
    assert_eq!(
        Run::of(|| [0, 1, 1, 2, 3].map(standard)).outcomes("standard"),
        [
            "if n > 1 -> Then 2, Else 3",
            "0 -> True 1",
            "1 -> True 2",
            "if n > 0 -> GuardPassed 2, GuardFailed 1",
            "n % 2 == 1 -> True 3, False 2",
            "!items.is_empty() -> True 3, False 0"
        ]
    );
}

#[test]
fn an_assertion_has_no_site_that_only_its_failure_reaches() {
    #[probe]
    fn asserts(n: u8) {
        assert!(n < 9 && n != 7, "{}", if n > 9 { "high" } else { "odd" });
        assert!(n == 0 || n > 1);
        assert_eq!(if n > 1 { 1 } else { 2 }, 2 - u8::from(n > 1));
    }
    assert_eq!(
        Run::of(|| [0, 2, 3].map(asserts)).outcomes("asserts"),
        ["n == 0 -> True 1, False 2", "if n > 1 -> Then 2, Else 1"]
    );
    assert_eq!(unmeasured("asserts"), []);
}

#[test]
fn ensure_is_a_branch_and_keeps_its_messages() {
    #[probe]
    fn ensures(n: u8) -> anyhow::Result<()> {
        anyhow::ensure!(n != 0);
        anyhow::ensure!(n > 1 && n < 9);
        anyhow::ensure!(n != 2, "{}", if n > 5 { "high" } else { "low" });
        anyhow::ensure!(n < 200, "never");
        Ok(())
    }
    let mut results = Vec::new();
    let run = Run::of(|| results.extend([0, 1, 2, 3, 4].map(ensures)));
    assert_eq!(
        Vec::from_iter(results.into_iter().filter_map(|it| Some(it.err()?.to_string()))),
        ["Condition failed: `n != 0` (0 vs 0)", "Condition failed: `n > 1 && n < 9`", "low"]
    );
    assert_eq!(
        run.outcomes("ensures"),
        [
            "ensure!(n != 0 -> Ensured 4, Bailed 1",
            "ensure!(n > 1 && n < 9 -> Ensured 3, Bailed 1",
            "n > 1 -> True 3, False 1",
            "n < 9 -> True 3, False 0",
            "ensure!(n != 2 -> Ensured 2, Bailed 1",
            "if n > 5 -> Then 0, Else 1",
            "ensure!(n < 200 -> Ensured 2, Bailed 0"
        ]
        .map(|line| line.replace("ensure!", "anyhow::ensure!"))
    );
}

#[test]
fn each_arm_of_a_select_is_an_outcome() {
    #[probe]
    async fn with_tokio(n: u8) -> u8 {
        tokio::select! {
            biased;
            Some(first) = ready(n.checked_sub(2)) => first,
            () = pause(), if n == 1 => 7,
            () = pending(), if n == 9 => panic!("untested"),
            else => 0,
        }
    }
    #[probe]
    async fn with_futures(n: u8) -> u8 {
        futures_util::select_biased! {
            () = async { if n > 0 { pause().await } }.fuse() => 1,
            default => 2,
        }
    }
    let run = Run::of(|| [0, 1, 1, 2, 3, 4].map(|n| block_on(with_tokio(n))));
    assert_eq!(
        run.outcomes("with_tokio"),
        ["tokio::select! -> Arm(0) 3, Arm(1) 2, Arm(2) 0, Arm(3) 1"]
    );
    assert!(run.statements("with_tokio").contains(&r#"panic!("untested") -> Macro 0"#.to_owned()));
    assert_eq!(
        Run::of(|| [0, 1, 2].map(|n| block_on(with_futures(n)))).outcomes("with_futures"),
        ["futures_util::select_biased! -> Arm(0) 1, Arm(1) 2", "if n > 0 -> Then 2, Else 1"]
    );
}

#[test]
fn joins_and_streams() {
    #[probe]
    async fn streams(n: u8) -> (Vec<u8>, bool) {
        let numbers = async_stream::stream! {
            for number in 0..n {
                pause().await;
                yield number;
            }
        };
        let evens = async_stream::stream! {
            for await number in numbers {
                if number % 2 == 0 {
                    yield number;
                }
            }
        };
        tokio::join!(evens.collect(), async { n > 0 && n < 3 })
    }
    assert_eq!(
        Run::of(|| assert_eq!(block_on(streams(5)), (vec![0, 2, 4], false))).outcomes("streams"),
        [
            "for number in 0..n -> Next 5, Exhausted 1",
            "for await number in numbers -> Next 5, Exhausted 1",
            "if number % 2 == 0 -> Then 3, Else 2",
            "n > 0 -> True 1, False 0",
            "n < 3 -> True 0, False 1"
        ]
    );
}

#[test]
fn what_a_logger_does_not_ask_for_does_not_run() {
    #[probe]
    fn logs(n: u8) {
        log::error!(target: "db", size = if n > 1 { 1 } else { 2 }; "{}", n > 2 || n == 0);
        log::trace!("{}", if n > 3 { 1 } else { 2 });
        tracing::info!(rows = ?if n > 4 { 1 } else { 2 }, "done");
    }
    log::set_max_level(log::LevelFilter::Error);
    assert_eq!(
        Run::of(|| [0, 2, 3].map(logs)).outcomes("logs"),
        [
            "if n > 1 -> Then 2, Else 1",
            "n > 2 -> True 1, False 2",
            "n == 0 -> True 1, False 1",
            "if n > 3 -> Then 0, Else 0",
            "if n > 4 -> Then 0, Else 0"
        ]
    );
}

#[test]
fn json_and_cfg_if() {
    #[probe]
    fn document(n: u8) -> serde_json::Value {
        cfg_if::cfg_if! {
            if #[cfg(any())] {
                let size = if n > 7 { 1 } else { 2 };
            } else {
                let size = if n > 8 { 3 } else { 4 };
            }
        }
        serde_json::json!({ "size": size, "tags": [null, if n > 1 { "big" } else { "small" }] })
    }
    assert_eq!(document(2).to_string(), r#"{"size":4,"tags":[null,"big"]}"#);
    assert_eq!(
        Run::of(|| [0, 2, 9].map(document)).outcomes("document"),
        ["if n > 8 -> Then 1, Else 2", "if n > 1 -> Then 2, Else 1"]
    );
}

#[test]
fn an_unknown_macro_is_named_if_it_hides_a_branch() {
    macro_rules! mine {
        ($value:expr) => {
            $value
        };
    }
    #[probe]
    fn unknown(n: u8) -> u8 {
        mine!(n + 1) + mine!(if n > 1 { 1 } else { 2 })
    }
    assert_eq!(Run::of(|| unknown(1)).outcomes("unknown"), [""; 0]);
    assert_eq!(
        unmeasured("unknown"),
        [("mine!(if n > 1 { 1 } else { 2 })".to_owned(), UnmeasuredReason::InMacro)]
    );
}

#[test]
fn the_first_alternative_that_matches_counts() {
    #[probe]
    fn alternatives(pair: (u8, u8)) -> u8 {
        let (1 | 2, _) = pair else { return 0 };
        match pair {
            (1, _) | (_, 1) => 1,
            (_, 2 | 3) if pair.1 > 2 => 2,
            _ => 3,
        }
    }
    let pairs = [(0, 0), (1, 1), (2, 1), (2, 2), (2, 3), (2, 3), (2, 4)];
    assert_eq!(
        Run::of(|| pairs.map(alternatives)).outcomes("alternatives"),
        [
            "let (1 | 2, _) = pair -> Matched 6, Unmatched 1",
            "1 -> True 1",
            "2 -> True 5",
            "match pair -> Arm(0) 2, Arm(1) 2, Arm(2) 2",
            "(1, _) -> True 1",
            "(_, 1) -> True 1",
            "2 -> True 1",
            "3 -> True 2",
            "if pair.1 > 2 -> GuardPassed 2, GuardFailed 1"
        ]
    );
}
