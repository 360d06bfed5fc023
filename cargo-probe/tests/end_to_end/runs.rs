//! What a run counts, how runs add up, and the status that comes through.

use crate::common::{Lcov, Outcome, Project};
use crate::{COUNTS, ENDINGS};
use std::process::Stdio;

#[test]
fn unit_integration_and_doc_tests_are_counted_exactly() {
    let project = Project::new(".", COUNTS);
    let run = project.probe("--lcov --output-path lcov.info").succeeds();
    run.prints("test result: ok. 5 passed").prints("TOTAL").omits("\x1b[");
    project.assert_counts(&Lcov::parse(&project.read("lcov.info")), &["src/lib.rs"]);

    project.probe("report --fail-under-lines 91").succeeds();
    project.probe("test --lib --fail-under-lines 91").exits(1).says("--fail-under-lines");
    project.probe("report --color always").succeeds().prints("\x1b[");
    Outcome::of(project.command("report").env("CARGO_TERM_COLOR", "always")).prints("\x1b[");

    project
        .probe("test --test orders --no-report -- --exact heavier_costs_more")
        .prints("1 passed");
    assert_eq!(project.coverage().count("src/lib.rs", 9), 1 + 2);

    project.probe("test --tests --include-tests").succeeds();
    assert_eq!(project.coverage().files(), ["src/lib.rs", "tests/orders.rs"]);
    project.probe("test --tests").succeeds();
    assert_eq!(project.coverage().files(), ["src/lib.rs"]);
}

#[test]
fn an_explicit_target_and_profile_are_counted_alike() {
    let project = Project::new(".", COUNTS);
    let version = project.cargo("-vV").succeeds().stdout;
    let host = version.lines().find_map(|line| line.strip_prefix("host: ")).unwrap();
    let run =
        project.probe(&format!("test -r --lcov --target={host}")).succeeds().says("`release`");
    project.assert_counts(&Lcov::parse(&run.stdout), &["src/lib.rs"]);
}

#[test]
fn a_failing_test_gives_its_status_and_a_report() {
    let project = Project::new(".", ENDINGS);
    project.probe("test").exits(101).prints("as planned").prints("TOTAL").omits("without probes");
    assert_eq!(project.coverage().count("src/lib.rs", 1), 1);

    project.probe("test --ignore-run-fail").succeeds().prints("test passes ... ok");
    assert_eq!(project.coverage().count("src/lib.rs", 1), 2);

    // Neither runs anything, so neither is a failed run to ignore, or a run to report.
    project.probe("test --no-run").succeeds().omits("TOTAL");
    project.probe("test --no-clean --ignore-run-fail --lbi").exits(1).says("--lbi").omits("TOTAL");
    assert_eq!(project.coverage().count("src/lib.rs", 1), 2);
}

#[test]
#[cfg(unix)]
fn counts_survive_every_way_to_end() {
    let project = Project::new(".", ENDINGS);
    let endings = [("exit", 7), ("panic", 101), ("abort", 128 + 6), ("kill", 128 + 9)];
    for (runs, (ending, code)) in (1..).zip(endings) {
        let run = project.probe(&format!("run --no-clean --lcov -- {ending}")).exits(code);
        assert_eq!(Lcov::parse(&run.stdout).count("src/lib.rs", 1), runs, "after {ending}");
    }
}

#[test]
fn run_keeps_the_folder_and_the_arguments_and_two_at_once_both_count() {
    let project = Project::new(".", ENDINGS);
    let folder = project.root.join("src");
    let start = || {
        let mut command = project.command("run --no-report word --lcov");
        command.current_dir(&folder).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    for child in [start(), start()] {
        let output = child.wait_with_output().unwrap();
        let expected = format!("{} [\"word\", \"--lcov\"]\n", folder.display());
        assert_eq!(String::from_utf8_lossy(&output.stdout), expected, "{output:?}");
    }
    assert_eq!(project.coverage().count("src/lib.rs", 1), 2);

    project.probe("clean").succeeds();
    project.probe("report").exits(1).says("no counts");
    assert!(project.probe("run").succeeds().compiled().is_empty());
    project.write("src/bin/other.rs", "fn main() {}");
    project.probe("run --ignore-run-fail").exits(101).says("which binary").omits("TOTAL");
    project.probe("clean --all").succeeds();
    assert!(!project.root.join("target/probe/wrappers").exists());
    assert!(project.root.join("src/lib.rs").exists());
}

#[test]
#[ignore = "needs cargo-nextest"]
fn nextest_counts_and_leaves_its_junit_report_in_the_usual_place() {
    let project = Project::new(".", ENDINGS);
    project.write(".config/nextest.toml", "[profile.ci.junit]\npath = 'junit.xml'\n");
    let run = project.probe("nextest --no-fail-fast --lcov --profile ci").exits(100);
    assert_eq!(Lcov::parse(&run.stdout).count("src/lib.rs", 1), 2);
    assert!(project.read("target/nextest/ci/junit.xml").contains("as planned"));

    project.probe("nextest run -E test(passes) --locked").succeeds().prints("TOTAL");
    assert_eq!(project.coverage().count("src/lib.rs", 1), 1);
    project.probe("nextest --ignore-run-fail").succeeds();

    project.write("src/lib.rs", "pub fn reached() { nowhere() }");
    project.probe("nextest --ignore-run-fail").exits(101).says("fails without probes too");
}

#[test]
fn the_script_for_lldb_is_that_of_probe_core() {
    let project = Project::new(".", COUNTS);
    let path = project.probe("lldb-script").succeeds().stdout;
    let original = crate::common::repository().join("probe-core/src/probe_views.py");
    assert_eq!(project.read(path.trim_end()), project.read(original));
}

#[test]
fn a_test_program_that_a_cfg_has_emptied_still_builds() {
    let project = Project::new(".", COUNTS);
    let starts_thread = "#[test] fn spawns() { std::thread::spawn(|| ()).join().unwrap() }";
    for (name, attribute) in [
        ("absent", "cfg(any())"),
        ("nested", "cfg_attr(test, cfg(not(debug_assertions)))"),
        ("present", "cfg(all(test, debug_assertions))"),
    ] {
        project.write(format!("tests/{name}.rs"), format!("#![{attribute}]\n{starts_thread}"));
    }
    let run = project.probe("test --test absent --test nested --test present").succeeds();
    assert_eq!(run.stdout.matches("test spawns ... ok").count(), 1);
}
