use crate::common::{ABORTED, Outcome, Project, native};
use crate::{CALC, entries};

#[test]
fn a_trace_has_the_calls_of_any_target_however_the_program_ends() {
    let project = Project::new(".", CALC);
    let run = project.probe("trace --exclude-function <.* 2").succeeds().says("sum 1");
    assert_eq!(
        entries(&run),
        [
            "-> calc::main",
            "  -> calc::parse",
            "  <- calc::parse",
            "  -> calc::fib",
            "    -> calc::fib",
            "    <- calc::fib",
            "    -> calc::fib",
            "    <- calc::fib",
            "  <- calc::fib",
            "  -> calc::Sum::add",
            "  <- calc::Sum::add",
            "<- calc::main",
        ]
    );

    let main = |word: &str| project.probe(&format!("trace --function calc::main -- {word}"));
    let exit = main("exit").exits(7);
    assert_eq!(entries(&exit), ["-> calc::main"]);
    assert!(exit.compiled().is_empty(), "another filter needs no other build");
    assert_eq!(entries(&main("panic").exits(101)), ["-> calc::main", "<- calc::main unwound"]);
    assert_eq!(main("abort").exits(ABORTED).says("there are no results from calc").stdout, "");
    #[cfg(unix)]
    {
        use std::os::unix::process::CommandExt;
        // As a terminal would, the program signals its whole group, which must not hold this test.
        let in_group = |words| Outcome::of(project.command(words).process_group(0));
        in_group("trace interrupt").exits(130).says("there are no results from calc");
        in_group("trace survive").succeeds().prints("<- calc::main");
    }

    let saved = project.probe("trace --report calls --function .*fib --output-path out/calls 4");
    assert_eq!(saved.succeeds().stdout, "sum 3\n");
    assert_eq!(project.read("out/calls"), "9  calc::fib\n8    from calc::fib\n1    (none)\n");
    assert_eq!(entries(&project.probe("trace --report deepest 4")).len(), 5);
    project.probe("trace --report events 4").prints("13  Enter");
    project.probe("trace --memory-limit 1K 9").prints("were dropped").says("--memory-limit");
    project.probe("trace --function fib 4").succeeds().says("must match a whole name");
    project.probe("trace --function .*fib x").succeeds().says("none of the selected code ran");

    let listed = project.probe("trace --list-probes --function .*::add").succeeds().omits("sum 0");
    let (id, rest) = listed.stdout.trim().split_once("  ").unwrap();
    assert_eq!(rest, "src/lib.rs:19: Function in calc::Sum::add");
    let by_id = project.probe(&format!("trace --ids {id}..{}", id.parse::<u32>().unwrap() + 1));
    assert_eq!(entries(&by_id), ["-> calc::Sum::add", "<- calc::Sum::add"]);

    assert_eq!(
        entries(&project.probe("trace small --lib").succeeds().says("1 filtered out")),
        ["-> calc::small", "  -> calc::fib", "  <- calc::fib", "<- calc::small"]
    );
    let family = project.probe("trace --test children").succeeds();
    let titles =
        family.stdout.lines().filter_map(|line| line.strip_prefix("== ")?.split(' ').next());
    assert_eq!(titles.collect::<Vec<_>>(), ["children", "calc", "calc"]);
    let sum = project.probe("trace --test children --report calls --function .*(fib|starts_two)");
    assert_eq!(
        sum.succeeds().stdout,
        "8  calc::fib\n6    from calc::fib\n2    (none)\n1  children::starts_two\n"
    );

    let branches = entries(&project.probe("trace --tag branch --function .*fib 2"));
    assert_eq!(branches.len(), 3, "{branches:?}");
    assert!(branches.iter().all(|entry| entry.contains(&native("src/lib.rs:8:"))), "{branches:?}");
}

#[test]
fn values_go_to_the_selected_functions_that_can_take_them() {
    let project = Project::new(".", CALC);
    // Only the compiler knows that `Display` is `core::fmt::Display`.
    let words = "trace --values --value-limit 7 --function .*core::fmt.* --function .*parse x";
    assert_eq!(
        entries(&project.probe(words).succeeds().says("values in 2 of")),
        [
            r#"-> calc::parse(text = "x")"#,
            r#"<- calc::parse failed = Err("ba…"#,
            "-> <calc::Sum as core::fmt::Display>::fmt(self = Sum(0), f = <&mut c…)",
            "<- <calc::Sum as core::fmt::Display>::fmt = Ok(())",
        ]
    );
    let repeated = project.probe("trace --report repeated 4").succeeds();
    assert_eq!(repeated.stdout, "7  calc::fib\n3    n = 1\n2    n = 0\n2    n = 2\n");

    let notice = "awkward::awkward (examples/awkward.rs:13) is traced without values";
    let awkward = || project.probe("trace --values --example awkward").succeeds().says(notice);
    let run = awkward().omits("error");
    assert_eq!(run.stderr.matches("without values").count(), 1, "{}", run.stderr);
    assert_eq!(
        entries(&run)[1..7],
        [
            "  -> awkward::plain(n = 1)",
            "  <- awkward::plain = 2",
            "  -> awkward::awkward",
            "    -> awkward::awkward::inner(length = 3)",
            "    <- awkward::awkward::inner = 3",
            "  <- awkward::awkward",
        ]
    );
    awkward().omits("Rebuilding").prints("plain(n = 1)");

    project.replace("examples/awkward.rs", "n + 1", "n + true");
    let broken = project.probe("trace --values --example awkward").exits(101);
    broken.says("E0277").says("fails without probes too").omits("without values");
}

#[test]
fn a_workspace_with_its_own_probes_keeps_them_and_its_secrets() {
    let project = Project::new(
        ".",
        r#"
//- Cargo.toml
[package]
name = "own"
version = "0.1.0"
edition = "2021"
[dependencies]
probe-core = { path = "$REPOSITORY/probe-core" }
probe-tools = { path = "$REPOSITORY/probe-tools" }
//- src/main.rs
#![deny(warnings)]
use probe_core::{event, probe};

#[probe(values(skip(password)))]
fn log_in(user: &str, password: &str) -> bool {
    event!("auth", "tried");
    if user == password { false } else { true }
}

struct Door;

#[probe]
impl Door {
    fn open(times: u8) {
        let _ = times;
    }
}

#[probe(skip)]
fn main() {
    let coverage = probe_tools::CoverageTracker::for_test();
    log_in("me", "hunter2");
    Door::open(2);
    assert_eq!(coverage.report().branches().to_string(), "1/2 (50.0%)");
}
"#,
    );
    assert_eq!(
        entries(&project.probe("trace --values").succeeds()),
        [
            r#"-> own::log_in(user = "me", password = <skipped>)"#,
            "  ** auth:tried",
            "<- own::log_in = true",
            "-> own::Door::open(times = 2)",
            "<- own::Door::open",
        ]
    );
    assert_eq!(entries(&project.probe("trace --label auth")), ["** auth:tried"]);
}

#[test]
fn a_member_named_like_a_dependency_of_the_agent_can_be_chosen() {
    let project = Project::new(
        ".",
        "
//- Cargo.toml
workspace = { members = ['search'], resolver = '2' }
//- search/Cargo.toml
package = { name = 'memchr', version = '0.1.0', edition = '2015' }
//- search/src/lib.rs
#![no_std]
pub fn find() {}
//- search/examples/demo.rs
extern crate memchr;
fn main() { memchr::find() }
",
    );
    let run = project.probe("trace -p memchr --example demo --file search/src/*").succeeds();
    assert_eq!(entries(&run), ["-> memchr::find", "<- memchr::find"]);
    project.probe("trace").exits(1).says("choose with --bin NAME or --example");
}

#[test]
fn a_crate_outside_the_workspace_can_use_a_member_beside_its_own_serde() {
    let project = Project::new(
        "app",
        "
//- app/Cargo.toml
package = { name = 'app', version = '0.1.0', edition = '2021' }
workspace.members = ['base']
dependencies = { bridge.path = '../bridge', base.path = 'base' }
//- app/src/main.rs
fn main() { bridge::cross() }
//- app/base/Cargo.toml
package = { name = 'base', version = '0.1.0', edition = '2021' }
//- app/base/src/lib.rs
pub fn take(_: u8) {}
//- bridge/Cargo.toml
package = { name = 'bridge', version = '0.1.0', edition = '2021' }
dependencies = { base.path = '../app/base', serde.path = '../serde' }
//- bridge/src/lib.rs
pub fn cross() { base::take(serde::OWN) }
//- serde/Cargo.toml
package = { name = 'serde', version = '0.1.0', edition = '2021' }
//- serde/src/lib.rs
pub const OWN: u8 = 1;
",
    );
    assert_eq!(
        entries(&project.probe("trace").succeeds()),
        ["-> app::main", "  -> base::take", "  <- base::take", "<- app::main"]
    );
}

#[test]
fn a_vendor_folder_need_not_have_the_agents_dependencies() {
    let project = Project::new(".", CALC);
    project.write("vendor/.keep", "");
    project.write(
        ".cargo/config.toml",
        "[source.crates-io]\nreplace-with = 'here'\n[source.here]\ndirectory = 'vendor'\n",
    );
    project.probe("trace --offline").succeeds().prints("-> calc::parse");
    assert!(!project.read("Cargo.lock").contains("regex"));

    // Without them in Cargo's cache either, the error names them.
    let mut elsewhere = project.command("profile --offline");
    let run = Outcome::of(elsewhere.env("CARGO_HOME", project.top.join("empty")));
    run.exits(1).says("it needs ").says("postcard, regex").says("without --offline");
}
