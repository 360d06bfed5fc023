//! Our LCOV, read by the genhtml on `PATH`.

use crate::{emit, reports};
use cargo_probe::report::Report;
use std::fs;
use std::process::Command;

/// What genhtml prints. It must succeed and have nothing to warn about.
fn genhtml(report: &Report) -> String {
    let dir = tempfile::tempdir().unwrap();
    for (path, text) in &report.sources {
        let path = dir.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    fs::write(dir.path().join("lcov.info"), emit(report, &["--lcov"]).stdout).unwrap();
    let output = Command::new("genhtml")
        .args(["--branch-coverage", "--rc", "check_data_consistency=0"])
        .args(["--output-directory", "out", "lcov.info"])
        .current_dir(&dir)
        .output()
        .expect("genhtml is on PATH");
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs genhtml"]
fn genhtml_finds_our_totals_without_a_warning() {
    let printed = genhtml(&reports::shop());
    for total in ["(6 of 9 lines)", "(1 of 2 functions)", "(4 of 8 branches)"] {
        assert!(printed.contains(total), "{printed}");
    }
}

#[test]
#[ignore = "needs genhtml"]
fn genhtml_takes_lines_that_hold_both_hits_and_misses() {
    let printed = genhtml(&reports::awkward());
    assert!(printed.contains("(2 of 6 branches)"), "{printed}");
}
