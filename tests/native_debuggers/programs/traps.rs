//! Traps at statements in a loop, at a function's entry, in a future and at a panic.

use probe_core::probe;
use probe_tools::Debugger;
use probe_tools::debugger::{Break, Place, Resume};
use std::hint::black_box;

#[probe]
#[inline(never)]
fn sum(limit: u64) -> u64 {
    let mut total = 0;
    for step in 1..=limit { // branch
        let term = black_box(step); // first
        total += term; // statement
    }
    total
}

#[probe(values)]
#[inline(never)]
fn double(number: u64) -> u64 { // entry
    number * 2
}

#[probe]
async fn later(seed: u64) -> u64 {
    let grown = seed + 1;
    black_box(grown) // future
}

#[probe]
#[inline(never)]
fn fails(code: u64) {
    panic!("code {code}"); // panic
}

fn line_of(comment: &str) -> u32 {
    let mut lines = include_str!("app.rs").lines();
    let line = lines.position(|line| line.ends_with(&format!("// {comment}"))).unwrap() + 1;
    println!("fact {comment}=app.rs:{line}");
    line as u32
}

fn main() {
    let debugger = Debugger::for_test().with_handler(|_| Resume::Trap);
    let at = |comment| Break::at(Place::line(("app.rs", line_of(comment))));
    let (first, fourth) = (at("first").once(), at("statement").ignoring(3).once());
    for request in [first, fourth, at("entry"), at("future"), Break::on_panic()] {
        debugger.breakpoints().add(request).unwrap();
    }
    line_of("branch");
    line_of("panic");

    let doubled = double(sum(black_box(5)));
    let mut context = std::task::Context::from_waker(std::task::Waker::noop());
    let polled = std::pin::pin!(later(doubled)).poll(&mut context);
    let failed = std::panic::catch_unwind(|| fails(9)).is_err();
    println!("fact end={polled:?} {failed}");
}
