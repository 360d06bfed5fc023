//! Tests that cannot judge, because they fail without a mutant.

use crate::common::Project;
use crate::{package, verdicts};

fn with_test(body: &str) -> Project {
    package(&format!(
        "//- src/lib.rs
pub fn yes() -> bool {{ true }}
#[test]
fn fickle() {{
    use std::fs;
    {body}
}}"
    ))
}

#[test]
fn a_test_that_fails_is_named_with_its_output() {
    let project = with_test(r#"assert!(fs::exists("absent").unwrap() && yes(), "its own words");"#);
    let outcome = project.probe("mutants --fail-under-mutants 0").exits(4);
    outcome.says("the test `app fickle` fails without any mutant").says("its own words");

    project.write("src/lib.rs", "pub fn yes() -> bool { 1 + 1 }");
    project.probe("mutants").exits(4).says("mismatched types").says("fails without probes too");
    project.probe("mutants --shard 3/2").exits(1).says("K at most N");
}

#[test]
fn a_flaky_test_is_named() {
    for failing_runs in ["runs == 0", "runs == 1", "runs % 2 == 1"] {
        let project = with_test(&format!(
            r#"let runs = (0..).find(|it| fs::create_dir(format!("run-{{it}}")).is_ok()).unwrap();
            assert!(yes() && !({failing_runs}));"#
        ));
        project.probe("mutants -j2").exits(4).says("the test `app fickle`").says("flaky");
    }
}

#[test]
fn a_test_that_cannot_run_beside_itself_runs_alone() {
    let project = with_test(
        r#"yes();
        fs::create_dir("mine").unwrap();
        std::thread::sleep(std::time::Duration::from_millis(200));
        fs::remove_dir("mine").unwrap();"#,
    );
    let outcome =
        project.probe("mutants -j2 --json").exits(2).says("`app fickle` fails beside others");
    assert_eq!(verdicts(&outcome), ["1 replace the body with `false`: Survived"]);
}

#[test]
fn a_mutant_that_damages_a_tracked_file_voids_the_run() {
    let project = with_test(
        r#"if !yes() { fs::write("data.txt", "damaged").unwrap(); }
        assert_eq!(fs::read_to_string("data.txt").unwrap(), "whole");"#,
    );
    project.write("data.txt", "whole");
    project.git("init");
    project.commit();
    project.probe("mutants -- --skip fickle").exits(2);
    let outcome = project.probe("mutants").exits(4).says("with your rights");
    outcome
        .says("data.txt is tracked, and has changed")
        .says("`app fickle` now fails without any mutant");
    project.probe("mutants --no-run").exits(1).says("no run of mutants has ended");
}
