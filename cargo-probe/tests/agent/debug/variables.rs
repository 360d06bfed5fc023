//! `locals`, `p`, and variables in conditions.

use super::debug;
use crate::common::{Outcome, Project, unannotated_programs};

const STATES: &str = include_str!("../../fixtures/variables.txt");

fn place(project: &Project, comment: &str) -> String {
    let (source, ending) = (project.read("src/main.rs"), format!("// {comment}"));
    format!("main.rs:{}", source.lines().position(|it| it.ends_with(&ending)).unwrap() + 1)
}

/// What each `command` of the script has printed, with `; ` between its lines.
fn answers(run: &Outcome, command: &str) -> Vec<String> {
    let own = run.stdout.split("(probe) ").filter_map(|it| it.split_once('\n'));
    let own = own.filter(|(typed, _)| typed.split(' ').next() == Some(command));
    own.map(|(_, answer)| answer.trim_end().replace('\n', "; ")).collect()
}

#[test]
fn each_variable_has_its_present_value_or_the_reason_why_not() {
    let project = Project::new(".", STATES);
    let plain = project.cargo("run").succeeds().stdout;
    let expected = [
        ("not given", r#"name = "ab"; give = false; kept = "ab"; later = <uninitialised>"#),
        ("end of moves", "name = <moved>; give = false; later = 2; kept = 2"),
        ("borrowed", "list = <mutably borrowed>; last = 2"),
        ("free", "list = [1, 3]; last = <its borrow has ended>; first = 1"),
        (
            "iterating",
            "list = <mutably borrowed>; last = <its borrow has ended>; first = <its borrow has ended>; copy = 1; item = 5",
        ),
        (
            "end of borrows",
            "list = []; last = <its borrow has ended>; first = <its borrow has ended>; copy = 1",
        ),
        ("given", r#"name = <moved>; give = true; kept = "x"; later = <uninitialised>"#),
        ("summing", "item = 1; step = 3; scaled = 3; total = 0"),
        ("spawned", r#"label = "worker""#),
        ("absent", "kinds = <alloc::vec::Vec<states::Kind>>; number = 12; map = {}"),
        ("resumed", "n = 5; is_ready = true"),
        ("rebound", "small = <not captured>"),
        ("captured", "span.end = 12; depth = 1"),
    ];
    let stops =
        expected.map(|(comment, _)| format!("tb {}; c; locals; ", place(&project, comment)));
    for profile in ["", "--release"] {
        let run = debug(&project, profile, &stops.concat()).succeeds().prints(&plain);
        assert_eq!(answers(&run, "locals"), expected.map(|it| it.1), "{profile}");
    }

    // Callers, one of them suspended and resumed, and one in the middle of dropping its variables.
    let script = format!(
        "tb leaf; c; up; locals; up; locals; p pair.0; tb {}; c; up; locals; \
         tb leaf if n == 77; c; up; p found; tb leaf if n == 99; c; up 2; locals; q",
        place(&project, "resumed")
    );
    let run = debug(&project, "", &script).succeeds();
    let changing = "<in use by the running statement>";
    let expected = [
        format!("list = {changing}"),
        format!(
            r#"count = 11; owned = "x"; list = {changing}; pair = Pair {{ 0: 7, 1: <states::Kind> }}"#
        ),
        "n = 4; cell = Cell { value: 4 }; shared = <moved>".to_owned(),
        "states::dropping has no variables here".to_owned(),
    ];
    assert_eq!(answers(&run, "locals"), expected);
    assert_eq!(
        answers(&run, "p"),
        ["pair.0 = 7", "found = <may be shadowed in the running statement>"]
    );

    // Fields, of a type without `Debug`.
    let advance = place(&project, "advance");
    let script = format!(
        "log {advance} \"at {{self.at}} of {{limit}}\" if self.at > start; \
         b word if self.last.end == 0; b {advance} if self.at >= 2 && start < limit; \
         b {} if list == []; c; p self.text; c; p self.at; p self.last; p self.last.end; args; \
         p self.ta; p self.at.x; p nobody; p 1+1; c; p list; p list.len; q",
        place(&project, "borrowed")
    );
    let run = debug(&project, "", &script).succeeds().prints("[1] at 1 of 6\n[1] at 2 of 6\n");
    let expected = [
        r#"self.text = b"abc de""#,
        "self.at = 2",
        "self.last = Span { start: 0, end: 0 }",
        "self.last.end = 0",
    ];
    assert_eq!(answers(&run, "p")[..4], expected);
    assert_eq!(answers(&run, "args"), ["self = <&mut states::Lexer<'_>>; limit = 6"]);
    run.says("`self` has no field `ta`; it has text, at, last, hook, kind")
        .says("`at` is a usize, whose fields are not known")
        .says("no variable `nobody`")
        .says("write `print NAME[.FIELD]`")
        .says("breakpoint 4 cannot test its condition: `list` cannot be read: mutably borrowed")
        .prints("list = <mutably borrowed>");

    // Another thread.
    let script = format!("tb {}; c; threads; threads 3; threads 9; q", place(&project, "sending"));
    let run = debug(&project, "", &script).succeeds().says("no thread 9 is in a probed call");
    let [all, other, _] = &answers(&run, "threads")[..] else { panic!("{}", run.stdout) };
    assert!(all.contains("; >   1 `main` in states::waiting() at src/main.rs:"), "{all}");
    assert!(all.contains(";     3 `waiter` in states::wait(gate = Barrier"), "{all}");
    assert!(other.starts_with("  #0  states::wait(gate = Barrier"), "{other}");

    project.replace("Cargo.toml", "2021", "2015");
    let source = project.read("src/main.rs");
    project
        .write("src/main.rs", "struct Old(u8);\nfn main() {\nlet old = Old(1);\ndrop(old.0);\n}");
    debug(&project, "--break main.rs:4", "locals").succeeds().prints("old = Old { 0: 1 }");
    project.replace("Cargo.toml", "2015", "2021");
    project.write("src/main.rs", source);

    // The user's own error is shown as the plain build shows it.
    project.replace("src/main.rs", "later = 1; // given", "later = name.len();");
    debug(&project, "", "q").exits(101).says("borrow of moved value: `name`").omits("__probe");
}

#[test]
fn programs_that_a_careless_rewrite_changes_do_not_notice_the_loans() {
    // These see that `values` runs a body as a closure, or have no stack to spare.
    let changed = "arguments async_drop_order caller_locations deep_recursion operand_locations \
                   question_mark self_calls tail_temporaries_2021 tail_temporaries_2024";
    let mut programs = unannotated_programs();
    programs.retain(|(name, ..)| !changed.split(' ').any(|it| it == name));
    let mut fixture = "//- Cargo.toml\nworkspace.members = ['each/*']\n".to_owned();
    for (name, edition, source) in &programs {
        let package =
            format!("package = {{ name = '{name}', version = '0.1.0', edition = '{edition}' }}");
        fixture += &format!(
            "//- each/{name}/Cargo.toml\n{package}\n//- each/{name}/src/main.rs\n{source}\n"
        );
    }
    let project = Project::new(".", &fixture);
    project.cargo("build").succeeds();
    for (name, ..) in &programs {
        let plain = project.cargo(&format!("run -p {name}")).succeeds().stdout;
        let run = debug(&project, &format!("-p {name}"), "locals").succeeds().prints(&plain);
        run.omits("Rebuilding").omits("were not captured").omits("without variables");
    }
}
