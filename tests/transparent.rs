//! An annotated program compiles silently and prints what the plain one prints.
//!
//! Each file in `transparent/` is a program that a careless rewrite changes. `CASE=word` runs only
//! those with that word in their name.

mod attribute_support;

use attribute_support::{
    Folder, check_each, edition_of, silently, succeed, text, transparent_cases, without_probes,
};

/// Listens to every probe when asked to, and says so on the first event.
const HARNESS: &str = r#"
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub fn start() {
    static HEARD: AtomicBool = AtomicBool::new(false);
    let listener = |_: &probe_core::Event| {
        if !HEARD.swap(true, Relaxed) {
            std::io::stderr().write_all(b"heard").unwrap();
        }
    };
    if std::env::var_os("LISTEN").is_some() {
        std::mem::forget(probe_core::Scope::process().listen(|_| true, listener));
    }
}
"#;

#[test]
fn annotated_programs_behave_like_plain_ones() {
    let folder = Folder::new();
    silently(folder.rustc("harness", "2024", HARNESS).arg("--crate-type=rlib"));

    let mut cases = transparent_cases();
    if let Ok(word) = std::env::var("CASE") {
        cases.retain(|(name, _)| name.contains(&word));
        assert!(!cases.is_empty(), "no case has `{word}` in its name");
    }
    check_each(cases, |name, source| {
        let edition = edition_of(source);
        let root = if edition == "2015" { "" } else { "::" };
        let main = format!("\nfn main() {{ {root}harness::start();");
        let annotated = source.replace("\nfn main() {", &main);
        let build = |source: &str, level: &str| {
            let flags = ["--extern=harness", "--check-cfg=cfg(test)", level];
            silently(folder.rustc(name, edition, source).args(flags));
        };

        for level in ["-Copt-level=0", "-Copt-level=3"] {
            build(&without_probes(&annotated), level);
            let expected = silently(&mut folder.program(name));

            build(&annotated, level);
            assert_eq!(silently(&mut folder.program(name)), expected, "{name}, {level}, idle");
            let heard = succeed(folder.program(name).env("LISTEN", "1"));
            assert_eq!(text(&heard.stdout), expected, "{name}, {level}, with a listener");
            assert_eq!(text(&heard.stderr), "heard", "{name}, {level}");
        }
    });
}
