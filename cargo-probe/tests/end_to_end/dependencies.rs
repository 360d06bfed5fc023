//! Dependencies outside the workspace, and members that are linked dynamically.

use crate::common::{Lcov, Project};

const DEPENDING: &str = r#"
//- app/Cargo.toml
package = { name = "app", version = "0.1.0", edition = "2021" }
dependencies = { middle.path = "../middle", idle.path = "../idle" }
//- app/src/main.rs
fn main() { middle::run() } //= 1
//- middle/Cargo.toml
package = { name = "middle", version = "0.1.0", edition = "2021" }
dependencies.deep-down.path = "../deep"
//- middle/src/lib.rs
pub fn run() { deep_down::halve(deep_down::halve(12)); }
//- deep/Cargo.toml
package = { name = "deep-down", version = "0.1.0", edition = "2015" }
//- deep/src/lib.rs
pub fn halve(n: u32) -> u32 { //= 2
    n / 2 //= 2
}
//- idle/Cargo.toml
package = { name = "idle", version = "0.1.0", edition = "2021" }
//- idle/src/lib.rs
pub fn never() {}"#;

#[test]
fn a_dependency_is_measured_on_request_and_the_plain_build_keeps_its_own() {
    let project = Project::new("app", DEPENDING);
    project.cargo("build").succeeds();
    let run = project.probe("run --lcov --dep-coverage deep_down,idle").succeeds();
    project.assert_counts(&Lcov::parse(&run.stdout), &["../deep/src/lib.rs", "src/main.rs"]);
    run.says("idle is not measured: no program that ran links it");

    let without = project.probe("run --lcov").succeeds();
    project.assert_counts(&Lcov::parse(&without.stdout), &["src/main.rs"]);
    assert_eq!(project.cargo("build").succeeds().compiled(), [""; 0]);
    project.probe("run --dep-coverage deep").exits(1).says("depends on `deep`").omits("Compiling");
}

#[test]
#[cfg(unix)]
fn a_dependency_can_be_traced_and_debugged() {
    let project = Project::new("app", DEPENDING);
    let traced = project.probe("trace --values --dep-coverage deep-down").succeeds();
    traced.prints("deep_down::halve(n = 6)").omits("middle::run");
    project.write("commands", "args\nquit\n");
    let words = "debug --dep-coverage deep-down --break ../deep/src/lib.rs:2 --commands commands";
    project.probe(words).prints("../deep/src/lib.rs:2").prints("n = 12");
}

#[test]
fn dylibs_share_one_runtime_and_their_tests_are_told_apart() {
    let fixture = r#"
//- Cargo.toml
package = { name = "app", version = "0.1.0", edition = "2021" }
dependencies = { a.path = "a", b.path = "b" }
[workspace]
//- src/main.rs
fn main() { (a::f(), b::f()); } //= 1
#[test]
fn only_b() { b::f() }
//- a/Cargo.toml
package = { name = "a", version = "0.1.0", edition = "2021" }
lib.crate-type = ["dylib"]
//- a/src/lib.rs
pub fn f() {} //= 1
//- b/Cargo.toml
package = { name = "b", version = "0.1.0", edition = "2021" }
lib.crate-type = ["dylib"]
//- b/src/lib.rs
pub fn f() {} //= 2"#;
    let project = Project::new(".", fixture);
    project.probe("run").succeeds();
    project.probe("test --no-clean").succeeds();
    project.assert_counts(&project.coverage(), &["a/src/lib.rs", "b/src/lib.rs", "src/main.rs"]);
    project.probe("who b/src/lib.rs:1").succeeds().prints("app::bin/app only_b");
    project.probe("trace").succeeds().prints("-> a::f").prints("-> b::f");
}

#[cfg(target_os = "linux")]
const BEHIND_A_DYLIB: &str = r#"
//- app/Cargo.toml
package = { name = "app", edition = "2024" }
dependencies.shared.path = "../shared"
//- app/src/main.rs
#![forbid(unsafe_code, warnings)]

fn twice() -> u8 { //= 1
    shared::one() + shared::one() //= 1
}

fn main() { //= 1
    println!("{}", twice()); //= 1
}
//- shared/Cargo.toml
package = { name = "shared", edition = "2024" }
lib.crate-type = ["dylib"]
dependencies.leaf.path = "../leaf"
//- shared/src/lib.rs
pub use leaf::one;
//- leaf/Cargo.toml
package = { name = "leaf", edition = "2024" }
//- leaf/src/lib.rs

pub fn one() -> u8 { //= 2
    1 //= 2
}"#;

#[test]
#[cfg(target_os = "linux")]
fn a_program_is_counted_when_a_dylib_outside_the_workspace_holds_the_runtime() {
    let project = Project::new("app", BEHIND_A_DYLIB);
    for profile in ["dev", "release"] {
        project
            .probe(&format!("run --dep-coverage leaf --profile {profile}"))
            .succeeds()
            .prints("2\n");
        project.assert_counts(&project.coverage(), &["../leaf/src/lib.rs", "src/main.rs"]);
    }
}
