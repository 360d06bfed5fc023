//! `--baseline`, the job summary, and paths from the folder in which the command starts.

use crate::bank;
use crate::common::{Lcov, Outcome, Project};
use std::fs;

const MAIN: &str = r#"
//- .gitignore
target
*.probe
Cargo.lock
//- app/Cargo.toml
package = { name = "app", version = "0.1.0", edition = "2024" }
//- app/src/lib.rs
pub mod before;

pub fn size(n: u32) -> &'static str {
    match n {
        0 => "none",
        1 => "one",
        2 => "two",
        _ => "many",
    }
}

pub fn either(a: bool, b: bool) -> bool {
    a || b
}

pub fn never() -> u32 {
    0
}

pub fn edited() -> u32 {
    1
}

#[test]
fn works() {
    let _ = [0, 1, 9].map(size);
    let _ = [(true, true), (false, true), (false, false)].map(|(a, b)| either(a, b));
    let _ = (edited(), before::moved(), before::kept());
}
//- app/src/before.rs
pub fn moved() -> u32 {
    let half = 21;
    half * 2
}

pub fn kept() -> u32 {
    7
}"#;

#[test]
fn coverage_lost_in_untouched_code_is_found_across_edits_and_renames() {
    let app = Project::new("app", MAIN);
    app.git("init --initial-branch=main ..");
    app.commit();
    app.probe("test --lib --no-report").succeeds();
    app.probe("save main.probe").succeeds();
    // The baseline is several versions behind the main branch.
    for version in 0..5 {
        app.write("src/lib.rs", format!("{}// {version}\n", app.read("src/lib.rs")));
        app.commit();
    }

    app.git("switch --create topic");
    app.git("mv src/before.rs src/after.rs");
    app.replace("src/after.rs", "pub fn moved", "// Moved.\npub fn moved");
    for (old, new) in [
        ("before", "after"),
        ("pub mod after;\n\n", "pub mod after;\n"),
        ("        0 =>", "        7 => \"seven\",\n        8 => \"eight\",\n        0 =>"),
        ("[0, 1, 9]", "[0, 7, 9]"),
        (", (false, false)", ""),
        ("    1\n", "    2\n"),
        ("edited(), after::moved(), ", "0, "),
    ] {
        app.replace("src/lib.rs", old, new);
    }
    let run = app.probe("test --lib --diff main --markdown --annotations --baseline main.probe");
    let run = run.succeeds().prints("| Baseline | 14/17 (82.4%) |");
    let run = run.prints("| All code | 9/19 (47.4%) |").prints("| Change in points | -34.98 |");
    let lost = run.stdout.split_once("now miss.\n\n").unwrap().1.split_once("\n\n").unwrap().0;
    let expected = "\
- `app/src/after.rs:2-4` never ran: `pub fn moved() -> u32 {`
  - this function was never called
- `app/src/lib.rs:7` never ran: `1 => \"one\",`
  - `1`: this arm was never chosen
- `app/src/lib.rs:14`: `a || b`
  - `a`: this operand never decided on its own; MC/DC needs (F F)
  - `b`: this operand was never false
- `app/src/lib.rs:21` never ran: `pub fn edited() -> u32 {`
  - this function was never called";
    assert_eq!(lost, expected);
    run.prints("- `app/src/lib.rs:5` never ran")
        .prints("- `app/src/lib.rs:22` never ran")
        .says("::warning file=app/src/lib.rs,line=22,endLine=22,title=Never ran::")
        .says("::notice file=app/src/after.rs,line=2,endLine=4,title=Coverage lost");

    // Without the history, nothing tells which lines the baseline's counts belong to.
    fs::remove_dir_all(app.top.join(".git")).unwrap();
    let compare = || app.probe("report --markdown --baseline main.probe").exits(1);
    compare().says("another version of src/before.rs").omits("Coverage");
    app.git("init ..");
    app.commit();
    compare().says("a version of src/before.rs that no commit in this clone has").omits("Coverage");
}

#[test]
fn a_run_loses_nothing_against_itself_and_the_selection_narrows_both() {
    let bank = bank::measured();
    bank.write("main.probe", &*bank::COUNTS);
    for flags in ["", "--ignore-filename-regex fees", "--diff HEAD"] {
        let run = bank.probe(&format!("report --markdown --baseline main.probe {flags}"));
        run.succeeds().prints("| Change in points | 0 | 0 |").prints("No coverage was lost");
    }
}

#[test]
fn a_bad_baseline_is_named_and_a_missing_one_before_anything_is_built() {
    let bank = bank::measured();
    let missing = bank.probe("test --markdown --baseline main.probe").exits(1);
    missing.says("cannot read the baseline main.probe").omits("Compiling");
    let other = bank.probe("report --annotations --baseline Cargo.toml").exits(1);
    other.says("cannot compare with the baseline Cargo.toml").says("not a data file");
}

#[test]
fn the_job_summary_is_appended_to_and_any_other_file_is_replaced() {
    let bank = bank::measured();
    let document = bank.probe("report --markdown").succeeds().stdout;
    for (file, kept) in [("summary.md", "| earlier |\n\n"), ("other.md", "")] {
        bank.write(file, "| earlier |");
        let mut command = bank.command(&format!("report --markdown --output-path {file}"));
        Outcome::of(command.env("GITHUB_STEP_SUMMARY", bank.root.join("summary.md"))).succeeds();
        assert_eq!(bank.read(file), format!("{kept}{document}"));
    }
}

#[test]
fn paths_start_where_the_command_did_if_that_is_above_the_workspace() {
    let bank = bank::measured();
    let from = |folder: &str, flags: &str| {
        let mut command = bank.command(&format!("report {flags} --manifest-path"));
        command.arg(bank.root.join("Cargo.toml")).current_dir(bank.top.join(folder));
        Outcome::of(&mut command).succeeds()
    };
    for (folder, flags, path) in [
        (".", "--lcov", "bank/src/fees.rs"),
        ("..", "--lcov", "mon café/bank/src/fees.rs"),
        ("bank/src", "--lcov", "src/fees.rs"),
        (".", "--lcov --remap-path-prefix", "src/fees.rs"),
        ("bank", "--lcov --paths repository", "bank/src/fees.rs"),
    ] {
        let run = from(folder, flags).says(&format!("\n{path} "));
        assert_eq!(Lcov::parse(&run.stdout).files()[0], path);
    }
    from(".", "--codecov").prints("{\"bank/src/fees.rs\"");
    from(".", "--json").prints("\"path\":\"src/fees.rs\"");
}
