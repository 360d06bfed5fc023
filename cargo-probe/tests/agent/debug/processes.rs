use super::{debug, shop};
use crate::common::native;

#[test]
fn a_bad_flag_runs_nothing() {
    let project = &*shop();
    let refused = |words| debug(project, words, "").exits(1).omits("total");
    refused("--break price --break prise").says("`prise`; near matches: shop::price");
    refused("--break lbi.rs:2").says(&native("src/lib.rs"));
    refused("--catch refusl").says("shop:refusal");
}

#[test]
fn threads_stop_one_at_a_time() {
    let project = &*shop();
    let run = debug(project, "--break times threads", &"p b; c; ".repeat(4)).succeeds();
    let mut seen: Vec<&str> = run.stdout.lines().filter(|it| it.starts_with("b = ")).collect();
    seen.sort_unstable();
    assert_eq!(seen, ["b = 0", "b = 1", "b = 2", "b = 3"], "{}", run.stdout);
    assert_eq!(run.stdout.matches("[thread ").count(), 4, "{}", run.stdout);
    // Those that were waiting for their turn go on too.
    for script in ["", "clear; c"] {
        let run = debug(project, "--break times threads", script).succeeds();
        assert_eq!(run.stdout.matches("Breakpoint 1, ").count(), 1, "{}", run.stdout);
    }
}

#[test]
fn the_program_can_have_its_own_input() {
    let project = &*shop();
    project.write("target/other", "where");
    let unread = format!("c; {}", "# more than a buffer holds; ".repeat(1000));
    debug(project, "stdin", &unread).succeeds().prints("read \"\"");
    debug(project, "--stdin target/other stdin", "c").succeeds().prints("read \"where\"");
    debug(project, "--commands target/other stdin", "data")
        .prints("(probe) where")
        .prints("read \"data\"");
}

#[test]
fn breakpoints_hold_in_parent_and_child() {
    let project = &*shop();
    // The second is set while the child is stopped and its parent is running.
    debug(project, "--break sell parent", "b price if item != tea; c")
        .succeeds()
        .prints("Breakpoint 1, shop::sell()")
        .prints("Breakpoint 2, shop::price(item = \"parent\", count = 3)");
}

#[cfg(target_os = "linux")]
#[test]
fn quit_leaves_no_process() {
    let project = &*shop();
    let run = debug(project, "--break price sleeper", "quit").succeeds().omits("survived");
    for label in ["orphan ", "own "] {
        let id = run.stdout.lines().find_map(|line| line.strip_prefix(label)).unwrap();
        assert!(!std::path::Path::new("/proc").join(id).exists(), "{label}{id} is left");
    }
}

#[test]
fn breakpoints_hold_in_every_test_program() {
    let project = &*shop();
    debug(project, "--tests --break price --break helper", "b --pending outer.rs:2; c; c; c; bt")
        .succeeds()
        .prints("Breakpoint 1, shop::price(item = \"a\", count = 1)")
        .prints("Breakpoint 3 at outer.rs:2 (pending)")
        .prints("`outer` of outer (process ")
        .prints("Breakpoint 2, outer::helper(n = 2) at tests/outer.rs:1")
        .prints("Breakpoint 3, outer::helper(n = 2) at tests/outer.rs:2")
        .prints("#2  outer::outer() at tests/outer.rs:7");
}

#[test]
fn a_place_that_never_turns_up_is_named() {
    let project = &*shop();
    debug(project, "", "b --pending nowhere; c").exits(3).says("had `nowhere`");
}

#[test]
fn values_can_be_turned_off() {
    let project = &*shop();
    debug(project, "--no-values --break price", "args; b times if a == 1")
        .exits(3)
        .prints("The arguments of shop::price were not captured")
        .says("--no-values turned off");
}
