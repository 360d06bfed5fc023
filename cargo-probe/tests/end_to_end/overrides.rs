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
fn a_patch_leads_to_the_probed_member_wherever_it_is_written() {
    let project = Project::new("ws", OVERRIDDEN);
    assert_patched(&project, &format!("test --lib --config {PATCH}"));
    project.write("extra/patch.toml", PATCH);
    assert_patched(&project, "test --lib --config extra/patch.toml");
    project.write(".cargo/config.toml", "[patch.crates-io]\nbase = { path = 'base' }");
    let mut in_member = project.command("test --lib --workspace --lcov");
    let run = Outcome::of(in_member.current_dir(project.root.join("app"))).succeeds();
    project.assert_counts(&Lcov::parse(&run.stdout), &["base/src/lib.rs"]);
}

#[test]
#[ignore = "needs cargo-nextest"]
fn a_patch_leads_nextest_to_the_probed_member() {
    let project = Project::new("ws", OVERRIDDEN);
    project.write(".cargo/config.toml", PATCH);
    assert_patched(&project, "nextest");
}

#[test]
fn a_path_override_leads_to_the_probed_member() {
    let project = Project::new("ws", OVERRIDDEN);
    project.replace("../.cargo/config.toml", OUTER_PATCH, "");
    project.replace("app/Cargo.toml", ", bridge = \"1\"", "");
    project.replace("app/src/lib.rs", "bridge::", "base::");
    project.write(".cargo/config.toml", "paths = ['base']");
    assert_patched(&project, "test --lib");
}
