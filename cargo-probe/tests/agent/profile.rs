use crate::CALC;
use crate::common::{Outcome, Project, native};
use std::collections::BTreeMap;

/// The calls of each function in a table.
fn calls(run: &Outcome) -> BTreeMap<&str, u64> {
    let rows = run.stdout.lines().skip_while(|line| !line.contains("  Function")).skip(1);
    let rows = rows.take_while(|line| !line.starts_with("and "));
    let row = |line| {
        let (calls, rest) = str::trim(line).split_once(' ').unwrap();
        (rest.rsplit("  ").next().unwrap().split(" (").next().unwrap(), calls.parse().unwrap())
    };
    rows.map(row).collect()
}

#[test]
fn a_profile_counts_the_calls_of_every_process_in_every_format() {
    let project = Project::new(".", CALC);
    let profile = |words: &str| project.probe(&format!("profile --debug {words}"));
    project.probe("run --no-report 3").succeeds();
    let coverage = project.coverage();

    let table = profile("--function calc::[a-z]* 10").succeeds().says("sum 55");
    assert_eq!(calls(&table), [("calc::fib", 177), ("calc::main", 1), ("calc::parse", 1)].into());
    // The caveats, which name the functions that probes dominate, come once in any format.
    table.prints("A zone costs");
    for format in ["--folded", "--chrome", "--flamegraph"] {
        let run = profile(&format!("{format} 2")).succeeds().says("A zone costs");
        assert!(!run.stdout.contains("A zone costs"), "{}", run.stdout);
        run.omits("probes dominate");
    }
    profile("exit").exits(7).prints("calc::main (1 ");
    profile("--tree 2").succeeds().prints("      calc::fib").says("A zone costs");

    // Two children add up to one table and one tree.
    let family = "--test children --function .*(main|fib|starts_two)";
    let table = profile(family).succeeds().omits("== ");
    assert_eq!(
        calls(&table),
        [("calc::fib", 8), ("calc::main", 2), ("children::starts_two", 1)].into()
    );
    assert_eq!(table.stdout.matches("A zone costs").count(), 1, "{}", table.stdout);
    let tree = profile(&format!("--tree {family}")).succeeds();
    assert_eq!(tree.stdout.matches("calc::main").count(), 1, "{}", tree.stdout);
    assert_eq!(calls(&tree)["calc::main"], 2);

    let folded = profile("--folded --test children --function .*(main|fib)").succeeds();
    let stacks = folded.stdout.lines().map(|line| line.rsplit_once(' ').unwrap().0);
    assert_eq!(
        stacks.map(|stack| stack.replace("calc::", "")).collect::<Vec<_>>(),
        ["main", "main;fib", "main;fib;fib", "main;fib;fib;fib"]
    );

    let chrome = profile("--chrome --test children").succeeds();
    let chrome: serde_json::Value = serde_json::from_str(&chrome.stdout).unwrap();
    let events = chrome["traceEvents"].as_array().unwrap();
    let named = |name| events.iter().filter(move |event| event["name"] == name);
    let fibs =
        |main: &serde_json::Value| named("calc::fib").filter(|it| it["pid"] == main["pid"]).count();
    assert_eq!(named("calc::main").map(fibs).collect::<Vec<_>>(), [3, 5]);
    let programs: Vec<_> = named("process_name").map(|it| &it["args"]["name"]).collect();
    assert_eq!(programs, ["children", "calc", "calc"]);
    assert_eq!(named("calc::fib").next().unwrap()["loc"], native("src/lib.rs:7"));
    let starts: Vec<f64> = named("calc::main").map(|it| it["ts"].as_f64().unwrap()).collect();
    assert!(starts[0] < starts[1], "the second child waited for the first: {starts:?}");
    profile("--chrome --zone-limit 3 2").succeeds().says("missing from the timeline only: 4");

    // Beside a `main` that was held up, `fib` would be too narrow to draw.
    profile("--flamegraph --function .*fib --output-path flame.svg 15")
        .succeeds()
        .prints("sum 610");
    let svg = project.read("flame.svg");
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let svg = roxmltree::Document::parse_with_options(&svg, options).unwrap();
    let mut titles = svg.descendants().filter(|node| node.has_tag_name("title"));
    assert!(titles.any(|title| title.text().unwrap().starts_with("calc::fib (")));

    assert_eq!(project.coverage(), coverage);
    assert!(project.probe("run --no-report 3").succeeds().compiled().is_empty());

    // A broken release profile shows that it is chosen, without the wait for an optimised build.
    let broken = "--config profile.release.opt-level=9";
    project.probe(&format!("profile {broken}")).exits(101).says("optimization level");
    project.probe(&format!("profile {broken} --profile dev")).succeeds().prints("calc::main");
}

#[test]
fn short_functions_are_only_counted_and_saved_counts_make_a_gate() {
    let project = Project::new(".", CALC);
    let profile = |words: &str| project.probe(&format!("profile --debug {words}"));
    let table = profile("--save old.json 25").succeeds().prints("calc::fib (too short to time");
    assert!(table.stdout.starts_with("A zone costs"), "{}", table.stdout);
    assert_eq!(calls(&table)["calc::fib"], 242_785);
    let full = profile("--time-all --top 1 25").succeeds().omits("too short to time");
    assert_eq!(calls(&full.prints(" more\n")), [("calc::fib", 242_785)].into());

    profile("--baseline old.json --fail-over-calls 0 25").succeeds().prints("same");
    let grown = "the calls of calc::fib grew from 242785 to 392835, by more than 61%";
    profile("--baseline old.json --fail-over-calls 61 --save new.json 26").exits(1).says(grown);
    let compare = |words: &str| profile(&format!("--baseline old.json --data {words}"));
    compare("new.json --fail-over-calls 61").exits(1).says(grown).prints("+61.8%");
    assert!(compare("new.json --fail-over-calls 62").succeeds().compiled().is_empty());

    profile("--save failed.json exit").exits(7);
    compare("failed.json --fail-over-calls 1000").exits(1).says("the program failed");
    profile("--baseline old.json --fail-over-calls 0 --function .*main 25")
        .exits(1)
        .says("different filters");
    compare("Cargo.toml").exits(1).says("Cargo.toml is not a whole file from `profile --save`");
    compare("new.json --fail-over-call 1").exits(1).says("no unknown flag");
    profile("--baseline old.json 26 --fail-over-calls 1").exits(2).says("would go to the program");
    profile("--baseline old.json --save ./old.json").exits(1).says("would replace the baseline");
    profile("--fail-over-calls 0").exits(2).says("--baseline");
}
