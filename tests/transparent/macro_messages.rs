//! edition: 2021
//! A macro that quotes its argument says the same, with the same payload and location.
#![deny(warnings)]

use probe_core::probe;
use std::panic;

#[derive(PartialEq)]
struct Point {
    x: i32,
    y: i32,
}

#[probe]
fn fail(case: u8, v: &[i32], o: Option<i32>) {
    let (x, y) = (1, 2);
    match case {
        0 => assert!(x>y||y<x),
        1 => assert!(v.iter().all(|&n| { let m: i32 = -n; m > 0 }),),
        2 => assert!(matches!(o, Some(7|8) if x>0)),
        3 => assert!(
            v.iter() // a comment
                .map(|n| *n as i64)
                .sum::<i64>() == 0x_10
        ),
        4 => assert!(match o { Some(1 | 2..=3) | None => { x < 0 } Some(n) if n < 0 => true, _ => false }),
        5 => assert!(if let [a, .., _] = v { *a < 0 } else if x > 1 { true } else { !true }),
        6 => assert!(o.map(move |y| Point { x, y: y + 1 }) == Some(Point { x: 0, y })),
        7 => assert!([(x,); 2][..1].iter().any(|(a,): &(i32,)| format!("{{{}}}",a) == r"\")),
        8 => assert!(o.map(|y| Point { x, y }).is_some_and(|Point { x: a, .. }| a > 1)),
        // The longest text that stays on one line, and the shortest that does not.
        9 => assert!(v.iter().any(|n| *n > 100_000_000 && *n < 200_000_000 && x + y + x + y == 1000)),
        10 => assert!(v.iter().any(|n| *n > 100_000_000 && *n < 200_000_000 && x + y + x + y == 10000)),
        11 => debug_assert!(x > y || o.is_none()),
        12 => assert!(x > y || o.is_none(), "{} is {}", x, if x > 0 { "big" } else { "small" }),
        13 => assert_eq!(o.map(|n| n + 1), None),
        14 => panic!("{}", if x > 0 { "one" } else { "other" }),
        15 => from_a_fragment(o),
        16 => _ = dbg!(o.map_or(0, |_| i32::MAX)).checked_add(1).unwrap(),
        _ => _ = dbg!(if x>0 {x} else {y}, o.map( |n|n ),),
    }
}

macro_rules! asserting {
    ($name:ident, $o:ident, $whole:expr, $part:expr) => {
        #[probe]
        fn $name($o: Option<i32>) {
            assert!($whole);
            assert!($o.is_some_and(|n| n == $part * 2));
        }
    };
}

asserting!(from_a_fragment, o, o.is_none() || o > Some(0), 1 + 2);

fn main() {
    // `dbg!` writes to stderr, which only a parent can show.
    if std::env::args().len() == 1 {
        let program = std::env::current_exe().unwrap();
        let child = std::process::Command::new(program).arg("child").env_remove("TOOL").output().unwrap();
        println!("{}{}", String::from_utf8_lossy(&child.stdout), String::from_utf8_lossy(&child.stderr));
        return fail_nothing();
    }
    panic::set_hook(Box::new(|info| {
        let payload = info.payload();
        println!("{} {} {}", info, payload.is::<&str>(), payload.is::<String>());
    }));
    for case in 0..18 {
        let _ = panic::catch_unwind(|| fail(case, &[1, 2], Some(5)));
    }
}

#[probe]
fn fail_nothing() {
    assert!(std::env::args().all(|word| !word.is_empty()));
}
