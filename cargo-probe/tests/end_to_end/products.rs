//! Plain and probed builds share a target folder, and neither disturbs the other.
#![cfg(unix)]

use crate::common::{Lcov, Outcome, Project, cargo};
use std::io::{BufRead, BufReader};
use std::process::Stdio;

const SHARING: &str = r#"
//- app/Cargo.toml
package = { name = "my-app", version = "0.1.0", edition = "2021" }
dependencies.far.path = "../far"
//- app/src/lib.rs
pub fn work() { far::work() }
//- app/src/main.rs
fn main() {
    my_app::work();
    println!("started");
    std::io::stdin().lines().count();
}
//- app/examples/shown.rs
fn main() {}
//- far/Cargo.toml
package = { name = "far", version = "0.1.0", edition = "2021" }
//- far/src/lib.rs
pub fn work() {}"#;

const PRODUCTS: [&str; 4] = ["my-app", "my-app.d", "libmy_app.rlib", "examples/shown"];

fn products(project: &Project) -> [Option<Vec<u8>>; 4] {
    PRODUCTS.map(|name| std::fs::read(project.root.join("target/debug").join(name)).ok())
}

#[test]
fn dependencies_are_shared_and_the_plain_binaries_come_back() {
    let project = Project::new("app", SHARING);
    assert_eq!(project.probe("test --tests --examples").succeeds().compiled(), ["far", "my-app"]);
    project.probe("run").succeeds();
    assert!(products(&project) == [None, None, None, None]);

    assert_eq!(project.cargo("build --lib --bins --examples").succeeds().compiled(), ["my-app"]);
    let plain = products(&project);
    assert!(plain.iter().all(Option::is_some));
    assert_eq!(project.probe("run").succeeds().compiled(), [""; 0]);
    assert_eq!(project.probe("trace").succeeds().compiled(), ["my-app"]);
    project.probe("run --example shown").succeeds();
    assert!(products(&project) == plain);
    assert_eq!(project.cargo("build --lib --bins --examples").succeeds().compiled(), [""; 0]);
    assert_eq!(project.probe("run").succeeds().compiled(), [""; 0]);

    // The probed crates stay in Cargo's folders, but not the runtime that they were built with.
    project.probe("clean --all").succeeds();
    project.probe("run").succeeds();
    project.probe("test --doc --no-report").succeeds();
    project.probe("run --example shown --no-report").succeeds();
    assert_eq!(project.coverage().count("src/lib.rs", 1), 1);
}

#[test]
fn the_plain_binaries_come_back_after_the_command_is_killed() {
    let project = Project::new("app", SHARING);
    project.cargo("build").succeeds();
    let plain = products(&project);
    let mut command = project.command("run");
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    assert!(products(&project) != plain);
    child.kill().unwrap();
    child.wait().unwrap();
    let is_back = |_| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        products(&project) == plain
    };
    assert!((0..3000).any(is_back));
}

/// Cargo gives such a library the same files under any wrapper.
#[test]
fn a_cdylib_is_never_taken_from_the_other_build() {
    let project = Project::new("app", SHARING);
    let manifest = project.read("Cargo.toml");
    project.write("Cargo.toml", manifest + "lib.crate-type = ['cdylib', 'rlib']\n");
    project.cargo("build").succeeds();
    let plain = products(&project);
    let run = project.probe("run --lcov").succeeds();
    assert_eq!(Lcov::parse(&run.stdout).count("src/lib.rs", 1), 1);
    assert_eq!(project.cargo("build").succeeds().compiled(), [""; 0]);
    assert!(products(&project) == plain);
}

#[test]
fn a_separate_build_folder_is_shared_too() {
    let project = Project::new("app", SHARING);
    let with_folder = |mut command: std::process::Command| {
        Outcome::of(command.env("CARGO_BUILD_BUILD_DIR", project.top.join("build"))).succeeds()
    };
    let mut build = project.start(&cargo());
    build.arg("build");
    with_folder(build);
    let plain = products(&project);
    let run = with_folder(project.command("run --lcov"));
    assert_eq!(run.compiled(), ["my-app"]);
    assert_eq!(Lcov::parse(&run.stdout).count("src/lib.rs", 1), 1);
    assert!(products(&project) == plain);
}

#[test]
#[cfg(target_os = "linux")]
fn two_plugins_of_one_shape_keep_their_own_counts() {
    let plugin = |name: &str, calls: u32| {
        format!(
            r#"
//- {name}/Cargo.toml
package = {{ name = "{name}", edition = "2021" }}
lib.crate-type = ["cdylib"]
dependencies.api.path = "../api"
//- {name}/src/lib.rs
#[no_mangle]
pub extern "C" fn {name}() {{ api::call() }} //= {calls}"#
        )
    };
    let host = r#"
//- Cargo.toml
package = { name = "host", edition = "2021" }
dependencies = { a.path = "a", b.path = "b" }
workspace = {}
//- api/Cargo.toml
package = { name = "api", edition = "2021" }
//- api/src/lib.rs
pub fn call() {} //= 53
//- src/main.rs
// probe: skip-file
use std::ffi::c_char;
extern "C" {
    fn dlopen(path: *const c_char, flags: i32) -> usize;
    fn dlsym(library: usize, name: *const c_char) -> extern "C" fn();
}
fn main() {
    let program = std::env::current_exe().unwrap();
    for (file, name, calls) in [("liba.so", c"a", 3), ("libb.so", c"b", 50)] {
        // Cargo does not say where it keeps a dependency's cdylib.
        let mut find = std::process::Command::new("find");
        find.arg(program.parent().unwrap()).args(["-name", file, "-print0"]);
        let found = find.output().unwrap().stdout;
        let file = std::ffi::CStr::from_bytes_until_nul(&found).unwrap();
        let plugin = unsafe { dlsym(dlopen(file.as_ptr(), 2), name.as_ptr()) };
        (0..calls).for_each(|_| plugin());
    }
}"#;
    let project = Project::new(".", &format!("{host}{}{}", plugin("a", 3), plugin("b", 50)));
    project.probe("run --no-report").succeeds();
    project.assert_counts(&project.coverage(), &["a/src/lib.rs", "api/src/lib.rs", "b/src/lib.rs"]);
}
