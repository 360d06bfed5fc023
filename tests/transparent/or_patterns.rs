//! edition: 2021
//! Counting alternatives changes no move, borrow, drop or run of a guard.
#![deny(warnings)]

use probe_core::probe;
use std::ops::Deref;

struct Noisy(&'static str);

impl Drop for Noisy {
    fn drop(&mut self) {
        println!("drop {}", self.0);
    }
}

impl Noisy {
    fn side(&self) -> Side {
        Side::Right(Noisy("made"))
    }
}

enum Side {
    Left(Noisy),
    Right(Noisy),
    Neither,
}

struct Watched(Option<u8>);

impl Deref for Watched {
    type Target = Option<u8>;

    fn deref(&self) -> &Option<u8> {
        println!("deref");
        &self.0
    }
}

#[probe]
fn moves(side: Side, mut other: Side, pair: (Side, Noisy)) {
    match side {
        Side::Left(it) | Side::Right(it) => println!("moved {}", it.0),
        Side::Neither => println!("neither"),
    }
    if let Side::Left(it) | Side::Right(it) = &mut other {
        it.0 = "changed";
    }
    if let Side::Left(ref mut it) | Side::Right(ref mut it) = other {
        it.0 = "changed again";
    }
    drop(pair.1);
    if let (Side::Left(it) | Side::Right(it), _) = (pair.0, ()) {
        println!("part {}", it.0);
    }
    let (Side::Left(last) | Side::Right(last)) = other else { return };
    println!("end {}", last.0);
}

#[probe]
fn temporaries() {
    if let Side::Left(_) | Side::Neither = Noisy("if").side() {
        println!("then");
    } else {
        println!("else");
    }
    let (Side::Left(ref kept) | Side::Right(ref kept)) = Noisy("let").side() else { return };
    let (Side::Left(lent) | Side::Right(lent)) = &Noisy("lent").side() else { return };
    let mut left = vec![Side::Neither, Side::Left(Noisy("item"))];
    while let Some(Side::Left(_) | Side::Right(_)) = left.pop() {
        println!("round");
    }
    println!("{} {} {}", kept.0, lent.0, matches!(Noisy("macro").side(), Side::Left(_) | Side::Neither));
}

#[probe]
fn guards(pair: (u8, u8)) -> u8 {
    let note = |n: u8| {
        println!("guard {}", n);
        n > 4
    };
    match pair {
        (n, _) | (_, n) if note(n) => n,
        (1 | 1..=2, 2 | 2..=3) if note(0) && note(9) => 1,
        whole @ ((0, _) | (_, 0)) => whole.0,
        #[cfg(any())]
        (Gone | Lost, _) => 2,
        #[allow(unreachable_patterns)]
        (0 | 0, _) => 3,
        _ => 4,
    }
}

#[repr(C, packed)]
struct Header {
    kind: u8,
    size: u32,
}

#[probe]
fn places(watched: Watched, header: Header, wide: (u8, [u8; 31])) {
    if let Some(1 | 2) = *watched {
        println!("small");
    }
    let Some(1 | 2) = *watched else { return };
    if let 4 | 8 = header.size {
        println!("{}", matches!(header.size, 4 | 5));
    }
    match header {
        Header { kind: 1 | 2, size: bytes } => println!("{}", bytes),
        _ => {}
    }
    let narrow = move || if let (1 | 2, _) = wide { 1 } else { 0 };
    println!("{} {}", narrow(), std::mem::size_of_val(&narrow));
}

fn main() {
    let pair = (Side::Left(Noisy("c")), Noisy("d"));
    moves(Side::Right(Noisy("a")), Side::Left(Noisy("b")), pair);
    temporaries();
    for pair in &[(9, 1), (1, 9), (1, 2), (0, 0), (3, 3)] {
        println!("{}", guards(*pair));
    }
    places(Watched(Some(2)), Header { kind: 1, size: 4 }, (1, [0; 31]));
}
