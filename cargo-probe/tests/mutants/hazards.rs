//! Code that a mutant could break although it is not picked.

use crate::{package, verdicts};

#[test]
fn a_future_stays_send_and_a_bystander_is_never_said_not_to_compile() {
    let project = package(
        "//- src/lib.rs
use std::sync::Mutex;
pub async fn dropping(lock: &Mutex<u8>) {
    let guard = lock.lock().unwrap();
    drop(guard);
    async {}.await
}
pub async fn consuming(lock: &Mutex<u8>) -> bool {
    let guard = std::rc::Rc::new(lock);
    std::mem::forget(guard);
    async {}.await;
    true
}
pub fn spawning(lock: &Mutex<u8>) -> bool { is_send(consuming(lock)) }
pub fn is_send(_: impl Send) -> bool { true }
//- tests/other_crate.rs
#[test]
fn spawns() { assert!(app::is_send(app::dropping(&Default::default()))); }",
    );
    assert_eq!(
        verdicts(
            &project.probe("mutants --json").exits(2).says("a mutant near it broke the build")
        ),
        [
            "2 replace the body with `()`: NoCoverage",
            "7 replace the body with `true`: NoCoverage",
            "7 replace the body with `false`: NoCoverage",
            "9 leave out the statement: Ignored",
            "10 leave out the statement: NoCoverage",
            "13 replace the body with `true`: NoCoverage",
            "13 replace the body with `false`: NoCoverage",
            "14 replace the body with `false`: Killed",
        ]
    );
}

#[test]
fn captures_dead_code_and_deep_recursion_stay_as_they_were() {
    let project = package(
        r#"//- src/lib.rs
use std::rc::Rc;
pub struct Pair { pub first: Rc<()>, pub second: Rc<()> }
pub fn owners_after_the_closure(shared: &Rc<()>) -> usize {
    let base = Pair { first: shared.clone(), second: Rc::new(()) };
    let make = || Pair { first: Rc::new(()), ..base };
    let _ = make();
    Rc::strong_count(shared)
}
unsafe extern "C" { safe fn defined_nowhere(); }
pub fn elsewhere(wanted: bool) { if cfg!(any()) && wanted { defined_nowhere() } }
pub fn depth(n: u64) -> u64 { if n == 0 || n > 1 << 40 { 0 } else { depth(n - 1) + 1 } }
#[test]
fn all() {
    elsewhere(true);
    assert_eq!((owners_after_the_closure(&Rc::new(())), depth(20_000)), (2, 20_000));
}"#,
    );
    project.cargo("test --lib").succeeds();
    project.probe("mutants --lines 3-7").succeeds().prints("2/2");
}

#[test]
fn a_mutant_that_is_only_slower_survives() {
    let project = package(
        "//- src/lib.rs
pub fn fibonacci(n: usize, known: &mut [u64]) -> u64 {
    if n < 2 || known[n] > 0 { return known[n].max(u64::from(n == 1)); }
    let mut sum = 0;
    for back in [1, 2] { sum += fibonacci(n - back, known); }
    known[n] = sum;
    sum
}
#[test]
fn large() { assert_eq!(fibonacci(30, &mut [0; 31]), 832_040); }",
    );
    assert_eq!(
        verdicts(&project.probe("mutants --json --lines 5").exits(2)),
        ["5 leave out the statement: Survived"]
    );
}
