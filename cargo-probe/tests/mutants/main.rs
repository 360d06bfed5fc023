//! `cargo probe mutants`, on workspaces whose right verdicts are known.

mod baseline;
mod choosing;
#[path = "../common/mod.rs"]
mod common;
mod hazards;
mod kinds;
#[cfg(target_os = "linux")]
mod limits;
mod reach;
mod transparent;

use common::{Outcome, Project};
use serde_json::Value;

/// A package named `app`, with these other files.
fn package(files: &str) -> Project {
    let manifest = "//- .gitignore\ntarget\n//- Cargo.toml\n[package]\nname = 'app'\nedition = '2024'\n[workspace]";
    Project::new(".", &format!("{manifest}\n{files}"))
}

/// One entry of `--json`.
struct Mutant {
    path: String,
    json: Value,
}

impl Mutant {
    fn all(outcome: &Outcome) -> Vec<Self> {
        let report: Value = serde_json::from_str(&outcome.stdout).expect(&outcome.stderr);
        let files = report["files"].as_object().unwrap().iter();
        let in_file = |(path, file): (&String, &Value)| {
            let mutants = file["mutants"].as_array().unwrap().iter().cloned();
            Vec::from_iter(mutants.map(|json| Self { path: path.clone(), json }))
        };
        files.flat_map(in_file).collect()
    }

    fn get(&self, key: &str) -> &str {
        self.json[key].as_str().unwrap()
    }

    /// Without the function's name.
    fn description(&self) -> &str {
        self.get("description").rsplit_once(" in ").unwrap().0
    }

    fn line(&self) -> usize {
        self.json["location"]["start"]["line"].as_u64().unwrap() as usize
    }

    /// `source` with the replacement written over the location.
    fn written_into(&self, source: &str) -> String {
        let [start, end] = ["start", "end"].map(|end| {
            let number = |key: &str| self.json["location"][end][key].as_u64().unwrap() as usize - 1;
            let above: usize =
                source.split_inclusive('\n').take(number("line")).map(str::len).sum();
            above
                + source[above..].chars().take(number("column")).map(char::len_utf8).sum::<usize>()
        });
        [&source[..start], self.get("replacement"), &source[end..]].concat()
    }
}

/// Each mutant of `outcome` as `LINE DESCRIPTION: STATUS`.
fn verdicts(outcome: &Outcome) -> Vec<String> {
    let line = |it: &Mutant| format!("{} {}: {}", it.line(), it.description(), it.get("status"));
    Mutant::all(outcome).iter().map(line).collect()
}
