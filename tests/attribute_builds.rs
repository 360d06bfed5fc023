//! Probes are registered and counted in every kind of crate and build.

mod attribute_support;

use attribute_support::{Folder, runtime, silently};
use std::process::Command;

const LIBRARY: &str = "
#![no_std]
#![forbid(unsafe_code, warnings)]
extern crate probe_core;
use probe_core::probe;

#[probe]
pub fn called(n: u8) -> Option<u8> {
    Some(n.checked_sub(1)? + 1)
}

#[probe]
pub fn never_instantiated<T>(_: T) {}
";

/// Prints each function's counts, and then what is not measured.
const REPORT: &str = r#"
fn report() {
    let mut functions = std::collections::BTreeMap::<_, Vec<u64>>::new();
    for (probe, count) in probe_core::Scope::process().counts().iter() {
        functions.entry(probe.function()).or_default().push(count);
    }
    functions.values_mut().for_each(|counts| counts.sort());
    print!("{:?} {}", functions, probe_core::unmeasured().len());
}
"#;

const COUNTED: &str = r#"{"library::called": [0, 1, 1, 1], "library::never_instantiated": [0]} 0"#;

/// Builds `LIBRARY` and a program that calls it once, and returns the program's report.
fn report(edition: &str, library_flags: &[&str], program_flags: &[&str]) -> String {
    let folder = Folder::new();
    let mut library = folder.rustc("library", edition, LIBRARY);
    silently(library.arg("--crate-type=rlib").args(library_flags));
    let main = format!("fn main() {{ library::called(1); report() }} {REPORT}");
    silently(folder.rustc("main", "2024", &main).arg("--extern=library").args(program_flags));
    silently(&mut folder.program("main"))
}

/// Builds and runs a program whose `main` calls `f()`, and returns its report.
fn report_of(edition: &str, items: &str) -> String {
    let folder = Folder::new();
    let main = format!("{items} fn main() {{ f(); report() }} {REPORT}");
    silently(&mut folder.rustc("main", edition, &main));
    silently(&mut folder.program("main"))
}

#[test]
fn a_no_std_library_that_forbids_unsafe_code_is_counted_in_every_edition() {
    for edition in ["2015", "2018", "2021", "2024"] {
        assert_eq!(report(edition, &[], &[]), COUNTED, "{edition}");
    }
}

#[test]
fn with_probe_no_std_a_program_can_have_its_own_panic_handler() {
    let folder = Folder::new();
    let mut core = Command::new("rustc");
    core.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/probe-core/src/lib.rs"))
        .current_dir(folder.path());
    core.args([
        "--crate-name=probe_core",
        "--crate-type=rlib",
        "--edition=2024",
        "--cfg=probe_no_std",
    ]);
    silently(core.args(["--extern=probe_macros", "-L"]).arg(runtime().with_file_name("deps")));
    let rest = r#"
        #[panic_handler]
        fn panic(_: &core::panic::PanicInfo) -> ! {
            let _span = probe_core::event_span!("end", "panic");
            probe_core::write_counts(|_| ());
            loop {}
        }"#;
    let mut program =
        folder.without_runtime("rustc", "program", "2024", &(LIBRARY.to_owned() + rest));
    silently(program.args(["--crate-type=staticlib", "-Cpanic=abort", "--extern=probe_core"]));
}

#[test]
fn fat_lto_keeps_the_probes_of_uncalled_code() {
    assert_eq!(report("2024", &["-O"], &["-O", "-Clto=fat"]), COUNTED);
}

#[test]
fn probe_off_leaves_no_probes() {
    assert_eq!(report("2024", &["--cfg", "probe_off"], &[]), "{} 0");
    assert_eq!(report("2024", &["--cfg=probe_off"], &[]), "{} 0");
}

#[test]
fn events_are_compiled_out_by_category() {
    let source = r#"
        fn main() {
            let only_for_events = 1;
            probe_core::event!("cache", "read", only_for_events);
            let _span = probe_core::event_span!("cache", "fill", only_for_events);
            probe_core::event!("solver", "done");
            let probes = probe_core::probes();
            print!("{:?}", Vec::from_iter(probes.iter().flat_map(|probe| probe.site().event_name())));
        }"#;
    let names = |cfg: &str| {
        let folder = Folder::new();
        silently(folder.rustc("main", "2021", source).args(["--cfg", cfg]));
        silently(&mut folder.program("main"))
    };
    assert_eq!(names("other"), r#"["cache:read", "cache:fill", "solver:done"]"#);
    assert_eq!(names(r#"probe_off="cache""#), r#"["solver:done"]"#);
    assert_eq!(names("probe_off"), "[]");
}

#[test]
fn probe_off_compiles_to_the_same_code_as_no_attribute() {
    let annotated = "
        #[probe_core::probe]
        pub mod module {
            pub fn sum(n: u8) -> u8 { (0..n).filter(|i| *i > 1 && *i < 9).sum() }
            #[probe(skip)]
            pub fn skipped() {}
        }";
    let plain = annotated.replace("#[probe_core::probe]", "").replace("#[probe(skip)]", "");
    let [annotated, plain] = [annotated, &plain].map(|source| {
        let flags = ["--crate-type=rlib", "--cfg=probe_off", "--emit=mir=-"];
        silently(Folder::new().rustc("library", "2024", source).args(flags))
    });
    assert!(plain.contains("sum("), "{plain}");
    assert_eq!(annotated, plain);
}

#[test]
fn edition_2015_syntax_is_measured() {
    let items = "
        #![allow(bare_trait_objects, deprecated)]
        extern crate probe_core;
        #[probe_core::probe]
        fn f() -> Option<u8> {
            let async: Box<Fn(u8) -> Result<u8, ()>> = Box::new(|dyn| Ok(try!(Ok(dyn))));
            async(1).ok()
        }";
    assert_eq!(report_of("2015", items), r#"{"main::f": [1, 1, 1, 1]} 0"#);
}

#[test]
fn a_body_that_only_the_compiler_can_read_is_listed_as_not_measured() {
    // rustc refuses an `impl` without bounds only after `cfg`; syn refuses to parse it.
    let items = "
        #[probe_core::probe]
        fn f() { #[cfg(any())] let _: impl; }";
    assert_eq!(report_of("2024", items), "{} 1");
}

#[test]
fn crate_names_a_renamed_runtime_for_inner_items_too() {
    let main = "
        #[renamed::probe(crate = renamed, only(functions))]
        mod outer {
            pub fn plain() {}
            #[probe(label = \"inner\")]
            pub fn labelled() {}
            #[renamed::probe(skip)]
            pub fn skipped() {}
        }
        fn main() { outer::plain(); outer::labelled(); outer::skipped(); report() }";
    let folder = Folder::new();
    let main = format!("{main} {}", REPORT.replace("probe_core", "renamed"));
    let mut rustc = folder.without_runtime("rustc", "main", "2024", &main);
    silently(rustc.arg(format!("--extern=renamed={}", runtime().display())));
    let expected = r#"{"main::outer::labelled": [1], "main::outer::plain": [1]} 0"#;
    assert_eq!(silently(&mut folder.program("main")), expected);
}

#[test]
#[cfg(target_os = "linux")]
fn a_cdylib_counts_in_a_registry_of_its_own() {
    let folder = Folder::new();
    let exported = "#[unsafe(no_mangle)] extern \"C\" fn run() { called(1); report(); println!() }";
    let library =
        LIBRARY.replace("#![no_std]", "").replace("unsafe_code, ", "") + exported + REPORT;
    silently(folder.rustc("library", "2024", &library).arg("--crate-type=cdylib"));
    let main = "#[link(name = \"library\")] unsafe extern \"C\" { safe fn run(); }";
    let main = format!("{main} fn main() {{ run(); report() }} {REPORT}");
    silently(&mut folder.rustc("main", "2024", &main));
    let printed = silently(folder.program("main").env("LD_LIBRARY_PATH", folder.path()));
    assert_eq!(printed, format!("{COUNTED}\n{{}} 0"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_dylib_shares_the_registry_of_its_program() {
    let folder = Folder::new();
    let mut library = folder.rustc("library", "2024", LIBRARY);
    silently(library.args(["--crate-type=dylib", "-Cprefer-dynamic"]));
    let main = "#[probe_core::probe(only(functions))] fn main() { library::called(1); report() }";
    let main = format!("{main} {REPORT}");
    silently(folder.rustc("main", "2024", &main).args(["--extern=library", "-Cprefer-dynamic"]));
    let standard = silently(folder.rustc("main", "2024", &main).arg("--print=target-libdir"));
    let path = format!("{}:{}", folder.path().display(), standard.trim());
    let printed = silently(folder.program("main").env("LD_LIBRARY_PATH", path));
    assert_eq!(printed, COUNTED.replace('}', r#", "main::main": [1]}"#));
}

#[test]
fn an_optimised_call_of_the_function_itself_takes_no_stack() {
    let main = "
        #[probe_core::probe(only(functions))]
        fn sum(n: u64, so_far: u64) -> u64 {
            if n == 0 { so_far } else { sum(n - 1, so_far + n) }
        }
        fn main() {
            let small = std::thread::Builder::new().stack_size(64 << 10);
            print!(\"{} \", small.spawn(|| sum(1_000_000, 0)).unwrap().join().unwrap());
            report()
        }";
    let folder = Folder::new();
    silently(folder.rustc("main", "2024", &format!("{main} {REPORT}")).arg("-O"));
    assert_eq!(silently(&mut folder.program("main")), r#"500000500000 {"main::sum": [1000001]} 0"#);
}
