//! The report schema of mutation-testing-elements, which Stryker's viewer and dashboard read.

use super::diff::last_line;
use super::tally::by_file;
use super::words;
use crate::render::summary::Grade;
use crate::report::mutants::{Mutant, Mutation, Verdict};
use crate::report::{Report, Runner, Unchanged};
use anyhow::{Context, Result};
use probe_core::__private::model::MutantKind;
use serde::{Serialize, Serializer};
use std::collections::BTreeMap;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Document<'a> {
    schema_version: &'static str,
    framework: Framework,
    project_root: String,
    thresholds: Thresholds,
    config: Config<'a>,
    files: BTreeMap<&'static str, File<'a>>,
    test_files: BTreeMap<String, TestFile>,
}

#[derive(Serialize)]
struct Framework {
    name: &'static str,
    version: &'static str,
}

#[derive(Serialize)]
struct Thresholds {
    high: usize,
    low: usize,
}

/// The schema leaves this object to the tool.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Config<'a> {
    doc_tests: bool,
    shard: Option<String>,
    changed_since: Option<&'a str>,
    unchanged: &'a [Unchanged],
}

#[derive(Serialize)]
struct File<'a> {
    language: &'static str,
    source: &'a str,
    mutants: Vec<Entry<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry<'a> {
    id: &'a str,
    mutator_name: &'static str,
    description: String,
    location: Location,
    replacement: &'a str,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    status_reason: Option<&'static str>,
    covered_by: Vec<TestId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    killed_by: Option<[TestId; 1]>,
}

#[derive(Serialize)]
struct Location {
    start: Position,
    end: Position,
}

#[derive(Serialize)]
struct Position {
    line: usize,
    column: usize,
}

#[derive(Default, Serialize)]
struct TestFile {
    tests: Vec<Test>,
}

#[derive(Serialize)]
struct Test {
    id: TestId,
    name: String,
}

/// An index into [`Mutation::tests`]. The schema wants a string.
struct TestId(u32);

impl Serialize for TestId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

pub fn render(report: &Report, mutation: &Mutation) -> Result<String> {
    let file = |(path, mutants)| Ok((path, file(report, path, mutants)?));
    let document = Document {
        schema_version: "2",
        framework: Framework { name: "cargo-probe", version: env!("CARGO_PKG_VERSION") },
        project_root: report.root.display().to_string(),
        thresholds: Thresholds { high: Grade::HIGH_FROM, low: Grade::MEDIUM_FROM },
        config: Config {
            doc_tests: mutation.has_doc_tests,
            shard: mutation.shard.map(|(k, n)| format!("{k}/{n}")),
            changed_since: report.changed_since.as_deref(),
            unchanged: &report.unchanged,
        },
        files: by_file(mutation).map(file).collect::<Result<_>>()?,
        test_files: test_files(mutation),
    };
    Ok(serde_json::to_string(&document)? + "\n")
}

fn file<'a>(report: &'a Report, path: &str, mutants: &'a [Mutant]) -> Result<File<'a>> {
    let source = report.sources.get(path);
    let source = source.with_context(|| format!("the source of {path} is not available"))?;
    let entry = |mutant: &'a Mutant| {
        entry(source, mutant).with_context(|| format!("mutant {} is not in {path}", mutant.id))
    };
    Ok(File {
        language: "rust",
        source,
        mutants: mutants.iter().map(entry).collect::<Result<_>>()?,
    })
}

fn entry<'a>(source: &str, mutant: &'a Mutant) -> Option<Entry<'a>> {
    let position = |byte: usize| {
        let (line, before) = last_line(source.get(..byte)?);
        Some(Position { line, column: 1 + before.chars().count() })
    };
    let (status, killer) = match mutant.verdict {
        Verdict::Caught(test) => ("Killed", Some(test)),
        Verdict::TimedOut(test) => ("Timeout", Some(test)),
        Verdict::Survived => ("Survived", None),
        Verdict::Unreached => ("NoCoverage", None),
        Verdict::Undecided(_) => ("Ignored", None),
        Verdict::Unbuilt => ("CompileError", None),
        Verdict::Pending => ("Pending", None),
    };
    let bytes = &mutant.exact.bytes;
    Some(Entry {
        id: &mutant.id,
        mutator_name: mutator_name(mutant.kind),
        description: format!("{} in {}", mutant.description, mutant.function),
        location: Location { start: position(bytes.start)?, end: position(bytes.end)? },
        replacement: &mutant.exact.text,
        status,
        status_reason: words::doubt(mutant.verdict),
        covered_by: mutant.tests.iter().copied().map(TestId).collect(),
        killed_by: killer.map(|test| [TestId(test)]),
    })
}

/// Scripts read these, so they must outlast the names of the variants.
fn mutator_name(kind: MutantKind) -> &'static str {
    match kind {
        MutantKind::Body => "FunctionBody",
        MutantKind::Condition => "Condition",
        MutantKind::Guard => "MatchGuard",
        MutantKind::Operand => "LogicalOperand",
        MutantKind::Logical => "LogicalOperator",
        MutantKind::Comparison => "ComparisonOperator",
        MutantKind::Arithmetic => "ArithmeticOperator",
        MutantKind::Assignment => "AssignmentOperator",
        MutantKind::Unary => "UnaryOperator",
        MutantKind::Statement => "Statement",
        MutantKind::Arm => "MatchArm",
        MutantKind::Field => "StructField",
    }
}

/// By binary, because a test's file is not known.
fn test_files(mutation: &Mutation) -> BTreeMap<String, TestFile> {
    let mut files = BTreeMap::<String, TestFile>::new();
    for (index, runner) in (0..).zip(&mutation.tests) {
        let (binary, name) = match runner {
            Runner::Test { binary, name } => (binary.clone(), name.clone()),
            Runner::Unattributed { binary: Some(binary) } => (binary.clone(), runner.to_string()),
            _ => (runner.to_string(), runner.to_string()),
        };
        files.entry(binary).or_default().tests.push(Test { id: TestId(index), name });
    }
    files
}
