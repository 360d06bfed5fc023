//! What only the compiler can confirm.

use crate::common::Project;

const CONDITIONAL: &str = r#"
//- Cargo.toml
[package]
name = "shop"
edition = "2021"

//- src/lib.rs
#![deny(warnings)]
macro_rules! cfg_if {
    (if #[cfg($cfg:meta)] { $($yes:item)* } else { $($no:item)* }) => {
        $(#[cfg($cfg)] $yes)*
        $(#[cfg(not($cfg))] $no)*
    };
}
cfg_if! {
    if #[cfg(any())] {
        mod absent;
        pub fn sign(_: i8) -> i8 { 0 }
    } else {
        mod present;
        pub fn sign(x: i8) -> i8 {          //= 1
            if x < 0 { -1 } else { 1 }      //= 1 [0 1]
        }
    }
}
#[test]
fn runs() { sign(present::one()); }

//- src/absent.rs
macro_rules! never_built { () => { fn f() {} } }
fn g() {}

//- src/present.rs
macro_rules! built { () => { pub fn one() -> i8 { 1 } } } //= 1
built!();
"#;

#[test]
fn a_report_has_the_branch_of_cfg_if_that_was_built_and_names_the_other() {
    let project = Project::new("", CONDITIONAL);
    project.probe("test --lib").succeeds().prints("shop::absent").omits("never_built");
    project.assert_counts(&project.coverage(), &["src/lib.rs", "src/present.rs"]);
}
