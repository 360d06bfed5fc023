//! What is particular to Windows: its ways to end a process, and its paths.
#![cfg(windows)]

use crate::common::{Lcov, Outcome, Project};

#[test]
fn counts_survive_terminate_process_in_a_file_that_has_grown() {
    let project = Project::new(
        ".",
        r#"
//- Cargo.toml
package = { name = "ended", edition = "2024" }
//- src/main.rs
fn work() {}
fn main() {
    if std::env::args().len() == 1 {
        let mut child = std::process::Command::new(std::env::current_exe().unwrap());
        let child = child.arg("child").env_clear().stdout(std::process::Stdio::piped()).spawn();
        let mut child = child.unwrap();
        std::io::Read::read_exact(child.stdout.as_mut().unwrap(), &mut [0]).unwrap();
        return child.kill().unwrap();
    }
    // All are alive at once, so that each takes counters of its own.
    static ALL: std::sync::Barrier = std::sync::Barrier::new(201);
    for _ in 0..200 {
        std::thread::spawn(|| { (0..5).for_each(|_| work()); ALL.wait(); std::thread::park() });
    }
    ALL.wait();
    println!("ready");
    loop { std::thread::park() }
}"#,
    );
    let run = project.probe("run --lcov").succeeds();
    assert_eq!(Lcov::parse(&run.stdout).count("src/main.rs", 1), 1000);
}

#[test]
fn recording_calls_no_allocator() {
    let project = Project::new(
        ".",
        r#"
//- Cargo.toml
package = { name = "thrifty", edition = "2024" }
//- src/main.rs
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
static CALLS: AtomicU64 = AtomicU64::new(0);
struct Counting;
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 { CALLS.fetch_add(1, Relaxed); unsafe { System.alloc(layout) } }
    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) { unsafe { System.dealloc(start, layout) } }
}
#[global_allocator]
static ALLOCATOR: Counting = Counting;
fn main() {
    (0..3).for_each(|_| std::thread::spawn(|| drop(Box::new(1))).join().unwrap());
    let calls = CALLS.load(Relaxed);
    eprintln!("calls: {calls}.");
}"#,
    );
    let plain = project.cargo("run --quiet").succeeds().stderr;
    let run = project.probe("run --lcov").succeeds().says(&plain).omits("warning");
    let calls = Lcov::parse(&run.stdout).count("src/main.rs", 6);
    assert_eq!(plain.trim_end(), format!("calls: {calls}."));
}

#[test]
fn long_paths_other_drives_backslashes_and_letter_case_work_as_in_the_plain_build() {
    let deep = ["a long name for a folder"; 12].join("/");
    let project = Project::new(
        ".",
        &format!(
            r#"
//- Cargo.toml
package = {{ name = "paths", edition = "2024" }}
bin = [{{ name = "paths", path = 'SRC\Main.rs' }}]
//- notes.txt
noted
//- src/main.rs
#[allow(non_snake_case)]
mod Parser;
#[path = r"..\{}\far.rs"]
mod far;
fn main() {{ //= 1
    eprintln!("{{:?}}", [file!(), Parser::place(), far::place(), include_str!("../NOTES.txt")]); //= 1
}}
//- src/parser.rs
pub fn place() -> &'static str {{ file!() }} //= 1
//- {deep}/far.rs
pub fn place() -> &'static str {{ file!() }} //= 1"#,
            deep.replace('/', "\\")
        ),
    );
    // Under Wine, this is on another drive.
    let target = tempfile::tempdir_in(std::env::var("LOCALAPPDATA").unwrap()).unwrap();
    let before = project.snapshot();
    let plain = project.cargo("run --quiet").succeeds().stderr;
    let run = || {
        Outcome::of(project.command("run --lcov").env("CARGO_TARGET_DIR", target.path())).succeeds()
    };
    let found = Lcov::parse(&run().says(&plain).omits("warning").stdout);
    project.assert_counts(&found, &[&format!("{deep}/far.rs"), "src/main.rs", "src/parser.rs"]);
    let mut after = project.snapshot();
    after.retain(|path, _| !path.ends_with("Cargo.lock"));
    assert_eq!(after, before);

    assert!(run().compiled().is_empty());
    project.write("notes.txt", "edited");
    run().says("edited");
}
