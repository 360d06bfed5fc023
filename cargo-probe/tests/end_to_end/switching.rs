//! The command lines of a team that comes from cargo-llvm-cov.

use crate::common::{Lcov, Project};

const TEAM: &str = include_str!("../fixtures/team.txt");
const APP: &str = "app/src/lib.rs";
const TWICE: &str = "twice/src/lib.rs";
const UTIL: &str = "util/src/lib.rs";

#[track_caller]
fn lcov(project: &Project, words: &str) -> Lcov {
    Lcov::parse(&project.probe(&format!("{words} --lcov")).succeeds().stdout)
}

#[test]
fn packages_are_left_out_of_the_tests_of_the_report_or_of_both() {
    let project = Project::new(".", TEAM);
    let untested = lcov(&project, "--workspace --exclude-from-test util --branch");
    assert_eq!(untested.files(), [APP, TWICE, UTIL]);
    assert_eq!([1, 5].map(|line| untested.count(UTIL, line)), [1, 0]);
    assert_eq!(lcov(&project, "report -p a* -p util@0.1.0").files(), [APP, UTIL]);
    assert_eq!(lcov(&project, "--no-run --workspace --exclude app").files(), [TWICE, UTIL]);
    project.probe("report -p app --fail-under-lines 100").succeeds();
    project.probe("report -p ap").exits(1).says("no package of the workspace is named `ap`");
    project.probe("--no-run --fail-uncovered-functions 0").exits(1).says("util/src/lib.rs:5:1");
    assert_eq!(lcov(&project, "--lib --workspace --exclude util").files(), [APP, TWICE]);

    let words = "--include-examples --coverage-target-only run --example demo";
    assert_eq!(lcov(&project, words).files(), ["app/examples/demo.rs", APP, UTIL]);
    project.probe("clean --workspace --profraw-only").succeeds();
}

#[test]
fn the_compiler_and_rustdoc_agree_on_cfg_coverage() {
    let project = Project::new(".", TEAM);
    project.probe("-p app").succeeds().omits("app::plain (line").prints("left out of this build");
    assert_eq!(lcov(&project, "-p app --no-cfg-coverage").count(APP, 9), 1);
    project.replace(APP, "#[test]", "pub use plain as other;\n#[test]");
    project.probe("-p app").exits(101).says("--no-cfg-coverage unsets it");
}

#[test]
#[ignore = "needs cargo-nextest"]
fn an_archive_gives_the_same_counts_in_another_checkout() {
    let (builder, runner) = (Project::new(".", TEAM), Project::new(".", TEAM));
    let expected = lcov(&builder, "nextest --workspace");
    assert!(expected.count(TWICE, 3) > 0);
    builder.probe("nextest-archive --workspace --archive-file all.tar.zst").succeeds();
    assert_eq!(lcov(&builder, "nextest --archive-file all.tar.zst"), expected);

    runner.write("all.tar.zst", std::fs::read(builder.root.join("all.tar.zst")).unwrap());
    drop(builder);
    let run = "--no-report nextest --archive-file all.tar.zst";
    runner.probe(run).succeeds().says("was built in").omits("Compiling");
    assert_eq!(lcov(&runner, "report --nextest-archive-file all.tar.zst"), expected);

    runner.cargo("nextest archive --archive-file all.tar.zst").succeeds();
    runner.probe(run).exits(1).says("has no probes");
}
