//! edition: 2024
//! Panics and `#[track_caller]` report the same place when an expression starts with a rewritten one.
#![deny(warnings)]
#![allow(unused_parens)]

use probe_core::probe;

use std::hint::black_box;
use std::panic::{Location, catch_unwind};

struct Traced(u8);

impl Iterator for Traced {
    type Item = u8;
    #[track_caller]
    fn next(&mut self) -> Option<u8> { println!("next {}", Location::caller()); self.0 = self.0.checked_sub(1)?; Some(self.0) }
}

struct Source;

impl IntoIterator for Source {
    type Item = u8;
    type IntoIter = Traced;
    #[track_caller]
    fn into_iter(self) -> Traced { println!("into_iter {}", Location::caller()); Traced(1) }
}

struct Converted;

impl From<u8> for Converted {
    #[track_caller]
    fn from(_: u8) -> Self { println!("from {}", Location::caller()); Converted }
}

#[probe]
fn loops() { for _ in Source {} for _ in Traced(0).by_ref() {} }

#[probe]
fn converts(r: Result<u8, u8>) -> Result<u8, Converted> { Ok(1 + r.map(|n| n + 1)?) }

#[probe]
fn panics(zero: u8) {
    let _ = catch_unwind(|| unsafe { *std::ptr::from_ref(&zero) } / zero);
    let _ = catch_unwind(|| match zero { 0 => 1, _ => 2 } / zero);
    let _ = catch_unwind(|| if zero == 0 && zero < 1 { 1 } else { 2 } / zero);
    let _ = catch_unwind(|| zero == 0 && match zero { 0 => 1, _ => 2 } / zero > 0);
    let _ = catch_unwind(|| (zero == 0 && zero < 1) as u8 / zero);
    let _ = catch_unwind(|| if zero == 0 && zero < 1 { 1u16 } else { 2 } as u8 / zero);
    let _ = catch_unwind(|| match zero { 0 if zero < 1 && zero < 2 => (1, 2), _ => (2, 3) }.0 / zero);
    let _ = catch_unwind(|| Some(Some(1)? / zero));
    let _ = catch_unwind(|| Some((Some([1u8]))?[usize::from(zero) + 1]));
    let _ = catch_unwind(|| (1 / zero));
}

fn main() {
    std::panic::set_hook(Box::new(|info| println!("panic {}", info.location().unwrap())));
    loops();
    let _ = converts(Err(1));
    panics(black_box(0));
}
