//! edition: 2018
//! Before 2021 a closure captures whole variables, whatever its body starts or ends with.
#![deny(warnings)]

use probe_core::probe;

struct Pair(u8, [u8; 15]);

macro_rules! with_body {
    ($name:ident, $pair:ident, $body:expr) => {
        #[probe]
        fn $name($pair: Pair) -> usize {
            std::mem::size_of_val(&move || $body)
        }
    };
}

with_body!(from_a_fragment, pair, pair.0 + 1);

#[probe]
fn sizes(pair: impl Fn() -> Pair) -> Vec<usize> {
    let (a, b, c, d, e) = (pair(), pair(), pair(), pair(), pair());
    vec![
        std::mem::size_of_val(&move || a.0),
        std::mem::size_of_val(&move || b.0 > 1 && b.0 < 9),
        std::mem::size_of_val(&move || match c.0 {
            1 | 2 => 0,
            other => other,
        }),
        std::mem::size_of_val(&move || move || d.0),
        std::mem::size_of_val(&move || format!("{}", if e.0 > 1 { 1 } else { 0 })),
    ]
}

#[probe]
const fn in_a_const_fn(pair: Pair) -> impl Fn() -> u8 {
    move || pair.0
}

fn main() {
    let pair = || Pair(3, [0; 15]);
    println!("{:?} {}", sizes(pair), pair().1.len());
    println!("{} {}", from_a_fragment(pair()), std::mem::size_of_val(&in_a_const_fn(pair())));
}
