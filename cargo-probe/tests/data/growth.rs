//! What a run records grows with the work done, not with threads, forks or programs.

use crate::common::Project;

const FUNCTIONS: usize = 300;

/// Its `size` tells the kilobytes and the number of the run's files with an extension.
fn project(rest: &str) -> Project {
    let each = |text: fn(usize) -> String| (0..FUNCTIONS).map(text).collect::<String>();
    let functions =
        each(|n| format!("fn f{n}(x: u32) -> u32 {{ if x > 1 {{ x }} else {{ 0 }} }}\n"));
    let calls = each(|n| format!("f{n}(2);"));
    let fixture = format!(
        r#"//- Cargo.toml
[package]
name = "app"
version = "0.1.0"
edition = "2024"
//- src/lib.rs
pub fn all() {{ {calls} }}
{functions}
pub fn size(extension: &str) -> (u64, usize) {{
    let seal = std::path::PathBuf::from(std::env::var_os("PROBE_RUN").unwrap());
    let paths = seal.parent().unwrap().read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files = paths.filter(|path| path.extension().is_some_and(|it| it == extension));
    files.fold((0, 0), |sum, path| (sum.0 + path.metadata().unwrap().len() / 1024, sum.1 + 1))
}}
{rest}"#
    );
    Project::new(".", &fixture)
}

#[test]
fn threads_that_follow_one_another_share_counters_whatever_their_names() {
    let project = project(
        r#"
pub fn churn() {
    for n in 0..200 {
        std::thread::Builder::new().name(format!("w{n}")).spawn(all).unwrap().join().unwrap();
    }
    // The counters of one thread take 12 kB.
    assert!((12..400).contains(&size("counts").0), "{:?}", size("counts"));
}
#[test] fn first() { churn() }
#[test] fn second() { churn() }
//- src/main.rs
fn main() { app::churn() }"#,
    );
    project.probe("run --no-report").succeeds();
    assert_eq!(project.coverage().count("src/lib.rs", 2), 200);
    project.probe("test --lib --no-report -- --test-threads=2").succeeds();
}

#[test]
fn a_fork_records_only_its_own_thread_and_needs_little_stack() {
    let tests = (0..100).map(|n| format!("#[test] fn test_{n}() {{ fork() }}\n"));
    let project = project(&format!(
        r#"
pub fn fork() {{
    use std::os::unix::process::CommandExt;
    let work = || {{
        all();
        unsafe {{ std::process::Command::new("true").pre_exec(|| Ok(all())).status() }}
    }};
    let thread = std::thread::Builder::new().stack_size(20 << 10).spawn(work);
    assert!(thread.unwrap().join().unwrap().unwrap().success());
}}
{}
#[test] fn z_last() {{
    let (size, files) = size("counts");
    assert!(files > 100 && size < 100 * 80, "{{size}} kB in {{files}} files");
}}"#,
        tests.collect::<String>()
    ));
    project.probe("test --lib --no-report -- --test-threads=1").succeeds();
    assert_eq!(project.coverage().count("src/lib.rs", 1 + FUNCTIONS as u32), 200);
}

#[test]
fn doc_tests_share_one_map() {
    let example =
        "/// ```standalone_crate\n/// app::all(); assert_eq!(app::size(\"map\").1, 1);\n/// ```\n";
    let project = project(&format!("{}pub struct Documented;", example.repeat(3)));
    project.probe("test --doc --no-report").succeeds().prints("3 passed");
    assert_eq!(project.coverage().count("src/lib.rs", 1), 3);
}
