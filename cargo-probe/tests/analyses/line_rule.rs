//! A line ran if anything that starts on it ran, and every command says so.

use crate::bank::{json, list};
use crate::common::Project;
use serde_json::Value;
use std::collections::BTreeMap;
use std::fs;

/// On lines 4, 10 and 13 the leftmost thing never runs, and a `?`, an operand or a function does.
const FIXTURE: &str = r#"
//- Cargo.toml
[package]
name = "app"
version = "0.1.0"
edition = "2021"
//- .gitignore
target
Cargo.lock
//- src/lib.rs
pub fn parse(text: &str) -> Result<u32, String> {
    let n = text
        .parse::<u32>()
        .map_err(|error| error.to_string())?;
    Ok(n)
}

pub fn any_long(is_wanted: bool, words: &[&str]) -> bool {
    is_wanted
        && words.iter().any(|word| word.len() > 9)
}

pub fn unused() {} pub fn used() {}

pub fn never() {}

#[cfg(test)]
mod tests {
    #[test]
    fn parses() {
        assert_eq!(super::parse("1"), Ok(1));
    }

    #[test]
    fn searches() {
        assert!(!super::any_long(true, &[]));
    }

    #[test]
    fn uses() {
        super::used();
    }
}
"#;

/// Each line that has a count, with the test that runs it once.
const RUN_BY: [(u32, Option<&str>); 9] = [
    (1, Some("parses")),
    (2, Some("parses")),
    (4, Some("parses")),
    (5, Some("parses")),
    (8, Some("searches")),
    (9, Some("searches")),
    (10, Some("searches")),
    (13, Some("uses")),
    (15, None),
];

#[test]
fn every_command_agrees_on_a_line_whose_leftmost_thing_never_ran() {
    let app = Project::new("", FIXTURE);
    app.git("init --initial-branch=main");
    app.replace("src/lib.rs", "error.to_string()", "format!(\"{error}\")");
    app.commit();
    app.replace("src/lib.rs", "format!(\"{error}\")", "error.to_string()");
    app.probe("test --lib --html").succeeds().prints("8/9 (88.9%)");

    formats_agree(&app);
    for (line, test) in RUN_BY {
        let expected = test.map(|test| format!("app tests::{test}\n")).unwrap_or_default();
        assert_eq!(app.probe(&format!("who src/lib.rs:{line}")).succeeds().stdout, expected);
    }
    app.probe("report --show-missing-lines --fail-under-lines 88")
        .succeeds()
        .prints("src/lib.rs: 15\n");
    app.probe("report --diff HEAD --fail-under-lines 100").succeeds().prints("1/1 (100.0%)");
    app.probe("report --diff HEAD --fail-under-branches 100").exits(1);
    assert_eq!(app.probe("affected HEAD").succeeds().stdout, "app tests::parses\n");
}

fn formats_agree(app: &Project) {
    let expected = BTreeMap::from(RUN_BY.map(|(line, test)| (line, u64::from(test.is_some()))));
    let print = |flag| app.probe(&format!("report {flag}")).succeeds().stdout;
    let (lcov, document, text, xml) =
        (app.coverage(), json(app, ""), print("--text"), print("--cobertura"));
    let codecov: Value = serde_json::from_str(&print("--codecov")).unwrap();
    let class = xml.split_once("</methods>").unwrap().1;
    let pages = fs::read_dir(app.root.join("target/probe/html")).unwrap();
    let mut pages = pages.map(|page| page.unwrap().path());
    let page = app.read(pages.find(|page| page.to_str().unwrap().contains("src-lib-rs")).unwrap());

    let in_json = list(&document["files"][0]["lines"]);
    assert_eq!(in_json.len(), expected.len());
    for ((line, count), entry) in expected.into_iter().zip(in_json) {
        let (mark, state) = match line {
            4 | 9 | 10 | 13 => ('~', "partial"),
            15 => ('!', "missed"),
            _ => (' ', "hit"),
        };
        assert_eq!(lcov.count("src/lib.rs", line), count, "line {line}");
        assert!(entry["line"] == line && entry["count"] == count, "{entry}");
        assert_eq!(entry["partial"], mark == '~', "{entry}");
        assert_eq!(list(&entry["tests"]).len() as u64, count, "{entry}");
        assert!(class.contains(&format!(r#"<line number="{line}" hits="{count}""#)), "{xml}");
        assert_eq!(codecov["coverage"]["src/lib.rs"][line.to_string()] == 0, count == 0);
        assert!(text.contains(&format!("{line:2} | {count} {mark} |")), "{text}");
        assert!(page.contains(&format!(r#"id="L{line}" class="row {state}"#)), "line {line}");
    }
}
