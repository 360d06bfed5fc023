//! edition: 2021
//! A function that calls itself drops its locals, temporaries and arguments in the usual order.
#![deny(warnings)]

use probe_core::probe;

struct D(&'static str, u32);
impl Drop for D {
    fn drop(&mut self) { println!("drop {} {}", self.0, self.1); }
}

#[probe]
fn in_the_tail(argument: D, _: D) -> u32 {
    let local = D("local", argument.1);
    if local.1 == 0 { return 0; }
    D("tail", local.1).1 + in_the_tail(D("argument", local.1 - 1), D("unnamed", local.1 - 1))
}

#[probe]
fn without_a_value(mut n: u32) {
    let _local = D("kept", n);
    while n > 1 { n -= 2; }
    if n == 1 { without_a_value(0) };
}

#[probe]
#[track_caller]
fn line_of_call(n: u32) -> u32 { if n == 0 { std::panic::Location::caller().line() } else { line_of_call(n - 1) } }

#[probe]
#[expect(unconditional_recursion)]
#[allow(dead_code)]
fn endless() { endless() }

#[probe]
fn with_a_static(n: u32) -> u32 {
    static CALLS: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);
    let before = CALLS.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
    if n == 0 { before } else { with_a_static(n - 1) }
}

fn main() {
    println!("{}", in_the_tail(D("argument", 2), D("unnamed", 2)));
    without_a_value(3);
    println!("{} {}", line_of_call(2), with_a_static(3));
}
