//! A platform where `cargo probe` cannot work is refused before anything is built.

use crate::ENDINGS;
use crate::common::{Outcome, Project};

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
