//! edition: 2021
//! Probes in a macro's arguments keep its places, temporaries, laziness and fragments.
#![deny(warnings)]

use probe_core::probe;
use std::cell::Cell;
use std::fmt::Write;

#[derive(Debug, PartialEq)]
struct Noisy(u8);

impl Noisy {
    fn get(&self) -> u8 {
        self.0
    }
}

impl Drop for Noisy {
    fn drop(&mut self) {
        println!("drop {}", self.0);
    }
}

fn noted(n: u8) -> bool {
    println!("evaluated {}", n);
    n > 0
}

#[probe]
fn standard(n: u8, texts: &mut [String; 2]) -> std::fmt::Result {
    let (width, kept) = (4, [Noisy(1), Noisy(2)]);
    println!("{n:width$} {} {type}", Noisy(3).get() > 1 && noted(n), type = if n > 1 { 'a' } else { 'b' });
    write!(texts[if n > 1 { 1 } else { 0 }], "{}", match Noisy(4).get() {
        3 | 4 => "few",
        _ => "many",
    })?;
    assert_eq!(kept[if n > 1 { 1 } else { 0 }], kept[1], "{}", noted(5) || noted(6));
    debug_assert!(noted(7) || noted(8));
    let promoted: Vec<&'static u8> = vec![if n > 1 && noted(n) { &1 } else { &2 }; if n > 0 { 2 } else { 3 }];
    let pinned = std::pin::pin!(if n > 1 || noted(9) { &Noisy(10) } else { &kept[0] });
    let first = std::ptr::addr_of!(kept[if n > 1 { 0 } else { 1 }]);
    println!("{:?} {:?} {} {}", promoted, pinned, first == kept.as_ptr(), stringify!(if a&&b { |c|d }));
    Ok(())
}

#[probe]
fn lazy_static_value() -> u8 {
    thread_local! {
        static FIRST: Cell<u8> = Cell::new(if noted(11) { 1 } else { 2 });
        static SECOND: u8 = const { if true { 3 } else { 4 } };
    }
    println!("before");
    FIRST.with(Cell::get) + SECOND.with(|it| *it)
}

macro_rules! scaled {
    ($name:ident, $format:expr, $value:expr) => {
        #[probe]
        fn $name(wide: bool) -> String {
            format!($format, $value * 10, if wide { $value * 2 } else { 0 })
        }
    };
}

scaled!(with_fragments, concat!("{} ", "{}"), 1 + 2);

#[probe]
fn own_macro_of_a_known_name() -> &'static str {
    macro_rules! vec {
        ($($token:tt)*) => {
            stringify!($($token)*)
        };
    }
    vec![if a { b } else { c }]
}

fn main() {
    let mut texts = [String::new(), String::new()];
    println!("{:?} {:?}", standard(2, &mut texts), texts);
    println!("{} {} {}", lazy_static_value(), with_fragments(true), own_macro_of_a_known_name());
}
