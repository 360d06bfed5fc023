//! Which tests judge a mutant, and how they are started.

use crate::common::Project;
use crate::{Mutant, package, verdicts};

#[test]
fn a_mutant_reaches_every_process_of_a_test() {
    let project = package(
        r#"[[test]]
name = "own"
harness = false
//- src/lib.rs
pub fn in_binary() -> bool { true }
pub fn in_bare_binary() -> bool { true }
pub fn in_own_harness() -> bool { true }
/// ```
/// assert!(app::in_doc_test());
/// ```
pub fn in_doc_test() -> bool { true }
pub fn only_once() -> bool { true }
pub static ONCE: std::sync::LazyLock<bool> = std::sync::LazyLock::new(only_once);
#[test]
fn a_fills_the_static() { let _ = *ONCE; }
#[test]
fn b_checks_it() { assert!(*ONCE); }
//- src/main.rs
// probe: skip-file
fn main() {
    assert!(if std::env::args().len() > 1 { app::in_bare_binary() } else { app::in_binary() });
}
//- tests/own.rs
fn main() { assert!(app::in_own_harness()); }
//- tests/programs.rs
use std::process::Command;
#[test]
fn starts_it() { assert!(Command::new(env!("CARGO_BIN_EXE_app")).status().unwrap().success()); }
#[test]
fn starts_it_without_variables() {
    let script = ["-c", "(\"$0\" bare; exit) && true", env!("CARGO_BIN_EXE_app")];
    let (shell, script) = if cfg!(unix) { ("/bin/sh", script) } else { ("cmd", ["/c", script[2], "bare"]) };
    assert!(Command::new(shell).args(script).env_clear().status().unwrap().success());
}"#,
    );
    let statuses = |words, code| {
        let mutants = Mutant::all(&project.probe(words).exits(code));
        Vec::from_iter(mutants.iter().map(|it| it.get("status").to_owned()))
    };
    assert_eq!(
        statuses("mutants --json", 2),
        ["Killed", "Killed", "Killed", "NoCoverage", "Killed"]
    );
    project.probe("mutants --no-run").exits(2).prints("doc tests were not run");
    assert_eq!(statuses("mutants --json --doc-tests", 0), ["Killed"; 5]);
    let filtered = statuses("mutants --json --lib -- --skip b_checks", 2);
    assert_eq!(filtered, ["NoCoverage", "NoCoverage", "NoCoverage", "NoCoverage", "Survived"]);
    assert!(!project.root.join("target/debug/app").exists());
}

#[test]
#[cfg(unix)]
fn tests_start_as_under_cargo_and_through_the_users_runner() {
    let project = package(
        r#"//- .cargo/config.toml
env.FROM_CONFIG = "yes"
target.'cfg(unix)'.runner = "./runner.sh word"
//- src/lib.rs
pub fn unchecked() -> bool { true }
#[test]
fn surroundings() {
    unchecked();
    let values = ["FROM_CONFIG", "FROM_RUNNER", "CARGO_PKG_NAME"].map(|it| std::env::var(it).unwrap());
    assert_eq!(values, ["yes", "word", "app"]);
    assert!(std::fs::exists("Cargo.toml").unwrap());
}"#,
    );
    project.write_script("runner.sh", r#"export FROM_RUNNER=$1; shift; exec "$@""#);
    let outcome = project.probe("mutants").exits(2).prints("- pub fn unchecked() -> bool { true }");
    outcome.prints("+ pub fn unchecked() -> bool { false }").prints("app surroundings");
}

#[test]
fn tests_that_pass_only_in_a_process_of_their_own_catch_nothing_by_that() {
    let test =
        |number| format!("#[test]\nfn t{number}() {{ unchecked(); ONCE.set(()).unwrap(); }}\n");
    let project = package(&format!(
        "//- src/lib.rs
pub fn unchecked() -> bool {{ true }}
pub static ONCE: std::sync::OnceLock<()> = std::sync::OnceLock::new();
{}",
        String::from_iter((0..12).map(test))
    ));
    let outcome = project.probe("mutants --json").exits(2);
    assert_eq!(verdicts(&outcome), ["1 replace the body with `false`: Survived"]);
}

#[test]
fn code_that_also_runs_during_the_build_is_never_said_to_survive() {
    let project = Project::new(
        ".",
        "//- Cargo.toml
package = { name = 'app', edition = '2024' }
workspace = {}
build-dependencies.helper.path = 'helper'
//- build.rs
fn main() { assert!(helper::for_the_build()); }
//- src/lib.rs
pub const fn evaluated() -> bool { true }
pub const fn called() -> bool { true }
#[test]
fn constant() {
    const VALUE: bool = evaluated();
    assert_eq!(VALUE, called() | true);
}
//- helper/Cargo.toml
package = { name = 'helper', edition = '2024' }
//- helper/src/lib.rs
pub fn for_the_build() -> bool { true }",
    );
    let mutants = Mutant::all(&project.probe("mutants --json --workspace").exits(2));
    assert_eq!(
        Vec::from_iter(mutants.iter().map(|it| (&*it.path, it.get("status")))),
        [("helper/src/lib.rs", "Ignored"), ("src/lib.rs", "Ignored"), ("src/lib.rs", "Survived")]
    );
    assert_eq!(Mutant::all(&project.probe("mutants --list --json -p helper").succeeds()).len(), 1);
}
