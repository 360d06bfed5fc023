//! Under libtest, whose the work on other threads and in other processes is.

use crate::bank::line_of;
use crate::common::{Outcome, Project};

const PROGRAM: &str = "app::a_program_with_a_long_name";

fn project() -> Project {
    Project::new(".", include_str!("../fixtures/owners.txt"))
}

fn measure(project: &Project, flags: &str) {
    let mut command = project.command("test --no-report --tests -- --test-threads=4");
    Outcome::of(command.env("RUSTFLAGS", flags)).succeeds();
}

fn who(project: &Project, function: &str) -> Outcome {
    let line = line_of(project, "src/lib.rs", function);
    project.probe(&format!("who src/lib.rs:{line}")).succeeds()
}

#[track_caller]
fn assert_tests(project: &Project, function: &str, tests: &[&str]) {
    let lines: String = tests.iter().map(|test| format!("{PROGRAM} {test}\n")).collect();
    assert_eq!(who(project, function).omits("note:").stdout, lines, "{function}");
}

#[track_caller]
fn assert_unattributed(project: &Project, function: &str, kind: &str) {
    let found = who(project, function).says(kind).says("`cargo probe nextest` would know");
    assert_eq!(found.stdout, "", "{function}");
}

#[track_caller]
fn assert_origins_are_known(project: &Project) {
    assert_tests(project, "on_own_thread", &["a_program_with_a_namesake"]);
    assert_tests(project, "dealloc(&self) {}", &["a_program_with_a_namesake"]);
    assert_tests(project, "on_helpers", &["helpers_1", "helpers_2"]);
    assert_tests(project, "in_fork_of_helper", &["helper_forks"]);
    assert_tests(project, "in_child", &["child"]);
    assert_tests(project, "behind_shell", &["shell"]);
    assert_unattributed(project, "in_pool", "unattributed threads");
    assert_unattributed(project, "in_idling_pool", "unattributed threads");
    assert_unattributed(project, "in_server", "unattributed processes");
    assert_unattributed(project, "in_orphan", "unattributed processes");
    let count = |text| project.coverage().count("src/lib.rs", line_of(project, "src/lib.rs", text));
    assert_eq!(["on_helpers", "in_pool", "on_scoped_thread"].map(count), [100, 2, 1]);
}

#[test]
fn a_test_has_what_it_starts_and_sees_end_and_nothing_that_may_be_shared() {
    let project = project();
    measure(&project, "");
    assert_origins_are_known(&project);
}

#[test]
fn a_measured_allocator_changes_nothing_of_that() {
    let project = project();
    let allocator = "
        use std::alloc::{GlobalAlloc, Layout, System};
        #[global_allocator]
        static ARENA: Arena = Arena;
        unsafe impl GlobalAlloc for Arena {
            unsafe fn alloc(&self, layout: Layout) -> *mut u8 { unsafe { System.alloc(layout) } }
            unsafe fn dealloc(&self, at: *mut u8, it: Layout) { unsafe { System.dealloc(at, it) } }
        }";
    project.write("src/lib.rs", project.read("src/lib.rs") + allocator);
    measure(&project, "");
    assert_origins_are_known(&project);
}

#[test]
fn where_spawning_cannot_be_watched_a_test_keeps_its_own_thread() {
    let project = project();
    measure(&project, "-Cprefer-dynamic -Crpath");
    assert_tests(&project, "on_own_thread", &["a_program_with_a_namesake"]);
    assert_unattributed(&project, "on_helpers", "unattributed threads");
}
