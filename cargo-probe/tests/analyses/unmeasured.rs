//! Code in macros: what adds up at a rule, and what is named because it has no probes.

use crate::bank::{json, line_of, list};
use crate::common::{Lcov, Project};
use serde_json::{Value, json};
use std::fs;
use std::sync::LazyLock;

const FIXTURE: &str = include_str!("../fixtures/unmeasured.txt");
const APP: &str = "app/src/lib.rs";
const FORMS: &str = "forms/src/lib.rs";

static COUNTS: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let project = Project::new(".", FIXTURE);
    project.probe("test --workspace --tests --no-report").succeeds().omits("lost");
    project.probe("save saved.probe").succeeds();
    fs::read(project.root.join("saved.probe")).unwrap()
});

fn measured() -> Project {
    let project = Project::new(".", FIXTURE);
    project.write(".gitignore", "target\nCargo.lock\n");
    project.write("target/probe/data/runs/run.probe", &*COUNTS);
    project
}

/// A checkout whose `HEAD` has `old` where the measured source has `new`.
fn edited(path: &str, old: &str, new: &str) -> Project {
    let project = measured();
    let text = project.read(path);
    project.git("init --initial-branch=main");
    project.replace(path, new, old);
    project.commit();
    project.write(path, text);
    project
}

fn file<'a>(report: &'a Value, path: &str) -> &'a Value {
    list(&report["files"]).iter().find(|file| file["path"] == path).unwrap()
}

#[test]
fn whatever_has_no_probes_is_named_with_its_reason() {
    let project = measured();
    let report = json(&project, "");
    let named = |path| {
        let entry = |code: &Value| json!([code["name"], code["kind"], code["span"]["start"][0]]);
        Value::from_iter(list(&file(&report, path)["unmeasured"]).iter().map(entry))
    };
    let line = |text| line_of(&project, APP, text);
    let expected = json!([
        ["app::sign", "in_macro", line("pub fn sign") + 1],
        ["app::choose", "in_macro", line("{ 3 } else")],
        ["app::#[checked]", "in_attribute", line("passing::checked")],
        ["app::replaced", "not_compiled", line("fn replaced")],
        ["app::opaque!", "in_macro", line("behind_a_cfg_that_holds")],
    ]);
    assert_eq!(named(APP), expected);
    let unused = line_of(&project, FORMS, "(unused");
    assert_eq!(named(FORMS), json!([["forms::limit!", "never_expanded", unused]]));
    assert_eq!(report["unchanged"], json!([]), "a file that lends arguments loses no counts");
}

#[test]
fn what_a_cfg_left_out_is_listed_apart() {
    let project = measured();
    let report = json(&project, "");
    let names = list(&report["left_out"]).iter().map(|code| json!([code["path"], code["name"]]));
    let expected = json!([
        ["app/src/elsewhere.rs", "app::elsewhere"],
        [APP, "app::Missing::absent"],
        [APP, "app::wrapped"]
    ]);
    assert_eq!(Value::from_iter(names), expected);
    let heading = "left out of this build by `cfg`, and in no total:\n  app::elsewhere at";
    project.probe("report --html").succeeds().prints(heading);
    let index = project.read("target/probe/html/index.html");
    let (unmeasured, left_out) = index.split_once(r#"id="left-out""#).unwrap();
    assert!(unmeasured.contains("app::sign") && !unmeasured.contains("app::wrapped"));
    assert!(left_out.contains("app::wrapped") && left_out.contains("app::elsewhere"));
}

#[test]
fn the_list_knows_what_the_last_run_made_of_macros() {
    let project = measured();
    let rule = line_of(&project, FORMS, "(unused");
    project
        .probe("list --workspace")
        .succeeds()
        .prints(&format!("{FORMS}:{rule}:5: not measured: forms::limit! (macro code that"))
        .prints(&format!("{FORMS}:4:9: Function in forms::limit!::$name"))
        .prints("not in the last run: app::wrapped")
        .omits("known after a run");
    project.replace(FORMS, "value * 2", "value + value");
    let stale = project.probe("list --workspace").succeeds().omits("not in the last run");
    stale.prints(&format!("{FORMS}:{rule}:5: known after a run")).prints("not measured: app::sign");
}

#[test]
fn the_functions_of_one_rule_are_one_function_across_crates() {
    let project = measured();
    let report = json(&project, "");
    let forms = file(&report, FORMS);
    let [function] = list(&forms["functions"]) else { panic!("{}", forms["functions"]) };
    assert_eq!(
        [&function["name"], &function["count"]],
        [&json!("forms::limit!::$name"), &json!(3)]
    );
    // Neither expansion alone shows both conditions.
    assert_eq!(function["totals"]["mcdc"], json!({"covered": 2, "total": 2, "percent": 100.0}));
    project.probe("report --lcov").succeeds().prints("FNDA:3,forms::limit!::$name\n");
    let who = project.probe(&format!("who {FORMS}:5")).succeeds();
    assert_eq!(who.stdout, "app::api five\napp::api ten\n");
    let one = project.probe("report --lcov --function app::to_five").succeeds();
    one.prints("FNDA:2,app::to_five\n");
}

#[test]
fn operands_from_the_call_add_up_in_the_decision_of_the_rule() {
    let project = measured();
    let (report, line) = (json(&project, ""), line_of(&project, FORMS, "$first && $second"));
    let is_here = |decision: &&Value| decision["span"]["start"][0] == line;
    let decisions = Vec::from_iter(list(&file(&report, FORMS)["decisions"]).iter().filter(is_here));
    let [decision] = decisions[..] else { panic!("{decisions:?}") };
    let shown = list(&decision["conditions"]).iter().map(|condition| condition["shown"].clone());
    assert_eq!(Value::from_iter(shown), json!([true, true]));
}

#[test]
fn a_rule_counts_with_arguments_from_a_file_that_is_not_measured() {
    let project = measured();
    assert_eq!(project.coverage().count(FORMS, line_of(&project, FORMS, "value * 2")), 1);
    project
        .probe("report --fail-under-lines 1")
        .succeeds()
        .prints("linked them:\n  idle/src/lib.rs");
}

#[test]
fn a_const_fn_that_only_the_compiler_ran_is_a_miss_that_says_so() {
    let project = measured();
    let words = "never called at run time, but the compiler may have evaluated";
    assert_eq!(project.coverage().count(APP, line_of(&project, APP, "const fn")), 0);
    project.probe("report").succeeds().prints(&format!("{words} them:\n  app::squared at"));
    for format in ["--text", "--json"] {
        project.probe(&format!("report {format}")).succeeds().prints(&format!("was {words} it"));
    }
    let changed = edited(APP, "side + side", "side * side").probe("affected HEAD").succeeds();
    changed.prints("app::api others");
}

#[test]
fn a_change_in_a_macro_call_selects_only_the_tests_of_its_function() {
    let affected = edited(APP, "{ 0 } else { 2 }", "{ 1 } else { 2 }").probe("affected HEAD");
    assert!(affected.succeeds().omits("app::api five").stdout.contains("app::api others\n"));
}

#[test]
fn a_changed_line_is_never_credited_to_the_macro_call_around_it() {
    let lines = |project: Project| {
        Lcov::parse(&project.probe("report --lcov --diff HEAD").succeeds().stdout).0
    };
    assert_eq!(lines(edited(APP, "value + 1", "value + 100")), [].into());
    assert_eq!(lines(edited(APP, "  -2", "  -1")), [].into());
    let untested = edited(APP, "value + 2", "value + 200");
    untested.probe("report --diff HEAD --fail-under-lines 1").exits(1).says("(0/1)");
}

#[test]
fn the_gate_fails_on_unmeasured_code_or_on_changes_to_it() {
    let whole = measured().probe("report --fail-on-unmeasured").exits(1);
    assert_eq!(
        whole.stderr.split_once("--fail-on-unmeasured is not met\n").unwrap().1.lines().count(),
        6
    );

    let gate = "report --diff HEAD --fail-on-unmeasured";
    edited(APP, "  -2", "  -1").probe(gate).exits(1).says(&format!("not met\n  {APP}:"));
    edited(APP, "Zero was", "Zero is").probe(gate).succeeds();
    edited(APP, "{ 0 } else { 2 }", "{ 1 } else { 2 }").probe(gate).succeeds();
    edited(FORMS, "{ 2 } else { 0 }", "{ 1 } else { 0 }").probe(gate).exits(1);

    let left_out = edited(APP, "3", "300");
    left_out.probe(gate).succeeds().prints("app::Missing::absent").omits("app::wrapped");
    left_out.probe("report --diff HEAD --fail-on-left-out").exits(1).says("left out by `cfg`");
}
