//! Other platforms. One where `cargo probe` cannot work is refused before anything is built.

use crate::common::{Outcome, Project, repository};
use crate::{COUNTS, ENDINGS};

#[test]
fn a_target_that_is_no_unix_is_refused_in_one_line() {
    let project = Project::new(".", ENDINGS);
    for target in ["x86_64-pc-windows-msvc", "wasm32-wasip1"] {
        let flagged = ["test", "run", "trace", "profile", "debug"]
            .map(|command| project.probe(&format!("{command} --quiet --target {target}")));
        let configured =
            Outcome::of(project.command("test --quiet").env("CARGO_BUILD_TARGET", target));
        for run in flagged.into_iter().chain([configured]) {
            let run = run.exits(1).says(&format!("cannot run probed programs on {target}"));
            assert_eq!(run.stderr.lines().count(), 1, "{}", run.stderr);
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
    let rust = repository().join("target/rust-1.94/only-rust");
    for profile in ["dev", "release"] {
        let mut test = project
            .command(&format!("test --target aarch64-unknown-linux-gnu --profile {profile}"));
        Outcome::of(test.env("RUSTC", rust.join("rustc")).env("RUSTDOC", rust.join("rustdoc")))
            .succeeds();
        project.assert_counts(&project.coverage(), &["src/lib.rs"]);
        let line =
            project.read("src/lib.rs").lines().position(|it| it.contains("return 0;")).unwrap() + 1;
        project
            .probe(&format!("who src/lib.rs:{line}"))
            .succeeds()
            .prints("tests::members_ship_free");
    }
}
