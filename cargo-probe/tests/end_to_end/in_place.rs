//! Tests and build scripts find themselves where plain Cargo would put them.
#![cfg(unix)]

use crate::common::{Lcov, Outcome, Project, cargo};
use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

/// Its build script and its test write down all that they can see.
const WITNESS: &str = r#"
//- repo/ws/Cargo.toml
workspace = { members = ["app", "base"], resolver = "2" }
//- repo/ws/base/Cargo.toml
package = { name = "base", version = "0.1.0", edition = "2021" }
//- repo/ws/base/src/lib.rs
mod bare;
pub use bare::place;
//- repo/ws/base/src/bare/mod.rs
#[path = "../place.rs"]
mod place;
pub use place::place;
//- repo/ws/base/src/place.rs
use std::panic::Location;

pub fn place<T>() -> String { //= 1
    format!("{} {}", Location::caller(), file!()) //= 1
}
//- repo/ws/app/Cargo.toml
package = { name = "app", version = "0.1.0", edition = "2021" }
dependencies.base.path = "../base"
//- repo/ws/app/build.rs
include!("look.rs");
fn main() { look("script"); }
//- repo/ws/app/look.rs
fn look(who: &str) {
    let script = "pwd; git rev-parse --show-toplevel; git status --short; cat ../Cargo.* Cargo.toml; env";
    let seen = std::process::Command::new("sh").args(["-ec", script]).output().unwrap();
    assert!(seen.status.success());
    std::fs::write(format!("../../../{who}.txt"), seen.stdout).unwrap();
}
//- repo/ws/app/src/lib.rs
pub mod far;
pub mod linked;

pub fn texts() -> [&'static str; 3] { //= 1
    [include_str!("../../../neighbour.txt"), far::beside(), include_str!("linked.rs")] //= 1
}
//- repo/ws/app/tests/it.rs
include!("../look.rs");
#[test]
fn looks() {
    look("test");
    app::linked::called();
    let source = include_str!("it.rs");
    let text = format!("{:?} {} {} {source}", app::texts(), base::place::<u8>(), env!("CARGO_MANIFEST_DIR"));
    std::fs::write("../../../compiled.txt", text).unwrap();
    std::fs::write("tests/made.snap", "made").unwrap();
}
//- repo/.gitignore
target
*.snap
//- repo/neighbour.txt
neighbour
//- elsewhere/linked.rs
pub fn called() {} //= 1
//- elsewhere/far/mod.rs
pub fn beside() -> &'static str { //= 1
    include_str!("../beside.txt") //= 1
}
//- elsewhere/beside.txt
beside the real folder"#;

#[test]
fn a_run_sees_and_writes_what_a_plain_one_does() {
    let project = Project::new("repo/ws", WITNESS);
    symlink("../../../../elsewhere/linked.rs", project.root.join("app/src/linked.rs")).unwrap();
    symlink(project.top.join("elsewhere/far"), project.root.join("app/src/far")).unwrap();
    symlink(".", project.root.join("loop")).unwrap();
    fs::File::create(project.root.join("large.img")).unwrap().set_len(1 << 32).unwrap();
    Outcome::of(project.start("git").args(["init", "--quiet", ".."])).succeeds();
    let seen =
        || ["script", "test", "compiled"].map(|who| project.read(format!("../../{who}.txt")));

    let mut plain = project.start(&cargo());
    plain.args(["test", "--test", "it"]).env("CARGO", cargo());
    Outcome::of(plain.env("CARGO_PROBE_CACHE_DIR", "")).succeeds();
    let plain = seen();
    fs::remove_file(project.root.join("app/tests/made.snap")).unwrap();
    let run = project.probe("test --test it --lcov").succeeds();
    let probed = seen();

    let files = ["app/src/far/mod.rs", "app/src/lib.rs", "app/src/linked.rs", "base/src/place.rs"];
    project.assert_counts(&Lcov::parse(&run.stdout), &files);
    assert_eq!(project.read("app/tests/made.snap"), "made");
    // Older compilers, such as 1.88, give another crate's generic code an absolute location.
    let base = format!("{}/base", project.root.display());
    assert_eq!(plain[2].replace(&base, "base"), probed[2]);
    for (plain, probed) in plain[..2].iter().zip(&probed) {
        let [plain, probed] = [plain, probed].map(|text| text.lines().collect::<BTreeSet<_>>());
        let names = plain.symmetric_difference(&probed).map(|line| line.split('=').next().unwrap());
        // The first is the tests' own. Cargo names the last two after each build of a crate.
        let ours = [
            "CARGO_PROBE_CACHE_DIR",
            "PROBE_RUN",
            "RUSTC_WORKSPACE_WRAPPER",
            "RUSTDOC",
            "OUT_DIR",
            "LD_LIBRARY_PATH",
        ];
        let others: Vec<_> =
            names.filter(|name| !ours.contains(name) && *name != "CARGO_MAKEFLAGS").collect();
        assert_eq!(others, [""; 0]);
    }

    // Nothing in the target folder is a copy of the user's data, or leads out of it.
    let mut folders = vec![project.root.join("target")];
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            match fs::read_link(&path) {
                Ok(to) => assert_eq!(to, Path::new(env!("CARGO_BIN_EXE_cargo-probe"))),
                Err(_) if path.is_dir() => folders.push(path),
                Err(_) => assert!(!path.ends_with("large.img") && !path.ends_with("Cargo.toml")),
            }
        }
    }
}

/// Each start of the test program, and of the binary, adds a line to `starts` in its folder.
const CONSTRUCTED: &str = r#"
//- Cargo.toml
workspace = { members = ["app"], resolver = "2" }
//- app/Cargo.toml
package = { name = "app", version = "0.1.0", edition = "2021" }
//- app/src/lib.rs
pub fn work() {}
//- app/src/main.rs
include!("../set_up.rs");
fn main() { app::work() }
//- app/set_up.rs
#[used]
#[link_section = ".init_array"]
static SET_UP: extern "C" fn() = {
    extern "C" fn set_up() {
        let mut file = std::fs::File::options().append(true).create(true).open("starts").unwrap();
        std::io::Write::write_all(&mut file, b"start\n").unwrap();
    }
    set_up
};
//- app/tests/it.rs
include!("../set_up.rs");
macro_rules! declare { ($name:ident) => { #[test] fn $name() { app::work() } } }
declare!(generated);"#;

#[test]
#[cfg(target_os = "linux")]
fn constructors_run_once_and_in_their_own_folder() {
    let project = Project::new(".", CONSTRUCTED);
    project.probe("test --test it").succeeds();
    project.probe("who app/src/lib.rs:1").succeeds().prints("app::it generated");
    assert_eq!(project.read("app/starts"), "start\n");

    // The binary answers too, though only a test would start it.
    project.probe("trace --test it --list-probes").succeeds().prints("in app::main");
    project.probe("trace --test it --values").succeeds().prints("app::work");
    assert_eq!(project.read("app/starts"), "start\n".repeat(2));
    assert!(!project.root.join("starts").exists());
}

#[test]
fn a_main_that_replaces_that_of_libtest_runs_once() {
    let fixture = r#"
//- Cargo.toml
package = { name = "app", version = "0.1.0", edition = "2021" }
//- src/main.rs
#![no_main]
#[no_mangle]
extern "C" fn main() -> i32 {
    std::fs::File::create_new("started").is_err().into()
}
//- src/bin/tested.rs
#![cfg_attr(not(test), no_main)]
fn work() {}
#[test] fn named() { work() }"#;
    let project = Project::new(".", fixture);
    project.probe("test").succeeds();
    project.probe("who src/bin/tested.rs:2").succeeds().prints("named");
}

const INNER_CARGO: &str = r#"
//- Cargo.toml
package = { name = "outer", version = "0.1.0", edition = "2021" }
//- src/lib.rs
pub fn word() -> &'static str { //= 3
    "hi" //= 3
}
//- src/main.rs
fn main() { //= 2
    print!("{}", outer::word()); //= 2
}
//- examples/say.rs
fn main() { print!("{}", outer::word()); }
//- tests/it.rs
use std::process::Command;
fn output(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    output.stdout
}
#[test]
fn builds() {
    let cargo = |words: &str| output(Command::new(env!("CARGO")).args(words.split(' ')));
    assert_eq!(cargo("run"), b"hi");
    assert_eq!(output(&mut Command::new("target/debug/outer")), b"hi");
    cargo("build --example say");
    assert_eq!(output(&mut Command::new("target/debug/examples/say")), b"hi");
    // Another workspace is built as it is, and a check has no probes to show in its messages.
    assert_eq!(cargo("run --manifest-path other/Cargo.toml"), b"20");
    cargo("check");
}
//- other/Cargo.toml
package = { name = "other", version = "0.1.0", edition = "2021" }
//- other/src/main.rs
fn main() { print!("{}", column!() - 6) }"#;

#[test]
fn a_cargo_that_a_test_starts_builds_with_probes() {
    let project = Project::new(".", INNER_CARGO);
    let run = project.probe("test --test it --lcov").succeeds();
    project.assert_counts(&Lcov::parse(&run.stdout), &["src/lib.rs", "src/main.rs"]);
    assert!(!project.root.join("target/debug/examples/say").exists());
    let traced = project.probe("trace --test it --function outer::word").succeeds();
    assert_eq!(traced.stdout.matches("-> outer::word").count(), 3);
}

#[test]
fn a_file_that_a_test_takes_in_by_its_path_is_counted_there() {
    let fixture = r#"
//- Cargo.toml
package = { name = "tool", version = "0.1.0", edition = "2021" }
//- src/main.rs
mod parts;
fn main() { parts::work() } //= 0
//- src/parts.rs
pub fn work() {} //= 1
//- tests/build_script_parts.rs
#[path = "../src/parts.rs"]
mod parts;
#[test]
fn works() { parts::work() }"#;
    let project = Project::new(".", fixture);
    project.probe("test").succeeds();
    project.assert_counts(&project.coverage(), &["src/main.rs", "src/parts.rs"]);
    project.probe("who src/parts.rs:1").succeeds().prints("tool::build_script_parts works");
}

#[test]
fn a_workspace_may_be_named_through_a_link() {
    let project = Project::new("real", &crate::ENDINGS.replace("//- ", "//- real/"));
    symlink("real", project.top.join("link")).unwrap();
    let mut command = project.command("run --lcov --manifest-path link/Cargo.toml");
    let run = Outcome::of(command.current_dir(&project.top)).succeeds();
    assert_eq!(Lcov::parse(&run.stdout).count("link/src/lib.rs", 1), 1);
}
