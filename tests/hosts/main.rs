//! Programs that fork, take signals or run code before `main`. Each is a process
//! of its own, and asserts for itself.

#![cfg(all(target_os = "linux", target_env = "gnu"))]

#[path = "../attribute_support/mod.rs"]
mod attribute_support;

use attribute_support::{Folder, runtime, silently};

fn run(source: &str) {
    let folder = Folder::new();
    let tools = runtime().with_file_name("libprobe_tools.rlib");
    let mut rustc = folder.rustc("main", "2024", source);
    silently(rustc.arg(format!("--extern=probe_tools={}", tools.display())));
    assert_eq!(silently(&mut folder.program("main")), "done\n");
}

#[test]
fn a_signal_handler_counts_without_calling_malloc() {
    run(include_str!("programs/signal_in_malloc.rs"));
}

#[test]
fn a_forked_child_never_waits_for_a_thread_that_it_lacks() {
    run(include_str!("programs/fork.rs"));
}

#[test]
fn a_function_may_run_before_it_has_registered() {
    run(include_str!("programs/early_constructor.rs"));
}
