//! Where the runtime comes from.
#![cfg(target_os = "linux")]

use crate::common::{Lcov, Outcome, Project, cargo};

const SMALL: &str = r#"
//- Cargo.toml
package = { name = "small", edition = "2024" }
//- src/lib.rs
/// Ünïcode before the code, /* and */ after.
pub fn double(n: u8) -> u8 { //= 1
    /** Inside */ #[doc = "too"] const TWO: u8 = 2; let _ = "größe"; if n > 9 { 0 } else { n * TWO } //= 1 [0 1]
}

fn _unused() {} //= 0

#[test]
fn doubles() {
    assert_eq!(double(2), 4);
}
"#;

#[test]
fn the_usual_runtime_comes_built_and_another_is_built_once_for_all_workspaces() {
    let cache = tempfile::tempdir().unwrap();
    let builds_runtime = |flags: &str| {
        let project = Project::new(".", SMALL);
        let mut command = project.command(&format!("test --lib --lcov --offline {flags}"));
        command.env_remove("CARGO_PROBE_CACHE_DIR").env("XDG_CACHE_HOME", cache.path());
        let run = Outcome::of(&mut command).succeeds();
        project.assert_counts(&Lcov::parse(&run.stdout), &["src/lib.rs"]);
        run.stderr.contains("Preparing")
    };
    let has_other_toolchain = cargo() != env!("CARGO");
    let built = ["", "--stable-only", "--stable-only"].map(builds_runtime);
    assert_eq!(built, [has_other_toolchain, true, false]);
}
