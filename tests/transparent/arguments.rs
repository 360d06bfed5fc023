//! edition: 2021
//! Arguments are dropped in their order, and a trait passes `#[track_caller]` on to its implementations.
#![deny(warnings)]

use probe_core::probe;

use std::ops::Index;
use std::panic::Location;

struct Loud(&'static str);
impl Drop for Loud {
    fn drop(&mut self) { println!("drop {}", self.0) }
}

struct Pair { first: Loud, second: Loud }

#[probe]
fn some_moved(a: Loud, _b: Loud, mut c: Loud, d: Pair, give: bool) -> usize {
    let _local = Loud("local");
    if give { drop(a); c = d.second }
    Loud("tail").0.len() + c.0.len()
}

#[probe]
fn patterns(_: Loud, Pair { second, .. }: Pair, ref _last: Loud) { println!("{}", second.0) }

#[probe]
impl Pair {
    fn pick<'a>(&'a mut self, other: &'a mut Loud, own: bool) -> &'a mut Loud {
        if own { &mut self.first } else { other }
    }
    fn name(&self) -> &str { self.first.0 }
    fn split(self, _other: Loud) -> Loud { self.second }
}

#[probe]
impl Index<usize> for Pair {
    type Output = Location<'static>;
    fn index(&self, _at: usize) -> &Self::Output { Location::caller() }
}

trait Placed {
    #[track_caller]
    fn line(offset: u32) -> u32;
}
impl Placed for Pair {
    #[probe]
    fn line(offset: u32) -> u32 { Location::caller().line() + offset }
}

#[probe]
#[expect(unused_variables, unused_mut)]
fn unused(spare: u8, mut fixed: u8) -> u8 { fixed }

fn main() {
    let pair = || Pair { first: Loud("first"), second: Loud("second") };
    for give in [false, true] {
        println!("{}", some_moved(Loud("a"), Loud("b"), Loud("c"), pair(), give));
    }
    patterns(Loud("ignored"), pair(), Loud("last"));
    let mut kept = pair();
    kept.pick(&mut Loud("other"), true).0 = "picked";
    println!("{} {} {} {}", kept.name(), kept[0].line(), Pair::line(0), unused(1, 2));
    kept.split(Loud("argument"));
}
