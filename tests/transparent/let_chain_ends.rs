//! edition: 2024
//! A `let` may stand in a chain only if its last token is of edition 2024 too.
#![deny(warnings)]

use probe_core::probe;

macro_rules! halved {
    ($name:ident, $number:ident, $value:expr) => {
        #[probe]
        fn $name($number: u8) -> u8 {
            if $number > 0 && let Some(half) = $value { half } else { 0 }
        }
    };
}

halved!(from_a_fragment, n, (n % 2 == 0).then_some(n / 2));

#[probe]
fn ends(n: u8, slot: Option<u8>) -> u8 {
    if n > 0
        && let Some(small) = if n > 1 && n < 5 { Some(n) } else { None }
        && let 2 | 3 = small + 1
        && let Some(1 | 7) = slot
        && let Some(last) = match n {
            2 | 4 => slot,
            _ => None,
        }
    {
        return last;
    }
    0
}

fn main() {
    println!("{:?}", [0, 1, 2, 3].map(|n| [ends(n, Some(7)), ends(n, None), from_a_fragment(n)]));
}
