//! Other platforms. One where `cargo probe` cannot work is refused before anything is built.

use crate::common::{Outcome, Project, repository};
use crate::{COUNTS, ENDINGS};
use std::process::Command;

pub const CALLS: &str = include_str!("../fixtures/calls.rs");

/// The Rust that has other platforms' libraries, from the repository's root.
pub const CROSS_RUST: &str = "target/rust-1.94";

/// Makes `command` use [`CROSS_RUST`], and lets it build more libraries.
pub fn with_cross_rust(command: &mut Command) -> &mut Command {
    let rust = repository().join(CROSS_RUST).join("only-rust");
    let programs = ["cargo", "rustc", "rustdoc"].map(|it| (it.to_uppercase(), rust.join(it)));
    command.envs(programs).env("RUSTC_BOOTSTRAP", "1")
}

#[test]
fn a_target_that_cannot_serve_a_command_is_refused_in_one_line() {
    let project = Project::new(".", ENDINGS);
    let refusals = [
        ("x86_64-unknown-uefi", "test run build trace", "there is no runtime for it"),
        (
            "wasm32-wasip1",
            "trace profile debug mutants",
            "only coverage can be measured on wasm32-wasip1",
        ),
    ];
    for (target, commands, why) in refusals {
        for command in commands.split(' ') {
            let flagged = project.probe(&format!("{command} --quiet --target {target}"));
            let mut configured = project.command(&format!("{command} --quiet"));
            for run in [flagged, Outcome::of(configured.env("CARGO_BUILD_TARGET", target))] {
                let run = run.exits(1).says(why);
                assert_eq!(run.stderr.lines().count(), 1, "{}", run.stderr);
            }
        }
    }
}

#[test]
#[ignore = "needs qemu-aarch64, aarch64-linux-gnu-gcc, and the Rust that .ci/install puts in target/"]
fn aarch64_has_the_known_counts_and_their_tests_through_a_runner() {
    let project = Project::new(".", COUNTS);
    project.write(
        ".cargo/config.toml",
        "[target.aarch64-unknown-linux-gnu]\nlinker = 'aarch64-linux-gnu-gcc'\n\
         runner = 'qemu-aarch64 -L /usr/aarch64-linux-gnu'",
    );
    for profile in ["dev", "release"] {
        let mut test = project
            .command(&format!("test --target aarch64-unknown-linux-gnu --profile {profile}"));
        Outcome::of(with_cross_rust(&mut test)).succeeds();
        project.assert_counts(&project.coverage(), &["src/lib.rs"]);
        let line =
            project.read("src/lib.rs").lines().position(|it| it.contains("return 0;")).unwrap() + 1;
        project
            .probe(&format!("who src/lib.rs:{line}"))
            .succeeds()
            .prints("tests::members_ship_free");
    }
}
