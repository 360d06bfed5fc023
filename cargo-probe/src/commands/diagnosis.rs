//! After Cargo failed: was it the user's tests, the user's code, or our probes?

use super::runner::Runner;
use crate::build::Build;
use crate::cargo_args::CargoArgs;
use crate::workspace::Workspace;
use crate::{cargo, source, status};
use anyhow::Result;
use cargo_metadata::Message;
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};
use std::collections::BTreeSet;

/// Cargo's code for any failure of its own. A failed libtest run has it too.
pub const CARGO_FAILED: i32 = 101;
pub const NEXTEST_TESTS_FAILED: i32 = 100;

/// Whether the failure `code` came from running the user's code, so that a report is due. If the
/// build failed instead, says whose fault that is.
pub fn code_ran(
    runner: Runner,
    code: i32,
    workspace: &Workspace,
    probed: &Build,
    args: &CargoArgs,
) -> Result<bool> {
    let usage = cargo::capture(&mut runner.check_usage(args))?;
    if !usage.status.success() {
        if cargo::complaint(&usage).starts_with("no such command") {
            status::note("install nextest with `cargo install cargo-nextest --locked`");
        }
        return Ok(false);
    }
    if code != CARGO_FAILED {
        return Ok(matches!(runner, Runner::Test | Runner::Run) || code == NEXTEST_TESTS_FAILED);
    }
    let mut binary = None;
    if runner == Runner::Run && !args.has("--bin") && !args.has("--example") {
        let Some(name) = workspace.default_binary(&probed.resolved) else { return Ok(false) };
        binary = Some(format!("--bin={name}"));
    }
    let build = |probed| {
        let mut command = runner.build(probed, args);
        cargo::capture(command.args(&binary).arg("--message-format=json"))
    };
    // If only a test failed, all is fresh and this takes no time.
    let instrumented = build(Some(&probed.environment))?;
    if instrumented.status.success() {
        return Ok(true);
    }

    let errors = errors_in(&instrumented.stdout);
    let blamed = blamed_files(&errors, workspace);
    let place =
        if blamed.is_empty() { String::new() } else { format!(" in {}", blamed.join(", ")) };
    status::step("Checking", "whether the build fails without probes too");
    if !build(None)?.status.success() {
        status::error(format_args!("the build failed{place}, and it fails without probes too"));
        return Ok(false);
    }
    status::error(format_args!("the build failed{place}, but it succeeds without probes"));
    // Otherwise the wrapper or a build script has failed, and has said why.
    if errors.is_empty() {
        return Ok(false);
    }
    for name in &probed.cfgs {
        let flag = name.replace('_', "-");
        status::note(format_args!("only this build had cfg({name}); --no-cfg-{flag} unsets it"));
    }
    let table = if workspace.is_virtual() { "workspace" } else { "package" };
    let examples = if blamed.is_empty() { vec!["src/the_file.rs".to_owned()] } else { blamed };
    status::note(format_args!(
        "to build a file without probes, put `// probe: skip-file` in it, or add to {}:\n\n    \
         [{table}.metadata.probe]\n    exclude = {}\n\n\
         To leave out one item, put `// probe: skip` on the line before it.",
        workspace.root.join("Cargo.toml").display(),
        toml_edit::Array::from_iter(examples),
    ));
    Ok(false)
}

/// The compiler's errors among Cargo's `messages`.
pub fn errors_in(messages: &[u8]) -> Vec<Diagnostic> {
    let diagnostics =
        Message::parse_stream(messages).flatten().filter_map(|message| match message {
            Message::CompilerMessage(compiled) => Some(compiled.message),
            _ => None,
        });
    diagnostics
        .filter(|it| matches!(it.level, DiagnosticLevel::Error | DiagnosticLevel::Ice))
        .collect()
}

/// The user's files that have `errors`, by their path from the root.
fn blamed_files(errors: &[Diagnostic], workspace: &Workspace) -> Vec<String> {
    let spans = errors.iter().flat_map(|error| &error.spans).filter(|span| span.is_primary);
    Vec::from_iter(BTreeSet::from_iter(spans.filter_map(|span| users_file(span, workspace))))
}

/// The file of the outermost macro call that `span` came from.
fn users_file(span: &DiagnosticSpan, workspace: &Workspace) -> Option<String> {
    let Some(expansion) = &span.expansion else {
        let file = workspace.root.join(&span.file_name);
        return file.is_file().then(|| source::display_path(&workspace.root, &file));
    };
    users_file(&expansion.span, workspace)
}
