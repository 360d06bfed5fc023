//! `--diff` judges what was edited, and neither more nor less, wherever the file is kept.

use crate::common::Project;
use std::fs;
use std::sync::LazyLock;

const FIXTURE: &str = include_str!("../fixtures/arms.txt");
const GATES: &str = "report --diff HEAD --fail-under-lines 100 --fail-under-branches 100";

static COUNTS: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let project = Project::new(".", FIXTURE);
    project.probe("test --lib --no-report").succeeds();
    project.probe("save saved.probe").succeeds();
    fs::read(project.root.join("saved.probe")).unwrap()
});

fn measured() -> Project {
    let project = Project::new(".", FIXTURE);
    project.write("target/probe/data/runs/run.probe", &*COUNTS);
    project.git("init --initial-branch=main");
    project
}

/// Commits the project with `old` where `path` has `new`.
fn commit_with(project: &Project, path: &str, new: &str, old: &str) {
    let measured = project.read(path);
    project.replace(path, new, old);
    project.commit();
    project.write(path, measured);
}

/// The places that fail a gate, if `new` has been added to the source.
fn failures(new: &str) -> Vec<String> {
    let project = measured();
    commit_with(&project, "src/lib.rs", new, "");
    let judged = project.probe(GATES);
    let places = judged.stderr.lines().filter_map(|line| line.strip_prefix("  src/lib.rs:"));
    let places = Vec::from_iter(places.map(str::to_owned));
    judged.exits(i32::from(!places.is_empty()));
    places
}

#[test]
fn an_arm_is_judged_without_its_neighbours() {
    for tested in ["        0 => 10,\n", "        2 => {\n            12\n        }\n"] {
        assert_eq!(failures(tested), [""; 0], "{tested}");
    }
    assert_eq!(
        failures("3 => 13,"),
        ["10: this line never ran", "10:9: this arm was never chosen"]
    );
    assert_eq!(failures("| 5"), ["11: this line never ran", "11:9: this arm was never chosen"]);
    assert_eq!(failures("#[allow(unused)]"), [""; 0]);
    assert_eq!(failures("15,"), [""; 0]);
    assert_eq!(failures(")?,"), ["19:10: this `?` never returned early"]);
}

#[test]
fn all_arms_are_judged_if_what_they_match_has_changed() {
    let arms = ["6:9", "10:9", "11:9"].map(|at| format!("{at}: this arm was never chosen"));
    assert_eq!(failures("size {"), arms);
}

#[test]
fn a_change_cannot_pass_where_nothing_is_measured() {
    let project = measured();
    project.commit();
    project.probe(GATES).succeeds();
    let gates = format!("{GATES} --ignore-filename-regex .");
    project.probe(&gates).exits(1).says("nothing was measured");
}

#[test]
#[cfg(unix)]
fn a_change_behind_a_link_counts_and_so_does_a_new_link() {
    use std::os::unix::fs::symlink;
    let project = measured();
    fs::rename(project.root.join("src"), project.root.join("real")).unwrap();
    symlink("real", project.root.join("src")).unwrap();
    commit_with(&project, "real/linked.rs", "16", "17");
    project.probe(GATES).exits(1).says("(0/1)").says("src/linked.rs:2:");

    symlink(&project.root, project.top.with_file_name("shortcut")).unwrap();
    let through_link = "-m ../shortcut/Cargo.toml target/probe/data/runs";
    project.probe(&format!("{GATES} {through_link}")).exits(1).says("src/linked.rs:2:");

    project.git("add --all");
    project.git("rm --cached src");
    project.git("commit --message=step");
    project.probe(GATES).exits(1).says("src/linked.rs:1:").says("src/lib.rs:10:");
}

#[test]
fn a_change_in_a_submodule_counts() {
    let project = measured();
    let commit_inside = || {
        project.git("-C src add --all");
        project.git("-C src commit --message=step");
    };
    project.git("init --initial-branch=main src");
    project.replace("src/linked.rs", "16", "17");
    commit_inside();
    project.commit();
    project.replace("src/linked.rs", "17", "16");
    project.probe(GATES).exits(1).says("(0/1)").says("src/linked.rs:2:");
    commit_inside();
    project.probe(GATES).exits(1).says("(0/1)").says("src/linked.rs:2:");
    project.commit();
    project.probe(GATES).succeeds();
}
