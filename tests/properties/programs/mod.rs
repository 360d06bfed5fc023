//! Generated programs count, announce and mark on tapes what an interpreter says that they did.

mod dice;
mod generator;
mod interpreter;
mod syntax;

use crate::attribute_support::{Folder, silently};
use interpreter::Noted;
use std::collections::{BTreeMap, BTreeSet};
use syntax::{Function, Style};

#[test]
fn unoptimised_programs_agree_with_the_interpreter() {
    check(1, 120, "-Copt-level=0");
}

#[test]
fn optimised_programs_agree_with_the_interpreter() {
    check(2, 32, "-Copt-level=2");
}

fn check(seed: u64, count: usize, optimisation: &str) {
    let (source, functions) = generator::generate(seed, count);
    let noted = interpreter::interpret(&functions);
    let reached: BTreeSet<_> = noted.iter().map(|it| (&it.name, it.event)).collect();
    assert_eq!(reached.len(), 32, "the program misses a kind of event: {reached:?}");

    let folder = Folder::new();
    std::fs::write(folder.path().join("dice.rs"), include_str!("dice.rs")).unwrap();
    let program = format!("{source}\n{}", include_str!("driver.rs"));
    silently(folder.rustc("main", "2024", &program).args(["-Awarnings", optimisation]));
    let printed = silently(&mut folder.program("main"));

    let expected = transcript(&functions, &noted);
    for (number, (printed, expected)) in printed.lines().zip(&expected).enumerate() {
        let line: usize = expected.split(' ').next().unwrap().parse().unwrap();
        let near = || Vec::from_iter(source.lines().skip(line.saturating_sub(9)).take(12));
        assert_eq!(printed, expected, "output line {number}, near {:#?}", near());
    }
    assert_eq!(printed.lines().count(), expected.len());
}

/// What the driver must print.
fn transcript(functions: &[Function], noted: &[Noted]) -> Vec<String> {
    let mut counts = BTreeMap::<_, u64>::new();
    for Noted { line, name, .. } in noted.iter().filter(|it| it.event == "Enter") {
        *counts.entry((line, name)).or_default() += 1;
    }
    let counts = counts.iter().map(|((line, name), count)| format!("{line} {name} x{count}"));
    let counts: Vec<String> = counts.collect();
    let heard = |select: &dyn Fn(&Noted) -> bool| -> Vec<String> {
        let selected = noted.iter().filter(|it| select(it));
        selected.map(|Noted { line, name, event }| format!("{line} {name} {event}")).collect()
    };
    let part = |part| heard(&|it| dice::is_in_part(part, it.line, &it.name));
    let rounds = [vec![], heard(&|_| true), part(0), part(1), part(2), vec![]];
    let is_plain = |line| functions.iter().any(|it| it.line == line && it.style == Style::Plain);
    let rounds = rounds.into_iter().flat_map(|events| events.into_iter().chain(counts.clone()));
    rounds.chain(heard(&|it| is_plain(it.line))).collect()
}
