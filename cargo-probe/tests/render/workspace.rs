//! Reports with every state that a page can show, and with many files.

use crate::reports::Sites;
use cargo_probe::report::{Report, Runner, Unchanged};
use probe_core::{SourceSection, Unmeasured, UnmeasuredReason};
use probe_tools::CoverageReport;
use probe_tools::stored::intern;

pub const LONG: &str = "crates/syntax/src/hir/translate_character_classes.rs";
pub const PRINT: &str = "crates/syntax/src/print.rs";
pub const UNLINKED: &str = "crates/tool/src/main.rs";
pub const ROUND_TRIP: &str = "syntax hir::translate::tests::every_class_survives_a_round_trip";

/// `LONG` has 200 lines. Its misses are far along the lines 60 and 120, and on line 180. The lines
/// 2 to 13 are not measured, and a `cfg` left out line 15.
pub fn sample() -> Report {
    let mut sites = Sites::in_file(LONG);
    sites.function("syntax::hir::translate", (20, 1), 200, 2);
    (21..200).for_each(|line| sites.statement((line, 17, 20), u64::from(line != 180)));
    for line in [60, 120] {
        sites.branch((line, 80, 87), 0, 1);
        sites.condition((line, 83, 87), 0, 1);
    }
    sites.path = PRINT;
    let names = ["Printer::default", "print_all", "reprint", "Printer::print"];
    for (line, name) in (1..).zip(names) {
        sites.function_at(
            intern(&format!("syntax::print::{name}")),
            (line, 1, 9),
            u64::from(line % 2),
        );
    }
    sites.path = UNLINKED;
    sites.function_at("tool::main", (1, 1, 9), 0);

    let code = |path, line: u32, name, reason| {
        Unmeasured::new(SourceSection::new(path, (line, 17), (line, 20)), name, reason)
    };
    let in_macro =
        |line| code(LONG, line, intern(&format!("syntax::made{line}")), UnmeasuredReason::InMacro);
    let naked = code(LONG, 13, "syntax::bare", UnmeasuredReason::Naked);
    let mut report = sites.report();
    report.coverage.merge(&CoverageReport::from_sites([], (2..13).map(in_macro).chain([naked])));
    report.left_out = vec![
        code(LONG, 15, "syntax::on_windows", UnmeasuredReason::LeftOutByCfg),
        code("crates/syntax/src/wasm.rs", 1, "syntax::wasm", UnmeasuredReason::LeftOutByCfg),
    ];
    report.unchanged = vec![Unchanged { path: "build.rs".into(), reason: "a build script".into() }];
    report.unlinked.insert(UNLINKED.into());

    let start = r#"let class: Class = translate(m!("a string", 12345), /* why */);"#;
    let line = format!("{:16}{start}if done {{ return Some(class) }}\n", "");
    report.sources.insert(LONG.into(), line.repeat(200));
    report.sources.insert(PRINT.into(), "fn f() {}\n".repeat(4));
    report.sources.insert(UNLINKED.into(), "fn main() {}\n".into());

    let test = |name: &str| Runner::Test { binary: "syntax".into(), name: name.into() };
    let names =
        ["hir::tests::empty", &ROUND_TRIP[7..], "print::tests::empty", "print::tests::trip"];
    report.tests.runners = names.map(test).into();
    let lines = (20..30).chain(150..160).map(|line| (line, vec![1])).chain([(40, vec![0])]);
    report.tests.lines = [(LONG, lines.collect()), (PRINT, [(1, vec![2, 3])].into())].into();
    report
}

/// Thirty packages of ten files, each with two functions. In package `n`, the first function of
/// `n % 10` files never ran. The one test ran a line of two files of package 7.
pub fn large() -> Report {
    let mut sites = Sites::default();
    let path = |package: u32, file: u32| intern(&format!("crates/p{package:02}/src/f{file}.rs"));
    for (package, file) in (0..300).map(|at| (at / 10, at % 10)) {
        sites.path = path(package, file);
        let name = |own| intern(&format!("p{package:02}::f{file}::{own}"));
        sites.function_at(name("first"), (1, 1, 9), u64::from(file >= package % 10));
        sites.function_at(name("second"), (2, 1, 9), 1);
    }
    let mut report = sites.report();
    let files = report.coverage.files().iter();
    report.sources = files.map(|file| (file.path.into(), "fn f() {}\n".repeat(2))).collect();
    report.tests.runners = vec![Runner::Test { binary: "p07".into(), name: "works".into() }];
    report.tests.lines = [3, 4].map(|file| (path(7, file), [(2, vec![0])].into())).into();
    report
}
