//! A crate that depends on probe-tools alone can use the attribute.

mod attribute_support;

use attribute_support::{Folder, runtime, silently, succeed, text};
use std::fs;
use std::path::Path;
use std::process::Command;

/// Uses each form that generated code has of naming the runtime, and prints who was called.
const PROGRAM: &str = r#"
#![forbid(unsafe_code, warnings)]
extern crate probe_tools;
use probe_tools::{CoverageTracker, Tool, event, event_span, probe};

#[probe(label = "outer")]
mod shop {
    #[probe(only(functions))]
    pub fn bare() {}

    #[probe_tools::probe(skip)]
    pub fn skipped() {}
}

#[probe(values)]
fn work(n: u8) -> Option<u8> {
    let _span = event_span!("shop", "work");
    event!("shop", "number", n);
    shop::bare();
    shop::skipped();
    Some(n.checked_sub(1)? + 1)
}

#[probe(crate = probe_tools::probe_core)]
fn spelt_out() {}

fn main() {
    let coverage = CoverageTracker::new();
    coverage.install().unwrap();
    work(1);
    spelt_out();
    for function in coverage.snapshot().files().iter().flat_map(|file| &file.functions) {
        print!("{} {};", function.name, function.count);
    }
}
"#;

const CALLED: &str = "main::shop::bare 1;main::work 1;main::spelt_out 1;";

fn tools() -> String {
    format!("--extern=probe_tools={}", runtime().with_file_name("libprobe_tools.rlib").display())
}

fn output(edition: &str, flags: &[&str]) -> String {
    let folder = Folder::new();
    silently(folder.without_runtime("rustc", "main", edition, PROGRAM).arg(tools()).args(flags));
    silently(&mut folder.program("main"))
}

#[test]
fn the_attribute_and_events_work_in_the_oldest_and_newest_editions() {
    assert_eq!(["2015", "2024"].map(|edition| output(edition, &[])), [CALLED; 2]);
}

#[test]
fn probe_off_leaves_no_probes() {
    assert_eq!(output("2024", &["--cfg=probe_off"]), "");
}

#[test]
fn globs_of_both_crates_do_not_clash() {
    let source = "use {probe_core::*, probe_tools::*};
        #[probe] fn main() { let _ = Tracer::new().install(); print!(\"{}\", probes().len() > 0) }";
    let folder = Folder::new();
    silently(folder.rustc("main", "2024", source).arg(tools()));
    assert_eq!(silently(&mut folder.program("main")), "true");
}

#[test]
fn a_package_with_one_dependency_passes_its_unit_and_doc_tests() {
    let body = "#[probe_tools::probe] fn f() {} \
        let coverage = probe_tools::CoverageTracker::for_test(); f(); \
        coverage.assert_fully_covered(\"f\");";
    let repository = Path::new(env!("CARGO_MANIFEST_DIR"));
    let manifest = format!(
        "[workspace]\n[package]\nname = 'app'\nedition = '2021'\n[lib]\npath = 'lib.rs'\n\
         [dependencies]\nprobe-tools.path = {:?}",
        repository.join("probe-tools")
    );
    let folder = Folder::new();
    let write = |name, text| fs::write(folder.path().join(name), text).unwrap();
    write("Cargo.toml", manifest);
    write("lib.rs", format!("//! ```\n//! {body}\n//! ```\n#[test]\nfn unit() {{ {body} }}"));
    // The same versions as here, so that nothing need be fetched.
    fs::copy(repository.join("Cargo.lock"), folder.path().join("Cargo.lock")).unwrap();

    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(folder.path()).args(["test", "--offline", "--target-dir"]);
    cargo.arg(Path::new(env!("CARGO_TARGET_TMPDIR")).join("one-dependency"));
    let printed = text(&succeed(&mut cargo).stdout);
    assert_eq!(printed.matches("ok. 1 passed").count(), 2, "{printed}");
}
