//! `--paths`. What depends on the current folder is tested through the command, in `analyses`.

use crate::{emit, emit_in, plain, reports};
use cargo_probe::report::Report;
use serde_json::Value;
use std::fs;
use std::path::Path;

fn in_repository(top: &Path) -> Report {
    fs::create_dir(top.join(".git")).unwrap();
    Report { root: top.join("rust"), ..reports::with_lines([1, 0]) }
}

#[test]
fn the_flag_moves_the_paths_of_every_format_and_of_the_table() {
    let top = tempfile::tempdir().unwrap();
    let report = in_repository(top.path());
    let absolute = top.path().join("rust/src/lib.rs").to_str().unwrap().replace('\\', "/");
    for (flag, path) in [
        ("--paths=workspace", "src/lib.rs"),
        ("--remap-path-prefix", "src/lib.rs"),
        ("--paths=repository", "rust/src/lib.rs"),
        ("--paths=absolute", &absolute),
    ] {
        for (format, before) in [
            ("--lcov", "SF:"),
            ("--cobertura", "filename=\""),
            ("--codecov", "{\""),
            ("--json", "\"path\":\""),
            ("--markdown", "- `"),
            ("--text", "\n"),
        ] {
            let text = emit(&report, &[flag, format]).stdout;
            assert!(text.contains(&format!("{before}{path}")), "{flag} {format}:\n{text}");
        }
        assert!(plain(&emit(&report, &[flag]).stdout).contains(&format!("\n{path} ")));
        let commands = emit(&report, &[flag, "--annotations"]).stdout;
        assert!(commands.contains(" file=rust/src/lib.rs,"), "{commands}");
    }
    assert!(
        emit(&report, &["--cobertura", "--paths=absolute"]).stdout.contains("<sources></sources>")
    );
}

#[test]
fn the_json_names_the_root_of_its_paths_and_changes_in_nothing_else() {
    let top = tempfile::tempdir().unwrap();
    let report = Report { root: in_repository(top.path()).root, ..reports::hostile() };
    let [mut usual, mut moved] = ["--paths=workspace", "--paths=repository"].map(|flag| {
        serde_json::from_str::<Value>(&emit(&report, &["--json", flag]).stdout).unwrap()
    });
    assert_eq!(moved["root"].take(), top.path().to_str().unwrap());
    assert_eq!(moved["files"][2]["path"], "rust/src/ten.rs");
    assert_eq!(moved["unchanged"][0]["path"], "rust/src/<i>.rs");
    for document in [&mut usual, &mut moved] {
        document["root"].take();
        document["unchanged"][0]["path"].take();
        document["files"].as_array_mut().unwrap().iter_mut().for_each(|it| _ = it["path"].take());
        let summaries = document["data"][0]["files"].as_array_mut().unwrap();
        summaries.iter_mut().for_each(|it| _ = it["filename"].take());
    }
    assert_eq!(usual, moved);
}

#[test]
fn paths_from_a_repository_need_one() {
    let error = emit_in("".as_ref(), &reports::shop(), &["--lcov", "--paths=repository"]).err();
    let expected = "--paths repository: /nowhere/shop is not in a git repository";
    assert_eq!(error.unwrap().to_string(), expected);
}

#[cfg(unix)]
#[test]
fn a_file_behind_a_link_has_the_path_that_the_repository_knows() {
    let top = tempfile::tempdir().unwrap();
    let report = in_repository(top.path());
    for folder in ["rust", "shared"] {
        fs::create_dir(top.path().join(folder)).unwrap();
    }
    fs::write(top.path().join("shared/lib.rs"), "").unwrap();
    std::os::unix::fs::symlink("../shared", top.path().join("rust/src")).unwrap();
    assert!(emit(&report, &["--lcov", "--paths=repository"]).stdout.contains("SF:shared/lib.rs\n"));
}
