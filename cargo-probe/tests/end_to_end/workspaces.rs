//! Workspaces as they really are.

use crate::common::{Lcov, Outcome, Project};

const SPRAWL: &str = include_str!("../fixtures/sprawl.txt");
const ANNOTATED: &str = include_str!("../fixtures/annotated.txt");

#[test]
fn a_sprawling_workspace_is_counted_exactly_and_left_as_it_was() {
    let project = Project::new("ws", SPRAWL);
    let windows = "crates/app/src/else where/größe.rs";
    project.write(windows, format!("\u{feff}{}", project.read(windows).replace('\n', "\r\n")));
    project.cargo("generate-lockfile").succeeds();
    let before = project.snapshot();

    let words = "test --workspace --lcov --features app/extra --frozen";
    let run = || project.probe(words).succeeds();
    let first = run().says("Doc-tests app").omits("warning");
    project.assert_counts(
        &Lcov::parse(&first.stdout),
        &[
            "../beside/src/lib.rs",
            "../common/shared.rs",
            windows,
            "crates/app/src/lib.rs",
            "crates/app/src/main.rs",
            "crates/bare/src/lib.rs",
            "crates/derive/src/lib.rs",
            "crates/lonely/src/lib.rs",
            "crates/old/src/inner.rs",
            "crates/old/src/lib.rs",
        ],
    );
    assert!(project.snapshot() == before, "a file outside target/ changed");

    project.probe("report").succeeds().prints("crates/derive/src/lib.rs").prints("panic_handler");
    project
        .probe("list")
        .succeeds()
        .prints("crates/bare/src/lib.rs:7:1")
        .prints("crates/app/src/by_manifest.rs: not measured: excluded")
        .prints("crates/derive/src/lib.rs:");

    let second = run().omits("Locking");
    assert_eq!((second.compiled(), &second.stdout), (vec![], &first.stdout));
    project.replace("crates/old/src/inner.rs", "    n ", "    n | n ");
    assert_eq!(run().compiled(), ["app", "old"]);

    // As for Cargo, a member's folder selects that member.
    let mut in_member = project.command("test --lcov");
    in_member.env_remove("CARGO_PROBE_CACHE_DIR").current_dir(project.root.join("crates/bare/src"));
    let alone = Outcome::of(&mut in_member).succeeds();
    assert_eq!(Lcov::parse(&alone.stdout).files(), ["crates/bare/src/lib.rs"]);
}

#[test]
fn a_workspace_that_uses_probe_core_keeps_its_one_copy() {
    let project = Project::new(".", ANNOTATED);
    let run = project.probe("test --lcov --lib --offline").succeeds();
    assert_eq!(run.compiled().iter().filter(|name| **name == "probe-core").count(), 1);
    project.assert_counts(
        &Lcov::parse(&run.stdout),
        &["innocent/src/lib.rs", "optional/src/lib.rs", "renamed/src/lib.rs", "testing/src/lib.rs"],
    );
}

#[test]
fn another_version_of_probe_core_is_refused() {
    let fixture = r#"
//- user/Cargo.toml
package = { name = "user", version = "0.1.0", edition = "2021" }
dev-dependencies.probe-core.path = "../other"
//- user/src/lib.rs
//- other/Cargo.toml
package = { name = "probe-core", version = "0.0.1", edition = "2021" }
//- other/src/lib.rs"#;
    let refused = Project::new("user", fixture).probe("test").exits(1);
    refused.says("uses probe-core 0.0.1").says("install cargo-probe 0.0.1");
}

#[test]
fn a_lone_package_gains_no_members_and_its_target_folder_may_be_shared() {
    let fixture = r#"
//- one/Cargo.toml
package = { name = "one", version = "0.1.0", edition = "2021" }
dependencies.helper.path = "helper"
//- one/src/lib.rs
pub fn one() {} //= 1
#[test]
fn calls() { one() }
//- one/helper/Cargo.toml
package = { name = "helper", version = "0.1.0", edition = "2021" }
//- one/helper/src/lib.rs
#[test]
fn is_no_member() { panic!() }
//- two/Cargo.toml
package = { name = "two", version = "0.1.0", edition = "2021" }
//- two/src/lib.rs"#;
    let project = Project::new("one", fixture);
    let from_the_top = |words: &str| {
        let mut command = project.command(words);
        Outcome::of(command.current_dir(&project.top).env("CARGO_TARGET_DIR", "out"))
    };
    from_the_top("test --workspace --lib --manifest-path one/Cargo.toml").succeeds();
    assert!(!project.root.join("target").exists());

    from_the_top("report --manifest-path two/Cargo.toml").exits(1).says("no counts");
    let report = project.probe("report --lcov --target-dir ../out").succeeds();
    project.assert_counts(&Lcov::parse(&report.stdout), &["src/lib.rs"]);
}

#[test]
fn the_lock_file_is_the_one_that_cargo_writes() {
    let project = Project::new(".", crate::COUNTS);
    project.probe("list --locked").exits(1).says("--locked");
    assert!(!project.root.join("Cargo.lock").exists());

    project.probe("list").succeeds();
    let ours = project.read("Cargo.lock");
    std::fs::remove_file(project.root.join("Cargo.lock")).unwrap();
    project.cargo("generate-lockfile").succeeds();
    assert_eq!(ours, project.read("Cargo.lock"));

    project.replace("Cargo.toml", "0.0.0", "0.0.1");
    project.probe("test --locked").exits(1).says("--locked").omits("Compiling");
}
