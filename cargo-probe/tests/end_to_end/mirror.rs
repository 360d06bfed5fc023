//! The mirror behaves like the user's folder, and shields it.
#![cfg(unix)]

use crate::common::{Lcov, Outcome, Project};
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

/// A program that runs its arguments in a shell, in the folder from which it was built.
const SHELL: &str = r#"
//- repo/ws/Cargo.toml
package = { name = "shell", version = "0.1.0", edition = "2021" }
//- repo/ws/src/main.rs
mod linked;
fn main() { //= 1
    linked::called(); //= 1
    let mut shell = std::process::Command::new("sh"); //= 1
    shell.arg("-ec").args(std::env::args().skip(1)).current_dir(env!("CARGO_MANIFEST_DIR")); //= 1
    assert!(shell.status().unwrap().success()); //= 1
}
//- repo/ws/data/kept.txt
kept
//- repo/ws/data/gone.txt
//- repo/ws/script.sh
#!/bin/sh
echo script
//- repo/ws/nested/target/CACHEDIR.TAG
//- repo/neighbour.txt
neighbour
//- elsewhere/linked.rs
pub fn called() {} //= 1
//- elsewhere/far.txt
far"#;

#[test]
fn the_mirror_follows_the_users_files_and_never_writes_to_them() {
    let project = Project::new("repo/ws", SHELL);
    let at = |path: &str| project.root.join(path);
    symlink("../../../elsewhere/linked.rs", at("src/linked.rs")).unwrap();
    symlink("../../elsewhere", at("far")).unwrap();
    symlink(at("data"), at("absolute")).unwrap();
    symlink(".", at("loop")).unwrap();
    symlink("nowhere", at("dangling")).unwrap();
    Outcome::of(project.start("git").args(["init", "--quiet", ".."])).succeeds();
    project.cargo("generate-lockfile").succeeds();
    let shell = |script: &str| Outcome::of(project.command("run --lcov --").arg(script)).succeeds();

    let before = project.snapshot();
    let first = shell(
        "cat far/far.txt ../neighbour.txt loop/data/kept.txt; git rev-parse --show-toplevel
         test ! -x script.sh; test ! -e nested/target; test -d target; test -L dangling
         echo spoilt > absolute/kept.txt; echo new > made.txt",
    );
    let first =
        first.says(&format!("far\nneighbour\nkept\n{}\n", project.top.join("repo").display()));
    project.assert_counts(&Lcov::parse(&first.stdout), &["src/linked.rs", "src/main.rs"]);
    assert!(project.snapshot() == before, "a file outside target/ changed");

    fs::remove_file(at("data/gone.txt")).unwrap();
    fs::set_permissions(at("script.sh"), fs::Permissions::from_mode(0o755)).unwrap();
    // A link becomes a folder: its new file must not go where the link led.
    fs::remove_file(at("far")).unwrap();
    project.write("far/far.txt", "near\n");
    let second =
        shell("./script.sh; cat data/kept.txt made.txt far/far.txt; test ! -e data/gone.txt");
    assert!(second.says("script\nkept\nnew\nnear\n").compiled().is_empty());
    assert_eq!(project.read("../../elsewhere/far.txt"), "far\n");
}
