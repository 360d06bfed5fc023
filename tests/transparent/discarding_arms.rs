//! edition: 2021
//! The lints on `drop` spare a call that is a whole match arm.
#![deny(warnings)]

use probe_core::probe;

fn noisy(n: u8) -> u8 {
    println!("{n}");
    n
}

#[probe]
fn discard(n: u8, text: &str) {
    match n {
        0 => drop(noisy(n)),
        1 => std::mem::drop(text.trim()),
        2 if text.is_empty() => drop(noisy(n)),
        _ => drop(text.to_owned()),
    }
}

fn main() {
    (0..4).for_each(|n| discard(n, ""));
}
