//! Which mutants there are, and that each is what its replacement says.

use crate::common::Outcome;
use crate::{Mutant, package, verdicts};
use std::fmt::Write;

#[test]
fn each_verdict_is_that_of_the_source_with_the_replacement_written_in() {
    let project = package(include_str!("../fixtures/mutant_kinds.txt"));
    let source = project.read("src/lib.rs");
    project.write("src/lib.rs", format!("\u{feff}{}", source.replace('\n', "\r\n")));
    let (before, source) = (project.snapshot(), project.read("src/lib.rs"));
    let outcome = project.probe("mutants --json").exits(2).omits("warning");
    assert!(before.iter().all(|(path, bytes)| std::fs::read(path).unwrap() == *bytes));
    let expected = include_str!("../fixtures/mutant_kinds.verdicts");
    assert_eq!(verdicts(&outcome).join("\n"), expected.trim_end());

    // One program holds every mutated copy, each as a module.
    let (mut mutants, mut root) = (Mutant::all(&outcome), String::new());
    mutants.retain(|mutant| mutant.get("status") != "CompileError");
    for mutant in &mutants {
        let copy = mutant.written_into(&source);
        assert_eq!(copy.lines().count(), source.lines().count());
        project.write(format!("copies/m{}.rs", mutant.get("id")), copy);
        writeln!(root, "mod m{};", mutant.get("id")).unwrap();
    }
    project.write("copies/lib.rs", root);
    let flags = ["copies/lib.rs", "--test", "--edition=2024", "-Awarnings", "--out-dir", "copies"];
    Outcome::of(project.start("rustc").args(flags)).succeeds();
    let results =
        Outcome::of(&mut project.start(project.root.join("copies/lib").to_str().unwrap())).stdout;
    for mutant in &mutants {
        let own = format!("test m{}::", mutant.get("id"));
        let lines = Vec::from_iter(results.lines().filter(|line| line.starts_with(&own)));
        assert_eq!(lines.len(), 3);
        let has_failed = lines.iter().any(|line| line.ends_with("FAILED"));
        assert_eq!(has_failed, mutant.get("status") == "Killed", "{}", mutant.json);
    }
}

#[test]
fn an_attribute_of_the_users_own_and_denied_warnings_are_no_obstacle() {
    let project = package(
        "[dependencies]
probe-core = { path = '$REPOSITORY/probe-core' }
//- src/lib.rs
#![deny(warnings)]
#![forbid(unsafe_code)]
#[probe_core::probe]
pub fn both(a: bool, b: bool) -> u8 { u8::from(a && b) + 1 }
#[test]
fn its_conditions_have_probes() {
    assert_eq!((both(true, true), probe_core::decisions().len()), (2, 1));
}",
    );
    assert_eq!(
        verdicts(&project.probe("mutants --json").succeeds()),
        [
            "4 replace the body with `0`: Killed",
            "4 replace the body with `1`: Killed",
            "4 replace `+` with `-`: Killed",
            "4 replace `+` with `*`: Killed",
        ]
    );
}
