//! Code in `const fn`, in macros' rules and in procedural macros.

use crate::common::{Lcov, Project};

#[test]
fn rules_and_const_fn_have_exact_counts() {
    let project = Project::new(".", include_str!("../fixtures/hidden.txt"));
    let run = project.probe("test --lcov").succeeds().omits("broke the build");
    let files = ["base/src/early.rs", "base/src/leaf.rs", "base/src/lib.rs", "user/src/lib.rs"];
    project.assert_counts(&Lcov::parse(&run.stdout), &files);

    project
        .probe("test --lib --stable-only")
        .succeeds()
        .prints("const fn: 2")
        .prints("inside a macro: 4");
    let counts = project.coverage();
    assert_eq!(counts.count("base/src/lib.rs", 22), 2, "a rule's functions need nothing unstable");
}

const SPARED: &str = r#"
//- Cargo.toml
package = { name = "spared", edition = "2021" }
//- src/lib.rs
macro_rules! pick {
    ($c:expr) => { if $c { 1 } else { 2 } };
    (never $c:expr) => { if $c { 1 } else { 2 } };
    (
        long $c:expr
    ) => {
        if $c { 1 } else { 2 }
    };
}
pub fn sum(c: bool) -> u8 { pick!(c) + pick!(long c) }"#;

#[test]
fn a_rule_that_was_expanded_without_probes_is_not_also_called_unused() {
    let report = Project::new(".", SPARED).probe("test --lib --stable-only").succeeds();
    let notes = report.stdout.lines().filter_map(|line| line.split_once(" at src/lib.rs:"));
    assert_eq!(
        Vec::from_iter(notes.map(|(_, note)| note)),
        [
            "2:1 (inside a macro)",
            "3:5 (macro code that this build never expanded)",
            "4:1 (inside a macro)",
        ]
    );
}

const BREAKING: &str = r#"
//- Cargo.toml
package = { name = "breaking", version = "0.1.0", edition = "2021" }
//- src/lib.rs
//! A generic constant must stand alone, and a rule that calls itself goes twice as deep.
macro_rules! either {
    ($low:expr) => { $low | 9 };
}

macro_rules! braced {
    ($size:ident) => {{ $size }};
}

macro_rules! quoted {
    ($condition:expr) => { if $condition { "yes" } else { "no" } };
}

macro_rules! count {
    () => { 0 };
    ($first:tt $($rest:tt)*) => {{ let _ = $first; 1 + count!($($rest)*) }};
}

pub fn run<const N: usize>(value: u8) -> usize {
    assert_eq!(quoted!(matches!(value, either!(1))), "yes");
    let is_nine = match value { either!(9) => quoted!(true), _ => "" };
    let length = [is_nine; braced!(N)].len();
    length + count!(ONES)
}

#[test]
fn runs() {
    assert_eq!(run::<4>(9), 104);
}"#;

#[test]
fn a_place_where_probes_break_the_build_is_left_out_and_named() {
    let project = Project::new(".", &BREAKING.replace("ONES", &"1 ".repeat(100)));
    let run = project.probe("test --lib").succeeds().omits("error").omits("has spared");
    assert_eq!(run.stdout.matches("probes here broke the build").count(), 1, "{}", run.stdout);
    run.prints("src/lib.rs:7");
    let counts = project.coverage();
    assert_eq!(counts.0["src/lib.rs"][&11].1, [0, 2]);
    assert_eq!(counts.count("src/lib.rs", 16), 100);

    project.replace("src/lib.rs", r#"else { "no" }"#, "else { 0 }");
    let failed = project.probe("test --lib").exits(101).says("it fails without probes too");
    assert_eq!(failed.omits("expansion!").stderr.matches("error[E0308]").count(), 2);
}

const PROCEDURAL: &str = r#"
//- Cargo.toml
package = { name = "app", version = "0.1.0", edition = "2021" }
dependencies.maker.path = "maker"
workspace = {}
//- src/lib.rs
pub fn sum() -> usize { //= 1
    maker::length!(a b) + maker::length!() //= 1
}

#[test]
fn adds() {
    assert_eq!(sum() + maker::length!(c), 3);
}
//- maker/Cargo.toml
package = { name = "maker", version = "0.1.0", edition = "2021" }
lib.proc-macro = true
dependencies.words.path = "../words"
//- maker/src/lib.rs
#![deny(warnings, rust_2018_idioms)]
use proc_macro::TokenStream;

macro_rules! parsed {
    ($text:expr) => {{
        $text.parse().unwrap() //= 2
    }};
}

#[proc_macro]
pub fn length(input: TokenStream) -> TokenStream { //= 3
    if input.is_empty() { //= 3 [1 2]
        return "0".parse().unwrap(); //= 1
    }
    parsed!(words::count(&input.to_string()).to_string()) //= 2
}
//- words/Cargo.toml
package = { name = "words", version = "0.1.0", edition = "2021" }
//- words/src/lib.rs
pub fn count(text: &str) -> usize { //= 2
    text.split(' ').count() //= 2
}"#;

#[test]
fn a_procedural_macro_counts_the_same_whatever_is_fresh() {
    let project = Project::new(".", PROCEDURAL);
    for compiled in [&["app", "maker", "words"][..], &[]] {
        let run = project.probe("test --workspace --lib --lcov").succeeds();
        assert_eq!(run.compiled(), compiled);
        let files = ["maker/src/lib.rs", "src/lib.rs", "words/src/lib.rs"];
        project.assert_counts(&Lcov::parse(&run.stdout), &files);
    }

    project.replace(
        "maker/src/lib.rs",
        "#[proc_macro]",
        "/// ```\n/// maker::length!();\n/// ```\n#[proc_macro]",
    );
    project.probe("test -p maker --doc").succeeds();
    assert_eq!(project.coverage().count("maker/src/lib.rs", 16), 1);
}
