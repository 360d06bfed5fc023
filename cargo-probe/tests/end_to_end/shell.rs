//! `show-env`: any command builds with probes, and its counts wait for a report.
#![cfg(unix)]

use crate::ENDINGS;
use crate::common::{Lcov, Outcome, Project};

/// Runs `script` in a shell that has the variables, where `probe` is the command.
fn in_shell(project: &Project, flags: &str, script: &str) -> Outcome {
    let own = project.command("");
    let start =
        format!(r#"probe() {{ "$0" probe "$@"; }}; eval "$(probe show-env --sh {flags})";"#);
    let mut shell = project.start("sh");
    shell.envs(own.get_envs().filter_map(|(name, value)| Some((name, value?))));
    Outcome::of(shell.arg("-ec").arg(start + script).arg(own.get_program()))
}

fn calls(run: Outcome) -> u64 {
    Lcov::parse(&run.succeeds().stdout).count("src/lib.rs", 1)
}

#[test]
fn counts_add_up_until_they_are_cleaned() {
    let project = Project::new(".", ENDINGS);
    let counted =
        |script| calls(in_shell(&project, "", &format!("({script}) >&2; probe report --lcov")));
    in_shell(&project, "", "probe report").exits(1).says("no counts");
    assert_eq!(counted("$CARGO run; env -i target/debug/endings"), 2);
    assert_eq!(counted("$CARGO test passes"), 3);
    project.probe("who src/lib.rs:1").succeeds().prints("passes");
    assert_eq!(counted("probe run --no-clean; $CARGO run"), 5);
    assert_eq!(counted("probe run; $CARGO run"), 2);
    assert_eq!(counted("probe clean; $CARGO run"), 1);
    assert_eq!(counted("probe clean --all; $CARGO run"), 1);

    project.write("src/lib.rs", project.read("src/lib.rs") + "\n");
    project.probe("report").exits(1).says("another version of src/lib.rs");
    in_shell(&project, "", "$CARGO run; probe report")
        .exits(1)
        .says("different versions of src/lib.rs");
    // The shell's variables may be gone before the report is made.
    in_shell(&project, "", "probe clean; $CARGO run").succeeds();
    project.probe("save saved.probe").succeeds();
    assert_eq!(calls(project.probe("report saved.probe --lcov")), 1);
}

#[test]
fn a_target_that_is_newer_than_the_variables_is_named_and_fails_a_gate() {
    let project = Project::new(".", ENDINGS);
    let add = "mkdir src/bin; echo 'fn main() {}' > src/bin/new.rs; $CARGO run --bin endings";
    in_shell(&project, "", &format!("{add}; $CARGO run --bin new")).succeeds();
    for _ in 0..2 {
        project.probe("report --fail-under-lines 0").exits(1).prints("newer than `show-env`");
    }
    let again = in_shell(&project, "", "$CARGO run --bin new; probe report --lcov").succeeds();
    assert_eq!(Lcov::parse(&again.stdout).count("src/bin/new.rs", 1), 1);
}

#[test]
fn a_library_for_another_language_is_measured_where_cargo_says_that_it_is() {
    let project = Project::new(".", ENDINGS);
    project.write(
        "Cargo.toml",
        project.read("Cargo.toml") + "[lib]\ncrate-type = ['cdylib', 'rlib']\n",
    );
    project.cargo("build").succeeds();
    let script = r#"$CARGO build; "$CARGO_TARGET_DIR/debug/endings" >&2; probe report --lcov"#;
    assert_eq!(calls(in_shell(&project, "", script)), 1);
}

/// A folder's name with all that a shell may take for its own.
const AWKWARD: &str = r#"it's $HOME `x` !! "a" \t ‘b’ %c%"#;

#[track_caller]
fn assert_reads_back(flag: &str, shell: &[&str], script: &str) {
    let project = Project::new(AWKWARD, &ENDINGS.replace("//- ", &format!("//- {AWKWARD}/")));

    project.write(
        project.top.join("variables"),
        project.probe(&format!("show-env {flag}")).succeeds().stdout,
    );
    let mut command = project.start(shell[0]);
    command.args(&shell[1..]).arg(script).current_dir(&project.top).env("HOME", &project.top);
    let seal = project.root.join("target/probe/data/recordings/shell");
    assert_eq!(Outcome::of(&mut command).succeeds().stdout.trim_end(), seal.to_str().unwrap());
}

#[test]
fn sh_reads_any_path_back() {
    assert_reads_back("--sh", &["sh", "-c"], ". ./variables; printenv PROBE_RUN");
}

#[test]
#[ignore = "needs tcsh, fish and xonsh"]
fn other_shells_read_any_path_back() {
    assert_reads_back("--csh", &["tcsh", "-fc"], "source variables; printenv PROBE_RUN");
    assert_reads_back("--fish", &["fish", "-c"], "source variables; printenv PROBE_RUN");
    assert_reads_back(
        "--xonsh",
        &["xonsh", "--no-rc", "-c"],
        "execx(open('variables').read()); print($PROBE_RUN)",
    );
}
