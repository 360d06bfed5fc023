//! GitHub's workflow commands, read back by the rules of its runner.

use crate::{emit, reports};
use cargo_probe::report::{Report, Unchanged};
use std::collections::BTreeMap;

#[derive(Debug)]
struct Command {
    level: String,
    properties: BTreeMap<String, String>,
    message: String,
}

fn commands(output: &str) -> Vec<Command> {
    let data = |text: &str| text.replace("%0D", "\r").replace("%0A", "\n").replace("%25", "%");
    let property = |text: &str| {
        let (name, value) = text.split_once('=').unwrap();
        (name.to_owned(), data(&value.replace("%3A", ":").replace("%2C", ",")))
    };
    let command = |line: &str| {
        let (head, message) = line.trim_start().strip_prefix("::")?.split_once("::")?;
        let (level, properties) = head.split_once(' ').unwrap();
        let properties = properties.trim().split(',').map(property).collect();
        Some(Command { level: level.to_owned(), properties, message: data(message) })
    };
    output.split(['\r', '\n']).filter_map(command).collect()
}

fn annotations(report: &Report) -> Vec<Command> {
    commands(&emit(report, &["--annotations"]).stdout)
}

#[test]
fn gates_are_errors_misses_are_warnings_and_the_rest_are_notices() {
    let emitted = emit(&reports::shop(), &["--annotations", "--fail-under-lines=90"]);
    let all = commands(&emitted.stdout);
    let brief = |it: &Command| {
        let lines = ["line", "endLine"].map(|name| it.properties.get(name).map_or("", |it| it));
        format!("{} {} {}", it.level, lines.join("-"), it.properties["title"])
    };
    let expected = [
        "error - Coverage gate failed",
        "warning 12-12 Never ran",
        "warning 17-19 Never ran",
        "warning 6-6 Partly covered",
        "warning 7-7 Partly covered",
        "notice - Coverage",
        "notice 23-23 Not measured",
    ];
    assert_eq!(all.iter().map(brief).collect::<Vec<_>>(), expected);
    assert!(all[0].message.starts_with("line coverage is 66.7% (6/9)"));
    assert_eq!(all[1].message, "Line 12 never ran.\n`_`: this arm was never chosen");
    assert_eq!(all[4].message, "`weight == 0`: this operand was never true");
    assert!(all[5].message.starts_with("All code: Lines 6/9 (66.7%), Functions 1/2 (50.0%)"));
}

#[test]
fn a_document_on_stdout_sends_the_commands_to_stderr() {
    let emitted = emit(&reports::shop(), &["--markdown", "--annotations"]);
    assert_eq!(emitted.stdout, emit(&reports::shop(), &["--markdown"]).stdout);
    assert_eq!(commands(&emitted.stderr).len(), 6);
}

#[test]
fn users_text_starts_no_command_and_sets_no_property() {
    let path = "a,line=9::%0A%25\r\n::error title=x::b.rs";
    let mut sites = reports::Sites::in_file(path);
    sites.branch((1, 1, 99), 1, 0);
    let mut report = sites.report();
    report.sources.insert(path.into(), "if a % 25 == \"%0A::error::\r\u{1b}[2J\"".into());
    report.unchanged.push(Unchanged { path: "b.rs".into(), reason: "x\n::error a=b::y".into() });

    let all = annotations(&report);
    assert_eq!(
        all.iter().map(|it| &it.level[..]).collect::<Vec<_>>(),
        ["warning", "notice", "notice"]
    );
    assert_eq!((&all[0].properties["file"][..], &all[0].properties["line"][..]), (path, "1"));
    let quoted = "`if a % 25 == \"%0A::error::\u{fffd}\u{fffd}[2J\"`: this `if` was never false";
    assert_eq!(all[0].message, quoted);
}

#[test]
fn the_tenth_of_a_level_lists_those_that_github_would_drop() {
    let warnings = |misses: u64| {
        let mut all = annotations(&reports::with_lines((0..2 * misses).map(|line| line % 2)));
        all.retain(|command| command.level == "warning");
        assert_eq!(all.len(), 10);
        all.pop().unwrap().message
    };
    assert_eq!(warnings(10), "Line 19 never ran.");
    let rest = "src/lib.rs:19 (never ran)\nsrc/lib.rs:21 (never ran)";
    assert_eq!(warnings(11), format!("GitHub has no room for 2 more annotations:\n{rest}"));
    let long = warnings(1_000);
    assert!(long.contains("991 more") && long.ends_with('…') && long.len() <= 4096, "{long}");
}
