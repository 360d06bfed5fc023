//! The workflows in the manual.

use crate::{emit, plain, reports};
use std::path::Path;
use std::process::Command;

/// The block of YAML in docs/ci.md whose first line is a comment with the name of this file.
fn workflow(file: &str) -> String {
    let manual = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/ci.md");
    let manual = std::fs::read_to_string(manual).unwrap().replace("\r\n", "\n");
    let (_, rest) = manual.split_once(&format!("```yaml\n# {file}\n")).unwrap();
    rest.split_once("```").unwrap().0.to_owned()
}

const GITHUB: &str = ".github/workflows/coverage.yml";
const GITLAB: &str = ".gitlab-ci.yml";

#[test]
#[ignore = "needs actionlint"]
fn actionlint_accepts_the_workflow_for_github_but_not_a_typo_in_it() {
    let lint = |text: &str| {
        let dir = tempfile::tempdir().unwrap();
        std::fs::write(dir.path().join("coverage.yml"), text).unwrap();
        let output = Command::new("actionlint").arg("coverage.yml").current_dir(&dir).output();
        let output = output.expect("actionlint is on PATH");
        (output.status.code(), String::from_utf8(output.stdout).unwrap())
    };
    assert_eq!(lint(&workflow(GITHUB)), (Some(0), String::new()));
    assert_eq!(lint(&workflow(GITHUB).replace("outputs.", "output.")).0, Some(1));
}

#[test]
fn report_has_every_flag_that_the_workflows_give_it() {
    let help = Command::new(env!("CARGO_BIN_EXE_cargo-probe"))
        .args(["probe", "report", "--help"])
        .output();
    let help = plain(&String::from_utf8(help.unwrap().stdout).unwrap());
    for file in [GITHUB, GITLAB] {
        let text = workflow(file).replace("\\\n", "");
        let commands =
            text.lines().filter_map(|line| Some(line.split_once("cargo probe report")?.1));
        let flags: Vec<_> = commands
            .flat_map(str::split_whitespace)
            .filter_map(|it| it.strip_prefix("--"))
            .collect();
        assert!(flags.contains(&"markdown"), "{file}");
        for flag in flags {
            assert!(
                help.split_whitespace().any(|it| it.strip_prefix("--") == Some(flag)),
                "--{flag}"
            );
        }
    }
}

#[test]
fn the_pattern_for_gitlab_finds_the_percentage_of_the_lines() {
    let text = workflow(GITLAB);
    let pattern = text.split_once("coverage: '/").unwrap().1.split_once("/'").unwrap().0;
    let table = plain(&emit(&reports::shop(), &[]).stdout);
    let pattern = regex::Regex::new(&format!("(?m){pattern}")).unwrap();
    assert_eq!(&pattern.captures(&table).unwrap()[1], "66.7");
}
