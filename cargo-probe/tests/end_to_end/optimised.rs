//! Optimised coverage, which has a look-up of its own on x86-64 Linux.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use crate::common::{Outcome, Project, cargo};

const REGISTERS: &str = include_str!("../fixtures/registers.rs");

const SHARED: &str = r#"
//- Cargo.toml
package = { name = "shared", edition = "2024" }
lib.crate-type = ["lib", "cdylib"]
profile.release.lto = "fat"
//- src/lib.rs
#[unsafe(no_mangle)]
pub extern "C" fn exported() -> u32 { //= 1
    next(next(0)) //= 1
}

#[inline]
pub fn next(n: u32) -> u32 { //= 3014
    n + 1 //= 3014
}

pub fn start() -> u32 { //= 9
    0 //= 9
}
//- tests/calls.rs
use std::ffi::{CString, c_char, c_int, c_void};

unsafe extern "C" {
    fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> Option<extern "C" fn() -> u32>;
    fn fork() -> c_int;
    fn waitpid(child: c_int, status: *mut c_int, options: c_int) -> c_int;
    fn _exit(code: c_int) -> !;
}

fn count_to(end: u32) {
    assert_eq!((0..end).fold(shared::start(), |n, _| shared::next(n)), end);
}

#[test]
fn a_once() {
    count_to(1);
}

#[test]
fn b_on_the_same_block() {
    count_to(2);
}

#[test]
fn c_on_threads() {
    std::thread::scope(|threads| (0..3).for_each(|_| _ = threads.spawn(|| count_to(1000))));
}

#[test]
fn d_round_a_fork() {
    count_to(1);
    let child = unsafe { fork() };
    count_to(2);
    if child == 0 {
        std::thread::spawn(|| count_to(4)).join().unwrap();
        unsafe { _exit(0) }
    }
    unsafe { waitpid(child, &mut 0, 0) };
}

#[test]
fn e_in_a_library() {
    let built = std::process::Command::new(env!("CARGO")).args(["build", "--release"]).status();
    assert!(built.unwrap().success());
    let path = std::env::var("CARGO_TARGET_DIR").unwrap() + "/release/libshared.so";
    let path = CString::new(path).unwrap();
    assert_eq!(unsafe { dlsym(dlopen(path.as_ptr(), 2), c"exported".as_ptr()) }.unwrap()(), 2);
}
"#;

#[test]
fn each_test_has_its_counts_on_threads_in_forks_and_in_a_loaded_library() {
    let project = Project::new(".", SHARED);
    project.probe("test --release --test calls -- --test-threads=1").succeeds();
    project.assert_counts(&project.coverage(), &["src/lib.rs"]);
    let who = project.probe("who src/lib.rs:8").succeeds();
    for test in ["a_once", "b_on_the_same_block", "c_on_threads", "d_round_a_fork"] {
        assert!(who.stdout.contains(test), "{}", who.stdout);
    }
}

/// How many kinds of register the program has tried, and how often it has made its call.
fn with_full_registers(runner: &str) -> (String, u64) {
    let project =
        Project::new(".", "//- Cargo.toml\npackage = { name = 'full', edition = '2024' }");
    project.write("src/main.rs", REGISTERS);
    let mut run = project.command("run --release --no-report");
    let run = Outcome::of(run.env("CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_RUNNER", runner));
    let line = REGISTERS.lines().position(|it| it.starts_with("fn called")).unwrap() as u32 + 1;
    (run.succeeds().stdout, project.coverage().count("src/main.rs", line))
}

#[test]
fn a_first_call_changes_no_register() {
    let kinds = 2 + u64::from(is_x86_feature_detected!("avx"));
    assert_eq!(with_full_registers("env"), (format!("{kinds} kinds are kept\n"), kinds));
}

#[test]
#[ignore = "needs qemu-x86_64"]
fn nor_does_it_on_a_processor_without_xsave() {
    assert_eq!(with_full_registers("qemu-x86_64 -cpu qemu64"), ("2 kinds are kept\n".into(), 2));
}

const TWO_COPIES: &str = r#"
//- Cargo.toml
workspace = { members = ["one", "two"], resolver = "3" }
//- one/Cargo.toml
package = { name = "one", edition = "2024" }
lib.crate-type = ["staticlib", "lib"]
//- one/src/lib.rs
#[unsafe(no_mangle)]
pub extern "C" fn one() -> u32 { //= 2
    1 //= 2
}
//- two/Cargo.toml
package = { name = "two", edition = "2024" }
lib.crate-type = ["staticlib", "lib"]
//- two/src/lib.rs
#[unsafe(no_mangle)]
pub extern "C" fn two() -> u32 { //= 1
    2 //= 1
}
//- host.c
#include <dlfcn.h>
#include <pthread.h>

unsigned one(void), (*two)(void);

static void *load(void *path) {
    two = dlsym(dlopen(path, RTLD_NOW), "two");
    return 0;
}

int main(void) {
    pthread_t loader;
    unsigned sum = one();
    pthread_create(&loader, 0, load, "./two.so");
    pthread_join(loader, 0);
    return sum + two() + one() != 4;
}
"#;

#[test]
fn two_shared_libraries_in_one_process_may_each_export_the_runtime() {
    let project = Project::new(".", TWO_COPIES);
    let variables = project.probe("show-env --sh --release").succeeds().stdout;
    let script = format!(
        "{variables}\n'{}' build --release\n\
         for name in one two; do\n\
             cc -shared -o $name.so -Wl,-u,$name \"$CARGO_TARGET_DIR/release/lib$name.a\"\n\
         done\n\
         cc -o host host.c ./one.so -ldl -lpthread\n./host",
        cargo()
    );
    Outcome::of(project.start("sh").env("CARGO_TARGET_DIR", "target").args(["-ec", &script]))
        .succeeds();
    project.assert_counts(&project.coverage(), &["one/src/lib.rs", "two/src/lib.rs"]);
}
