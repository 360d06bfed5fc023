//! edition: 2021
//! No probe stands where only an uninhabited value or a jump makes code unreachable.
#![deny(warnings)]

use probe_core::probe;

use std::convert::Infallible;

enum Void {}
fn void() -> Void { panic!() }
fn serve() -> Result<Infallible, u8> { Err(1) }
macro_rules! helper { ($name:ident) => { fn $name() -> u8 { 1 } } }

#[probe]
mod empty {
    use super::{Infallible, Void, serve, void};

    pub fn forward() -> Void { void() }
    pub fn last() { void(); }
    pub fn unwrapped<F: Fn() -> u8 + Copy>(f: F) { f(); serve().unwrap(); }
    pub fn in_branch(go: bool) -> u8 { if go { void(); } 1 }
    pub fn in_loop(go: bool) { while go { void(); } for _ in 0..u8::from(go) { void(); } }
    pub fn in_arm(n: u8) -> u8 { match n { _ if n > 1 && n < 5 => 1, _ => 2 } }
    pub fn in_closure() -> impl Fn() -> Void { || void() }
    pub fn question() -> Result<u8, u8> { match serve()? {} }
    pub fn no_error(r: Result<u8, Infallible>) -> Result<u8, Infallible> { Ok(r? + 1) }
    pub fn error_arm(r: Result<u8, Void>) -> u8 { match r { Ok(n) => n, Err(e) => match e {} } }
    pub fn guard_first(r: Result<u8, Void>) -> u8 { match r { Ok(n) if n > 1 && n < 5 => 0, Ok(n) => n } }
    pub fn no_items(items: Vec<Void>) -> u8 { for item in items { match item {} } 3 }
    #[allow(unreachable_code)] pub async fn later() -> Void { void() }
    pub async fn awaited() -> u8 { match later().await {} }

    pub fn items_after_return() -> u8 { return one(); helper!(one); }
    pub fn items_after_break() -> u8 { loop { break one() + two(); helper!(one); helper!(two); } }
}

fn main() {
    let _unused = (empty::forward, empty::last, empty::unwrapped::<fn() -> u8>, empty::in_closure(), empty::awaited());
    empty::in_loop(false);
    println!("{} {} {:?}", empty::in_branch(false), empty::in_arm(2), empty::question());
    println!("{:?} {} {}", empty::no_error(Ok(1)), empty::error_arm(Ok(1)), empty::guard_first(Ok(1)));
    println!("{}", empty::no_items(Vec::new()));
    println!("{} {}", empty::items_after_return(), empty::items_after_break());
}
