//! An annotated program compiles silently and prints what the plain one prints.
//!
//! Each file in `transparent/` is a program that a careless rewrite changes. `CASE=word` runs only
//! those with that word in their name.

mod attribute_support;

use attribute_support::{
    Folder, check_each, edition_of, runtime, silently, succeed, text, transparent_cases,
    without_probes,
};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Starts the tool that `TOOL` names, and says at exit whether it heard anything.
const HARNESS: &str = r#"
use probe_core::Tool;
use probe_tools::debugger::{Break, Resume};
use probe_tools::{Debugger, Profiler, Tracer};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static HAS_HEARD: OnceLock<Box<dyn Fn() -> bool + Send + Sync>> = OnceLock::new();

unsafe extern "C" {
    safe fn atexit(callback: extern "C" fn()) -> i32;
}

extern "C" fn tell() {
    eprint!("heard: {}", HAS_HEARD.get().unwrap()());
}

pub fn start() {
    static HEARD: AtomicBool = AtomicBool::new(false);
    let Ok(tool) = std::env::var("TOOL") else { return };
    HAS_HEARD.get_or_init(|| match &*tool {
        "tracer" => {
            let tracer = Tracer::new().with_memory_limit(1 << 16);
            tracer.install().unwrap();
            Box::new(move || !tracer.snapshot().entries().is_empty())
        }
        "profiler" => {
            let profiler = Profiler::new();
            profiler.install().unwrap();
            Box::new(move || !profiler.snapshot().functions().is_empty())
        }
        "debugger" => {
            let debugger = Debugger::new().with_stacks().with_handler(|stop| {
                HEARD.store(true, Relaxed);
                if stop.frames().len() < 5 { Resume::StepInto } else { Resume::Continue }
            });
            debugger.install().unwrap();
            debugger.breakpoints().add(Break::anywhere().once()).unwrap();
            debugger.breakpoints().add(Break::on_all_events()).unwrap();
            std::mem::forget(debugger);
            Box::new(|| HEARD.load(Relaxed))
        }
        _ => {
            let listener = |_: &probe_core::Event| HEARD.store(true, Relaxed);
            std::mem::forget(probe_core::Scope::process().add_execution_listener(|_| true, listener));
            Box::new(|| HEARD.load(Relaxed))
        }
    });
    atexit(tell);
}
"#;

#[test]
fn annotated_programs_behave_like_plain_ones() {
    let folder = Folder::new();
    let tools = format!(
        "--extern=probe_tools={}",
        runtime().with_file_name("libprobe_tools.rlib").display()
    );
    silently(folder.rustc("harness", "2024", HARNESS).args(["--crate-type=rlib", &tools]));

    check_each(chosen_cases(), |name, source| {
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
            for tool in ["listener", "tracer", "profiler", "debugger"] {
                let run = succeed(folder.program(name).env("TOOL", tool));
                assert_eq!(text(&run.stderr), "heard: true", "{name}, {level}, {tool}");
                // The tools allocate, which a program that watches its allocator sees.
                if tool == "listener" || !source.contains("#[global_allocator]") {
                    assert_eq!(text(&run.stdout), expected, "{name}, {level}, {tool}");
                }
            }

            build(&annotated.replace("#[probe]\n", "#[probe(dormant)]\n"), level);
            assert_eq!(silently(&mut folder.program(name)), expected, "{name}, {level}, dormant");
            let run = succeed(folder.program(name).env("TOOL", "listener"));
            let printed = (text(&run.stdout), text(&run.stderr));
            assert_eq!(printed, (expected, "heard: true".into()), "{name}, {level}, woken");
        }
    });
}

/// What generated code must not do is bring its own edition into the user's.
#[test]
fn they_do_so_in_every_other_edition_in_which_they_compile() {
    let folder = Folder::new();
    let compared = AtomicUsize::new(0);
    let cases = chosen_cases();
    let count = cases.len();
    check_each(cases, |name, source| {
        // With its full path the attribute needs no import, which differs between editions.
        let mut annotated = source
            .replace("\nuse probe_core::probe;\n", "\n\n")
            .replace("#[probe]\n", "#[::probe_core::probe]\n");
        if !source.contains("extern crate probe_core") {
            annotated += "extern crate probe_core;\n";
        }
        let others = ["2015", "2018", "2021", "2024"];
        for edition in others.into_iter().filter(|&edition| edition != edition_of(source)) {
            let build = |source: &str| {
                let mut rustc = folder.rustc(name, edition, source);
                rustc.arg("--cap-lints=allow");
                rustc
            };
            if !build(&without_probes(source)).output().unwrap().status.success() {
                continue;
            }
            // A program may rightly fail in an edition that it was not written for.
            let run = || {
                let output = folder.program(name).output().unwrap();
                (output.status, text(&output.stdout))
            };
            let expected = run();
            succeed(&mut build(&annotated));
            assert_eq!(run(), expected, "{name}, edition {edition}");
            compared.fetch_add(1, Relaxed);
        }
    });
    assert!(count < 10 || compared.into_inner() > 2 * count, "too few programs compiled");
}

fn chosen_cases() -> Vec<(String, String)> {
    let mut cases = transparent_cases();
    if let Ok(word) = std::env::var("CASE") {
        cases.retain(|(name, _)| name.contains(&word));
        assert!(!cases.is_empty(), "no case has `{word}` in its name");
    }
    cases
}
