//! Random decisions are counted as their own operands say that they went.

mod attribute_support;

use attribute_support::{Folder, silently};
use fastrand::Rng;

/// `operand()` picks a result, or panics, and notes what it did under its caller's position.
const PRELUDE: &str = r#"
use probe_core::{Outcome, Scope, SyntaxTag, probe};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::panic::Location;

thread_local! {
    static STATE: Cell<u64> = Cell::new(1);
    static NOTED: RefCell<BTreeMap<((u32, u32), Outcome), u64>> = RefCell::default();
}

#[track_caller]
fn operand() -> bool {
    STATE.set(STATE.get().wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407));
    let roll = STATE.get() >> 59;
    if roll == 0 {
        std::panic::resume_unwind(Box::new(()));
    }
    let place = (Location::caller().line(), Location::caller().column());
    let outcome = if roll % 2 == 0 { Outcome::True } else { Outcome::False };
    NOTED.with_borrow_mut(|noted| *noted.entry((place, outcome)).or_default() += 1);
    outcome == Outcome::True
}

fn main() {
    for function in FUNCTIONS {
        (0..200).for_each(|_| drop(std::panic::catch_unwind(function)));
    }
    let counts = Scope::process().counts();
    let counted: BTreeMap<_, _> = counts
        .iter()
        .filter(|(probe, count)| probe.is_tagged(SyntaxTag::Condition) && *count > 0)
        .filter(|(probe, _)| probe.site().pattern().is_none())
        .map(|(probe, count)| ((probe.section().start(), probe.site().outcome().unwrap()), count))
        .collect();
    assert_eq!(counted, NOTED.take());
    print!("{}", counted.len());
}
"#;

/// A chain of `size` operands, with parentheses and `!` round its parts.
fn chain(random: &mut Rng, size: usize) -> String {
    let left = random.usize(1..size);
    let mut part = |size| match size {
        1 => "operand()".to_owned(),
        _ => {
            let (open, close) = random.choice([("", ""), ("(", ")"), ("!(", ")")]).unwrap();
            format!("{open}{}{close}", chain(random, size))
        }
    };
    let (left, right) = (part(left), part(size - left));
    format!("{left} {} {right}", if random.bool() { "&&" } else { "||" })
}

#[test]
fn operands_are_counted_exactly_in_every_position() {
    const POSITIONS: [&str; 6] = [
        "if CHAIN {} else if CHAIN {}",
        "let mut n = 0; while CHAIN { n += 1; if n < 3 { continue } break }",
        "let _ = CHAIN;",
        "let _ = [1, 2].map(|_| !(CHAIN));",
        "match (1, 1) { (1, _) | (_, 1) if CHAIN => {} _ if CHAIN => {} _ => {} }",
        "match 1 { _ if CHAIN => if CHAIN {}, _ => {} }",
    ];
    let mut random = Rng::with_seed(7);
    let mut program = format!("{PRELUDE}\n#[probe]\nmod cases {{ use super::operand;\n");
    let mut names = String::new();
    for (index, position) in POSITIONS.iter().cycle().take(90).enumerate() {
        let mut body = (*position).to_owned();
        while body.contains("CHAIN") {
            let size = random.usize(2..8);
            body = body.replacen("CHAIN", &chain(&mut random, size), 1);
        }
        program += &format!("pub fn f{index}() {{ {body} }}\n");
        names += &format!("cases::f{index},");
    }
    program += &format!("}}\nconst FUNCTIONS: &[fn()] = &[{names}];");

    let folder = Folder::new();
    silently(&mut folder.rustc("main", "2024", &program));
    let outcomes: usize = silently(&mut folder.program("main")).parse().unwrap();
    assert!(outcomes > 1000, "only {outcomes} outcomes were reached");
}
