//! Probes carry their function's qualified name, and code without probes says why.

#![allow(dead_code, reason = "probes exist whether or not anything calls their function")]

mod counts_support;

use counts_support::{first_line, probes_of};
use probe_core::{NodeKind, UnmeasuredReason, probe};

struct Grid<'a, T>(&'a T);

#[probe]
impl<T> Grid<'_, T> {
    fn method(&self) {}
}

impl Grid<'_, u8> {
    #[probe]
    fn lone(&self) {}
}

#[probe]
trait Shape {
    fn required(&self);
    fn provided(&self) {}
}

#[probe]
impl<T> Shape for Grid<'_, T> {
    fn required(&self) {}
}

#[probe]
mod outer {
    pub async fn free() {
        fn nested() {}
    }

    impl<T> super::Grid<'_, T> {
        fn elsewhere(&self) {}
    }

    impl super::Shape for u8 {
        fn required(&self) {}
    }
}

#[test]
fn names_read_as_paths() {
    let entries = probe_core::probes().into_iter().filter(|it| it.kind() == NodeKind::Function);
    // Rust 1.88 leaves lifetimes out of a name.
    let mut names: Vec<_> = entries.map(|it| it.function().replace("<'_, u8>", "<u8>")).collect();
    names.sort_unstable();
    assert_eq!(
        names,
        [
            "<counts_names::Grid as counts_names::Shape>::required",
            "<u8 as counts_names::Shape>::required",
            "counts_names::Grid::elsewhere",
            "counts_names::Grid::method",
            "counts_names::Grid<u8>::lone",
            "counts_names::Shape::provided",
            "counts_names::compile_time::constant::inside",
            "counts_names::outer::free",
            "counts_names::outer::free::nested",
        ]
    );
}

#[probe]
mod compile_time {
    pub const fn constant() -> u8 {
        fn inside() {}
        1
    }

    #[cfg_attr(any(), versions::attr(since(1.61), const))]
    pub fn perhaps_constant() {}

    pub static DOUBLE: fn(u8) -> u8 = |n| n * 2;

    #[cfg(target_arch = "x86_64")]
    #[unsafe(naked)]
    pub extern "C" fn naked() {
        std::arch::naked_asm!("ret")
    }
}

#[test]
fn code_that_cannot_call_the_runtime_is_listed_as_not_measured() {
    let mut listed = probe_core::unmeasured();
    listed.sort();
    let listed: Vec<_> =
        listed.iter().map(|it| (it.function, it.reason, first_line(it.section))).collect();
    let expected = [
        (
            "counts_names::compile_time::constant",
            UnmeasuredReason::ConstFn,
            "pub const fn constant() -> u8 {",
        ),
        (
            "counts_names::compile_time::perhaps_constant",
            UnmeasuredReason::ConstFn,
            "pub fn perhaps_constant() {}",
        ),
        ("counts_names::compile_time::DOUBLE", UnmeasuredReason::ConstContext, "|n| n * 2"),
        #[cfg(target_arch = "x86_64")]
        (
            "counts_names::compile_time::naked",
            UnmeasuredReason::Naked,
            "pub extern \"C\" fn naked() {",
        ),
    ];
    assert_eq!(listed, expected.map(|(name, reason, text)| (name, reason, text.to_owned())));
    assert_eq!(probes_of("constant"), []);
    assert_eq!((compile_time::DOUBLE)(const { compile_time::constant() }), 2);
}
