//! Our own JSON. These types are the schema that docs/formats.md describes; they are apart from
//! the data model so that a change there cannot change the schema by accident.

use crate::report::{Report, Runner, Unchanged};
use anyhow::Result;
use probe_core::{Outcome, SourceSection, UnmeasuredReason};
use probe_tools::coverage::{self as model, DecisionCoverage, FileCoverage};
use serde::Serialize;

/// Goes up when a field is removed or changes its meaning, but not when one is added.
const VERSION: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    format: &'static str,
    version: u32,
    root: String,
    changed_since: Option<&'a str>,
    totals: Totals,
    files: Vec<File<'a>>,
    unchanged: &'a [Unchanged],
    left_out: Vec<LeftOut>,
    data: serde_json::Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    tests: Option<Vec<Test<'a>>>,
}

#[derive(Serialize)]
struct Test<'a> {
    kind: &'static str,
    binary: Option<&'a str>,
    name: Option<&'a str>,
}

#[derive(Serialize)]
struct File<'a> {
    path: &'static str,
    linked: bool,
    totals: Totals,
    #[serde(flatten)]
    details: Option<Details<'a>>,
}

#[derive(Serialize)]
struct Details<'a> {
    lines: Vec<Line<'a>>,
    functions: Vec<Function>,
    statements: Vec<Statement>,
    branches: Vec<Branch>,
    conditions: Vec<Condition>,
    decisions: Vec<Decision>,
    misses: Vec<Miss>,
    unmeasured: Vec<Unmeasured>,
}

#[derive(Serialize)]
struct Totals {
    lines: Ratio,
    functions: Ratio,
    branches: Ratio,
    conditions: Ratio,
    mcdc: Ratio,
}

#[derive(Serialize)]
struct Ratio {
    covered: usize,
    total: usize,
    percent: Option<f64>,
}

#[derive(Serialize)]
struct Span {
    start: (u32, u32),
    end: (u32, u32),
}

#[derive(Serialize)]
struct Line<'a> {
    line: u32,
    count: u64,
    partial: bool,
    tests: &'a [u32],
}

#[derive(Serialize)]
struct Function {
    name: &'static str,
    span: Span,
    count: u64,
    #[serde(rename = "const")]
    is_const: bool,
    totals: Totals,
}

#[derive(Serialize)]
struct Statement {
    span: Span,
    count: u64,
}

#[derive(Serialize)]
struct Branch {
    span: Span,
    outcomes: Vec<BranchOutcome>,
}

#[derive(Serialize)]
struct BranchOutcome {
    outcome: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pattern: Option<Span>,
    count: u64,
}

#[derive(Serialize)]
struct Condition {
    span: Span,
    when_true: u64,
    when_false: u64,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_alternative: bool,
}

#[derive(Serialize)]
struct Decision {
    span: Span,
    conditions: Vec<DecisionCondition>,
    taken: Vec<Evaluation>,
}

#[derive(Serialize)]
struct DecisionCondition {
    span: Span,
    shown: bool,
    needs: Vec<Evaluation>,
}

#[derive(Serialize)]
struct Evaluation {
    values: Vec<Option<bool>>,
    result: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    count: Option<u64>,
}

#[derive(Serialize)]
struct Miss {
    span: Span,
    outcome: Option<&'static str>,
    message: String,
}

#[derive(Serialize)]
struct Unmeasured {
    name: &'static str,
    span: Span,
    kind: &'static str,
    reason: String,
}

#[derive(Serialize)]
struct LeftOut {
    path: &'static str,
    name: &'static str,
    span: Span,
    reason: String,
}

pub fn render(report: &Report, summary_only: bool) -> Result<String> {
    let file = |file: &FileCoverage| File {
        path: file.path,
        linked: !report.unlinked.contains(file.path),
        totals: file.totals().into(),
        details: (!summary_only).then(|| details(report, file)),
    };
    let document = Document {
        format: "cargo-probe",
        version: VERSION,
        root: report.root.display().to_string(),
        changed_since: report.changed_since.as_deref(),
        totals: report.coverage.totals().into(),
        files: each(report.coverage.files(), file),
        unchanged: &report.unchanged,
        left_out: each(&report.left_out, |code| LeftOut {
            path: code.section.file(),
            name: code.function,
            span: code.section.into(),
            reason: code.reason.to_string(),
        }),
        data: super::llvm_summary::data(&report.coverage),
        tests: (!summary_only).then(|| report.tests.runners.iter().map(test).collect()),
    };
    Ok(serde_json::to_string(&document)? + "\n")
}

fn details<'a>(report: &'a Report, file: &FileCoverage) -> Details<'a> {
    Details {
        lines: each(&file.lines, |line| Line {
            line: line.number,
            count: line.count,
            partial: line.is_partial,
            tests: report.tests.of_line(file.path, line.number),
        }),
        functions: each(&file.functions, |function| Function {
            name: function.name,
            span: function.section.into(),
            count: function.count,
            is_const: function.is_const,
            totals: file.within(function.section).totals().into(),
        }),
        statements: each(&file.statements, |statement| Statement {
            span: statement.section.into(),
            count: statement.count,
        }),
        branches: each(&file.branches, |branch| Branch {
            span: branch.section.into(),
            outcomes: each(&branch.outcomes, |way| BranchOutcome {
                outcome: outcome_name(way.outcome),
                pattern: way.pattern.map(Span::from),
                count: way.count,
            }),
        }),
        conditions: each(&file.conditions, |condition| Condition {
            span: condition.section.into(),
            when_true: condition.when_true,
            when_false: condition.when_false,
            is_alternative: condition.is_alternative,
        }),
        decisions: each(&file.decisions, decision),
        misses: each(&file.misses(), |miss| Miss {
            span: miss.section.into(),
            outcome: miss.outcome.map(outcome_name),
            message: miss.to_string(),
        }),
        unmeasured: each(&file.unmeasured, |code| Unmeasured {
            name: code.function,
            span: code.section.into(),
            kind: reason_name(code.reason),
            reason: code.reason.to_string(),
        }),
    }
}

fn test(runner: &Runner) -> Test<'_> {
    match runner {
        Runner::Test { binary, name } => {
            Test { kind: "test", binary: Some(binary), name: Some(name) }
        }
        Runner::DocTests => Test { kind: "doc_tests", binary: None, name: None },
        Runner::Unattributed { binary } => {
            Test { kind: "unattributed", binary: binary.as_deref(), name: None }
        }
    }
}

fn decision(decision: &DecisionCoverage) -> Decision {
    let needs = decision.conditions.iter().zip(decision.needed_tests());
    let conditions = needs.map(|(&section, tests)| DecisionCondition {
        span: section.into(),
        shown: tests.is_empty(),
        needs: each(&tests, |test| Evaluation {
            values: test.values.clone(),
            result: test.result,
            count: None,
        }),
    });
    let taken =
        decision.paths.iter().filter(|(_, count)| *count > 0).map(|(path, count)| Evaluation {
            values: (0..decision.conditions.len()).map(|at| path.value(at)).collect(),
            result: path.result(),
            count: Some(*count),
        });
    Decision {
        span: decision.section.into(),
        conditions: conditions.collect(),
        taken: taken.collect(),
    }
}

fn each<T, U>(items: &[T], convert: impl Fn(&T) -> U) -> Vec<U> {
    items.iter().map(convert).collect()
}

fn outcome_name(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Then => "then",
        Outcome::Else => "else",
        Outcome::Repeat => "repeat",
        Outcome::Exit => "exit",
        Outcome::Next => "next",
        Outcome::Exhausted => "exhausted",
        Outcome::Arm(_) => "arm",
        Outcome::GuardPassed => "guard_passed",
        Outcome::GuardFailed => "guard_failed",
        Outcome::Matched => "matched",
        Outcome::Unmatched => "unmatched",
        Outcome::Unwrapped => "unwrapped",
        Outcome::Propagated => "propagated",
        Outcome::True => "true",
        Outcome::False => "false",
        Outcome::Ensured => "ensured",
        Outcome::Bailed => "bailed",
        _ => "other",
    }
}

fn reason_name(reason: UnmeasuredReason) -> &'static str {
    match reason {
        UnmeasuredReason::InMacro => "in_macro",
        UnmeasuredReason::InAttribute => "in_attribute",
        UnmeasuredReason::NeverExpanded => "never_expanded",
        UnmeasuredReason::BrokeBuild => "broke_build",
        UnmeasuredReason::NotCompiled => "not_compiled",
        UnmeasuredReason::ConstFn | UnmeasuredReason::ConstContext => "constant",
        _ => "other",
    }
}

impl From<SourceSection> for Span {
    fn from(section: SourceSection) -> Self {
        Self { start: section.start(), end: section.end() }
    }
}

impl From<model::Ratio> for Ratio {
    fn from(ratio: model::Ratio) -> Self {
        Self { covered: ratio.covered(), total: ratio.total(), percent: ratio.percent() }
    }
}

impl From<model::Totals> for Totals {
    fn from(totals: model::Totals) -> Self {
        Self {
            lines: totals.lines.into(),
            functions: totals.functions.into(),
            branches: totals.branches.into(),
            conditions: totals.conditions.into(),
            mcdc: totals.mcdc.into(),
        }
    }
}
