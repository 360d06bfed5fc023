//! edition: 2021
//! Statement fragments need no semicolons, and block fragments raise no lint where they stand.
#![deny(warnings)]

use probe_core::probe;

macro_rules! sequence {
    ($name:ident, $result:expr; $($statement:stmt),*) => {
        #[probe]
        fn $name() -> u8 {
            $($statement)*
            $result
        }
    };
}
sequence!(mixed, n + 1; let mut n = 1, n += 2, println!("{n}"), if n > 2 { n *= 2 }, fn nothing() {},
          nothing(), #[cfg(any())] missing(), #[cfg(all())] nothing(), for _ in 0..2 { n += 1 });

macro_rules! then_more {
    ($n:ident, $step:stmt, $leave:stmt) => {
        #[probe]
        fn then_more(mut $n: u8) -> u8 {
            $step
            let before = $n;
            $step
            if $n > before { $step }
            $step
            { $step }
            $step
            'once: loop { if $n > 200 { break 'once } $leave }
            $n
        }
    };
}
then_more!(n, n += 1, break);

macro_rules! one { () => { 1 } }

macro_rules! blocks {
    ($condition:expr, $block:block, $braced:expr, $parenthesised:expr) => {
        #[probe]
        fn blocks() -> u8 {
            let first = || $block;
            let second = || -> u8 { $braced + 1 };
            let third = if $condition $block else $block;
            let fourth = (|| Some($parenthesised? + 1))();
            first() + second() + third + fourth.unwrap()
        }
    };
}
blocks!(1 + 1 == 2, { 7 }, one! {}, (Some(1)));

fn main() {
    println!("{} {} {}", mixed(), then_more(0), blocks());
}
