//! Calls one of its functions so many times. They differ by one statement, or by being probed.

use probe_core::probe;
use std::hint::black_box;

macro_rules! functions {
    ($(#[$attribute:meta])? $short:ident, $long:ident) => {
        $(#[$attribute])?
        fn $short(n: u32) {
            black_box(n);
            black_box(n);
            black_box(n);
        }

        $(#[$attribute])?
        fn $long(n: u32) {
            black_box(n);
            black_box(n);
            black_box(n);
            black_box(n);
        }
    };
}

functions!(plain_short, plain_long);
functions!(
    #[probe]
    probed_short,
    probed_long
);

fn main() {
    let numbers =
        Vec::from_iter(std::env::args().skip(1).map(|it| it.parse::<u32>().expect("a number")));
    let function =
        black_box([plain_short, plain_long, probed_short, probed_long][numbers[0] as usize]);
    (0..numbers[1]).for_each(function);
}
