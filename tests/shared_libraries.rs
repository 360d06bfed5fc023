//! Counts are exact wherever the linker puts the runtime's thread-locals.
//!
//! An unoptimised build reaches them at a fixed offset, which only an executable's have.
#![cfg(all(target_os = "linux", target_env = "gnu"))]

mod attribute_support;

use attribute_support::{Folder, silently};

const LIBRARY: &str = r#"
#[probe_core::probe]
#[unsafe(no_mangle)]
pub extern "C" fn work(n: u32) -> u32 {
    if n % 4 == 0 { 1 } else { 0 }
}

#[unsafe(no_mangle)]
pub extern "C" fn report() {
    let counts = probe_core::Scope::process().counts();
    let of_work = counts.iter().filter(|(probe, _)| probe.function().ends_with("::work"));
    let counts: std::collections::BTreeSet<_> = of_work.map(|(_, count)| count).collect();
    println!("{counts:?}");
}
"#;

/// Calls `work` 40,000 times on the main thread and on each of four others, all alive at once.
const LOAD: &str = r#"
#[probe_core::probe]
fn load(work: extern "C" fn(u32) -> u32) {
    let all = std::sync::Barrier::new(5);
    let run = || {
        all.wait();
        assert_eq!((0..40_000).map(|n| work(n)).sum::<u32>(), 10_000);
        all.wait();
    };
    std::thread::scope(|threads| {
        for _ in 0..4 {
            threads.spawn(run);
        }
        run();
    });
}
"#;

const COUNTED: &str = "{50000, 150000, 200000}\n";

const LOADER: &str = r#"
use std::ffi::{c_char, c_void};
unsafe extern "C" {
    safe fn dlopen(path: *const c_char, flags: i32) -> *mut c_void;
    safe fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
    safe fn dlclose(library: *mut c_void) -> i32;
}
fn open() -> (*mut c_void, extern "C" fn(u32) -> u32, extern "C" fn()) {
    let library = dlopen(c"./liblibrary.so".as_ptr(), 2);
    assert!(!library.is_null());
    let [work, report] = [c"work", c"report"].map(|name| dlsym(library, name.as_ptr()));
    unsafe { (library, std::mem::transmute(work), std::mem::transmute(report)) }
}
"#;

/// Builds `LIBRARY` as a `cdylib`, and returns what a program that runs `main` prints.
fn with_a_plugin(main: &str) -> String {
    let folder = Folder::new();
    silently(folder.rustc("library", "2024", LIBRARY).arg("--crate-type=cdylib"));
    let main = format!("#![allow(dead_code)] {LOADER} {LOAD} fn main() {{ {main} }}");
    silently(&mut folder.rustc("main", "2024", &main));
    silently(folder.program("main").current_dir(folder.path()))
}

#[test]
fn a_loaded_cdylib_counts_on_every_thread() {
    let main = "let (library, work, report) = open(); load(work); report(); dlclose(library);";
    assert_eq!(with_a_plugin(main), COUNTED);
}

#[test]
fn a_thread_can_end_after_its_cdylib_is_unloaded() {
    let main = r#"
        let plugin = || {
            let (library, work, _) = open();
            let result = work(4);
            assert_eq!(dlclose(library), 0);
            result
        };
        for _ in 0..3 {
            print!("{}", std::thread::spawn(plugin).join().unwrap());
        }"#;
    assert_eq!(with_a_plugin(main), "111");
}

#[test]
fn a_rust_dylib_counts_on_every_thread() {
    let folder = Folder::new();
    let mut library = folder.rustc("library", "2024", LIBRARY);
    silently(library.args(["--crate-type=dylib", "-Cprefer-dynamic"]));
    let main = format!("{LOAD} fn main() {{ load(library::work); library::report() }}");
    silently(folder.rustc("main", "2024", &main).args(["--extern=library", "-Cprefer-dynamic"]));
    let standard = silently(folder.rustc("main", "2024", &main).arg("--print=target-libdir"));
    let path = format!("{}:{}", folder.path().display(), standard.trim());
    assert_eq!(silently(folder.program("main").env("LD_LIBRARY_PATH", path)), COUNTED);
}

#[test]
fn a_static_executable_counts_on_every_thread() {
    let folder = Folder::new();
    silently(folder.rustc("library", "2024", LIBRARY).arg("--crate-type=rlib"));
    let main = format!("{LOAD} fn main() {{ load(library::work); library::report() }}");
    let flags = ["--extern=library", "-Ctarget-feature=+crt-static"];
    silently(folder.rustc("main", "2024", &main).args(flags));
    assert_eq!(silently(&mut folder.program("main")), COUNTED);
}

#[test]
fn the_probes_of_a_rust_dylib_outlast_its_dlclose() {
    let folder = Folder::new();
    let dylib = ["--crate-type=dylib", "-Cprefer-dynamic"];
    silently(folder.rustc("shared", "2024", "pub use probe_core::*;").args(dylib));
    let library = format!("use shared as _; {LIBRARY}");
    silently(folder.rustc("library", "2024", &library).args(dylib).arg("--extern=shared"));
    let main = format!(
        r#"{LOADER}
        fn main() {{
            let (library, work, _) = open();
            work(4);
            assert_eq!(dlclose(library), 0);
            let (entry, count) = shared::Scope::process().counts().iter().next().unwrap();
            print!("{{}} {{count}}", entry.function());
        }}"#
    );
    silently(folder.rustc("main", "2024", &main).args(["--extern=shared", "-Cprefer-dynamic"]));
    let standard = silently(folder.rustc("main", "2024", &main).arg("--print=target-libdir"));
    let mut program = folder.program("main");
    program.current_dir(folder.path()).env("LD_LIBRARY_PATH", format!(".:{}", standard.trim()));
    assert_eq!(silently(&mut program), "library::work 1");
}
