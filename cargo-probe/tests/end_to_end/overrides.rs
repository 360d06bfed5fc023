//! Cargo's configuration redirects dependencies to members.

use crate::common::{Lcov, Outcome, Project};

/// `app` calls `base` directly and through `bridge`, which is no member. Both are vendored too.
const OVERRIDDEN: &str = r#"
//- ws/Cargo.toml
workspace = { members = ["app", "base"], resolver = "2" }
//- ws/app/Cargo.toml
package = { name = "app", version = "1.0.0", edition = "2021" }
dependencies = { base = "1", bridge = "1" }
//- ws/app/src/lib.rs
#[test]
fn calls() { base::work(); bridge::work() }
//- ws/base/Cargo.toml
package = { name = "base", version = "1.0.0", edition = "2021" }
//- ws/base/src/lib.rs
pub fn work() {} //= 2
//- bridge/Cargo.toml
package = { name = "bridge", version = "1.0.0", edition = "2021" }
dependencies.base.path = "../ws/base"
//- bridge/src/lib.rs
pub use base::work;
//- .cargo/config.toml
source.crates-io.replace-with = "vendored"
source.vendored.directory = "vendor"
patch.crates-io.bridge.path = "bridge"
patch.crates-io.base.path = "vendor/base"
//- vendor/base/Cargo.toml
package = { name = "base", version = "1.0.0", edition = "2021" }
//- vendor/base/src/lib.rs
pub fn work() {}
//- vendor/base/.cargo-checksum.json
{ "files": {} }"#;

const OUTER_PATCH: &str = "patch.crates-io.base.path = \"vendor/base\"";
const PATCH: &str = "patch.crates-io.base.path='base'";

fn assert_patched(project: &Project, words: &str) {
    let run = project.probe(&format!("{words} --lcov")).succeeds();
    project.assert_counts(&Lcov::parse(&run.stdout), &["base/src/lib.rs"]);
}

#[test]
fn a_patch_leads_to_the_mirror_wherever_it_is_written() {
    let project = Project::new("ws", OVERRIDDEN);
    assert_patched(&project, &format!("test --lib --config {PATCH}"));
    project.write("extra/patch.toml", PATCH);
    assert_patched(&project, "test --lib --config extra/patch.toml");
    project.write(".cargo/config.toml", "[patch.crates-io]\nbase = { path = 'base' }");
    let mut in_member = project.command("test --lib --workspace --lcov");
    let run = Outcome::of(in_member.current_dir(project.root.join("app"))).succeeds();
    project.assert_counts(&Lcov::parse(&run.stdout), &["base/src/lib.rs"]);
}

/// Cargo reads `include` from 1.94 on.
#[test]
fn an_included_patch_applies_only_if_cargo_reads_it() {
    let project = Project::new("ws", OVERRIDDEN);
    project.replace("../.cargo/config.toml", OUTER_PATCH, "");
    project.replace("app/Cargo.toml", ", bridge = \"1\"", "");
    project.replace("app/src/lib.rs", "bridge::", "base::");
    project.write("extra/patch.toml", PATCH);
    project.write(".cargo/config.toml", "include = ['../extra/patch.toml']");
    let is_patched = project.cargo("tree -p app").succeeds().stdout.contains("ws/base");
    let run = project.probe("test --lib --lcov").succeeds();
    assert_eq!(Lcov::parse(&run.stdout).count("base/src/lib.rs", 1), 2 * u64::from(is_patched));
}

#[test]
#[ignore = "needs cargo-nextest"]
fn a_patch_leads_nextest_to_the_mirror() {
    let project = Project::new("ws", OVERRIDDEN);
    project.write(".cargo/config.toml", PATCH);
    assert_patched(&project, "nextest");
}

#[test]
fn a_path_override_of_a_member_is_refused_if_something_depends_on_it() {
    let project = Project::new("ws", OVERRIDDEN);
    project.replace("../.cargo/config.toml", OUTER_PATCH, "");
    project.write(".cargo/config.toml", "paths = ['base']");
    project.probe("list").exits(1).says("`base` would be linked without probes");
    project.write(".cargo/config.toml", format!("paths = ['app']\n{PATCH}"));
    assert_patched(&project, "test --lib");
}
