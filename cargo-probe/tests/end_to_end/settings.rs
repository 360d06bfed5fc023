//! The user's flags, profiles, wrappers and runners apply to the user's code, and not to ours.
#![cfg(unix)]

use crate::COUNTS;
use crate::common::{Lcov, Outcome, Project, cargo};

const PLACES: &str = r#"
//- Cargo.toml
package = { name = "app", version = "0.1.0", edition = "2021" }
dependencies.part.path = "part"
[workspace]
//- src/main.rs

fn main() { //= 1
    eprintln!("at {} and {}", file!(), part::place()); //= 1
}
//- part/Cargo.toml
package = { name = "part", version = "0.1.0", edition = "2021" }
//- part/src/lib.rs

pub fn place() -> &'static str { //= 1
    file!() //= 1
}
//- part/src/main.rs
fn main() {}"#;

#[track_caller]
fn assert_counted(project: &Project, run: &Outcome) {
    project.assert_counts(&Lcov::parse(&run.stdout), &["part/src/lib.rs", "src/main.rs"]);
}

#[test]
fn strict_lints_lto_and_aborts_leave_the_runtime_alone() {
    let project = Project::new(".", PLACES);
    let config = "build.rustflags = ['-Funsafe_code', '-Dwarnings', '-Dunused_crate_dependencies']\n\
                  profile.dev = { lto = 'fat', panic = 'abort' }";
    project.write(".cargo/config.toml", config);
    assert_counted(&project, &project.probe("run --lcov").succeeds().omits("warning"));
    project.probe("trace").succeeds().prints("-> part::place");
    project.write("src/main.rs", project.read("src/main.rs") + "#[test]\nfn runs() { main() }\n");
    assert_counted(&project, &project.probe("test --lcov").succeeds());
    project.probe("who part/src/lib.rs:2").succeeds().prints("app::bin/app runs");
}

#[test]
fn remapped_paths_are_spelled_as_in_the_plain_build_and_still_placed() {
    let project = Project::new(".", PLACES);
    let remap = |from: &str, to: &str| {
        let flags = format!("['--remap-path-prefix', '{from}={to}', '--remap-path-prefix=/=/top']");
        project.write(".cargo/config.toml", format!("build.rustflags = {flags}"));
    };
    remap("src", "app/source");
    let spelled = "at app/source/main.rs and part/src/lib.rs";
    project.cargo("run").succeeds().says(spelled);
    assert_counted(&project, &project.probe("run --lcov").succeeds().says(spelled));
    project.probe("trace --list-probes").succeeds().prints(" src/main.rs:2: Function");

    // Two files then have one name.
    project.write("part/src/lib.rs", "mod main; pub use main::place;");
    project.write("part/src/main.rs", "pub fn place() -> u8 { 1 }\npub fn main() {}");
    project.write("src/main.rs", project.read("src/main.rs") + "mod other;\n");
    project.write("src/other.rs", "pub fn never() {}");
    remap("part/src", "src");
    let run = project.probe("run --fail-under-lines 0").exits(1);
    let run = run.says("the counts of part/src/main.rs are lost").prints("lost, and in no total");
    run.says("were lost, so --fail-under-lines 0 is not met");
}

#[test]
fn the_users_wrappers_and_runner_still_run() {
    let project = Project::new(".", COUNTS);
    let log = project.root.join("log");
    for name in ["outer", "inner", "runner"] {
        project.write_script(
            name,
            &format!("echo {name} $CARGO_CRATE_NAME >> '{}'; exec \"$@\"", log.display()),
        );
    }
    let config =
        "build.rustc-workspace-wrapper = './inner'\ntarget.'cfg(all())'.runner = './runner'";
    project.write(".cargo/config.toml", config);
    let run = project.probe("test --lcov --config build.rustc-wrapper='./outer'").succeeds();
    project.assert_counts(&Lcov::parse(&run.stdout), &["src/lib.rs"]);
    let log = project.read("log");
    let times = |line| log.lines().filter(|own| *own == line).count();
    assert_eq!([times("outer counts"), times("inner counts"), times("runner")], [2, 2, 2], "{log}");
}

#[test]
#[ignore = "needs sccache"]
fn sccache_keeps_plain_and_probed_crates_apart() {
    let project = Project::new(".", COUNTS);
    let cached = |command: &mut std::process::Command| {
        command.env("RUSTC_WRAPPER", "sccache").env("CARGO_INCREMENTAL", "0");
        command.env("SCCACHE_DIR", project.top.join("sccache")).env("SCCACHE_IDLE_TIMEOUT", "120");
        Outcome::of(command.env("SCCACHE_SERVER_UDS", project.top.join("socket"))).succeeds()
    };
    cached(project.start("sccache").arg("--start-server"));
    for _ in 0..2 {
        cached(project.start(&cargo()).arg("build"));
        let run = cached(&mut project.command("test --lcov"));
        project.assert_counts(&Lcov::parse(&run.stdout), &["src/lib.rs"]);
        std::fs::remove_dir_all(project.root.join("target/debug")).unwrap();
    }
    let statistics = cached(project.start("sccache").arg("--stop-server")).stdout;
    let hits = statistics.lines().find_map(|line| line.strip_prefix("Cache hits ")).unwrap();
    assert_eq!(hits.trim(), "2", "{statistics}");
}
