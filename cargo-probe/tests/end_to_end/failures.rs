//! Each failure names its cause and the remedy.

use crate::common::{Project, native};
use crate::{COUNTS, ENDINGS};
use std::fs;

#[test]
fn a_failed_build_says_whether_the_probes_are_to_blame() {
    // An attribute on a file's first line has no room but before the code.
    let fixture = r#"
//- Cargo.toml
[package]
name = "vain"
version = "0.1.0"
edition = "2021"
//- src/lib.rs
pub mod touchy;
pub fn fine() {}
//- src/touchy.rs
pub fn touchy() {} const _: () = assert!(column!() < 50);"#;
    let project = Project::new(".", fixture);
    let advice = "[package.metadata.probe]\n    exclude = [\"src/touchy.rs\"]";
    let failed = project.probe("test --lib --ignore-run-fail").exits(101).omits("TOTAL");
    failed.says(&native("--> src/touchy.rs:1")).says("succeeds without probes").says(advice);
    project.probe("report").exits(1).says("no counts");

    project.write("Cargo.toml", project.read("Cargo.toml") + advice);
    project.probe("test --lib").succeeds();
    assert_eq!(project.coverage().files(), ["src/lib.rs"]);

    for mistake in ["fine() { nowhere() }", "fine() { ( }"] {
        project.write("src/lib.rs", format!("pub fn {mistake}"));
        let failed = project.probe("test --doc").exits(101).omits("skip-file");
        failed.says("failed in src/lib.rs, and it fails without probes too");
    }
}

#[test]
fn stale_or_truncated_data_is_refused() {
    let project = Project::new(".", ENDINGS);
    project.probe("run").succeeds();
    let source = project.read("src/lib.rs");
    project.write("src/lib.rs", format!("\n{source}"));
    project.probe("report").exits(1).says("src/lib.rs").says("cargo probe clean").omits("TOTAL");

    project.write("src/lib.rs", source);
    project.probe("report").succeeds();
    let runs = project.root.join(native("target/probe/data/runs"));
    let file = fs::read_dir(runs).unwrap().next().unwrap().unwrap().path();
    let bytes = fs::read(&file).unwrap();
    fs::write(&file, &bytes[..bytes.len() / 2]).unwrap();
    project.probe("report").exits(1).says(file.to_str().unwrap()).says("truncated");

    project.probe("run").succeeds().prints("TOTAL");
}

#[test]
fn a_mistake_in_the_settings_names_its_manifest() {
    let project = Project::new(".", COUNTS);
    let manifest = project.read("Cargo.toml");
    for (table, setting, complaint) in [
        ("package", "exlude = []", "unknown field `exlude`"),
        ("workspace", "exclude = 'src'", "expected a sequence"),
        ("workspace", "exclude = ['src/[']", "src/["),
    ] {
        let header = format!("[{table}.metadata.probe]");
        project.write("Cargo.toml", format!("{manifest}{header}\n{setting}\n"));
        project.probe("test").exits(1).says(&header).says("Cargo.toml").says(complaint);
    }
}

#[test]
fn cargo_explains_a_missing_manifest_or_package() {
    let project = Project::new(".", COUNTS);
    project.probe("test -p absent").exits(1).says("absent");
    project.probe("test --manifest-path absent/Cargo.toml").exits(1).says("does not exist");
}
