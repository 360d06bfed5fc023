//! `cargo probe debug`, driven by scripts and through a terminal. All share one workspace's build.

mod commands;
mod editor;
mod processes;
#[cfg(target_os = "linux")]
mod terminal;
mod variables;

use crate::common::{Outcome, Project};
use std::fs::File;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

/// The workspace that these tests take turns with, since a run locks it and reads its script there.
fn shop() -> MutexGuard<'static, Project> {
    static SHOP: OnceLock<(Mutex<Project>, PathBuf)> = OnceLock::new();
    unsafe extern "C" {
        safe fn atexit(call: extern "C" fn()) -> i32;
    }
    // A static is never dropped.
    extern "C" fn remove() {
        SHOP.get().inspect(|(_, folder)| drop(std::fs::remove_dir_all(folder)));
    }

    let (shop, _) = SHOP.get_or_init(|| {
        let project = Project::new(".", include_str!("../../fixtures/debugged.txt"));
        let temporary_folder = project.top.parent().unwrap().to_owned();
        atexit(remove);
        (Mutex::new(project), temporary_folder)
    });
    // One test's failure is not another's.
    shop.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `debug` with `words`, and with the commands of `script`, which `; ` separates, as stdin.
fn debug(project: &Project, words: &str, script: &str) -> Outcome {
    project.write("target/script", script.replace("; ", "\n"));
    let script = File::open(project.root.join("target/script")).unwrap();
    Outcome::of(project.command(&format!("debug {words}")).stdin(script))
}

/// Checks that stdout ends in `expected`, whose lines may be indented by 8 more.
#[track_caller]
fn assert_ends(run: &Outcome, expected: &str) {
    let expected = expected.replace("\n        ", "\n");
    assert!(run.stdout.trim_end().ends_with(expected.trim()), "{}{}", run.stdout, run.stderr);
}
