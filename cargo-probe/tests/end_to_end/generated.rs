//! Build scripts, and the code that they write.

use crate::common::{Lcov, Project};

const GENERATING: &str = r#"
//- Cargo.toml
package = { name = "made", version = "0.1.0", edition = "2021" }
//- build.rs
fn main() { //= 1
    let code = |name| format!("pub fn {name}() {{}} //={0}1\npub fn no_{name}() {{}} //={0}0\n", ' '); //= 1
    std::fs::write("src/table.rs", code("table")).unwrap(); //= 1
    std::fs::write(std::env::var("OUT_DIR").unwrap() + "/out.rs", code("out")).unwrap(); //= 1
    println!("cargo:rerun-if-changed=build.rs"); //= 1
}
//- src/lib.rs
pub mod table;
include!(concat!(env!("OUT_DIR"), "/out.rs"));
include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/part.rs"));

#[test]
fn calls() {
    (table::table(), out(), part());
    assert!(std::path::Path::new(concat!(env!("OUT_DIR"), "/out.rs")).exists());
}
//- src/part.rs
pub fn part() { //= 1
    assert_eq!(file!(), concat!(env!("CARGO_MANIFEST_DIR"), "/src/part.rs")); //= 1
}"#;

#[test]
fn generated_code_and_build_scripts_count_the_same_in_every_run() {
    let project = Project::new(".", GENERATING);
    let twice = |flag: &str| {
        let [first, second] =
            [(); 2].map(|()| project.probe(&format!("test --lib --lcov {flag}")).succeeds());
        assert_eq!(first.stdout, second.stdout);
        (Lcov::parse(&second.stdout), second)
    };
    let (counts, run) = twice("");
    project.assert_counts(&counts, &["src/part.rs", "src/table.rs"]);
    assert!(run.says("made::include! at src/lib.rs:2:1").compiled().is_empty());

    let (counts, run) = twice("--include-out-dir");
    let out = *counts.files().last().unwrap();
    assert!(out.ends_with("/out.rs"), "{out}");
    project.assert_counts(&counts, &["src/part.rs", "src/table.rs", out]);
    assert!(run.omits("include!").compiled().is_empty());

    project.assert_counts(
        &twice("--include-build-script").0,
        &["build.rs", "src/part.rs", "src/table.rs"],
    );
    project.probe("list --include-build-script").succeeds().prints("build.rs:1:1: Function");
}

#[test]
fn a_source_that_changes_during_the_run_makes_the_counts_stale() {
    let fixture = r#"
//- Cargo.toml
package = { name = "edited", version = "0.1.0", edition = "2021" }
//- build.rs
fn main() {}
//- src/main.rs
fn main() { std::fs::write("src/main.rs", "\n\nfn main() {}").unwrap() }"#;
    Project::new(".", fixture).probe("run").exits(1).says("another version of src/main.rs");
}
