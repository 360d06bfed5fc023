//! `--values`: captures them in the selected functions, except where that does not compile.

use super::build::{Builder, Built};
use super::exchange::Exchange;
use super::listing::{self, Listed};
use crate::imprint::FileNames;
use crate::source::{SourceFile, Valued};
use crate::{files, status};
use anyhow::{Result, bail};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticSpan};
use probe_agent::protocol::Selection;
use probe_core::NodeKind;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::env::current_dir;
use std::fmt::Debug;
use std::process::Stdio;

/// Each search costs several builds, so past this many all the suspects lose their values.
const MOST_SEARCHES: usize = 4;

/// It takes several builds to find, so it is kept for the next run of the same command.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Choice {
    /// A hash of all that it depends on.
    key: u64,
    /// A hash of the source that was compiled, which may include more than the members'.
    compiled: u64,
    functions: Vec<Function>,
    /// Each function that lost its values, and why.
    notices: Vec<(String, String)>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Function {
    path: String,
    line: u32,
    last_line: u32,
    name: String,
}

impl From<Listed> for Function {
    fn from(Listed { path, spot }: Listed) -> Self {
        let (at, name) = (spot.site.section(), spot.site.function().to_owned());
        Self { path, line: at.line(), last_line: at.end_line(), name }
    }
}

impl Choice {
    fn build(&self, builder: &Builder) -> Result<Built> {
        let places = self.functions.iter().map(|it| (it.path.clone(), it.line));
        // Cargo's "could not compile" would mislead, since the failure is dealt with.
        builder.build(Valued::Only(places.collect()), Stdio::null())
    }

    fn report(&self, verb: &str) {
        for (function, why) in &self.notices {
            status::note(format_args!("{function} is {verb} without values, as {why}"));
        }
    }

    fn give_up(&mut self, function: &Function, why: &str) {
        let Function { name, path, line, .. } = function;
        self.notices.push((format!("{name} ({path}:{line})"), why.to_owned()));
        self.functions.retain(|it| it != function);
    }
}

/// `None` is a failed build, which has been explained. `verb` is for notes, as in "traced".
pub fn build(
    builder: &Builder,
    exchange: &Exchange,
    selection: &Selection,
    verb: &str,
) -> Result<Option<Built>> {
    let file = builder.workspace.events().join("values.json");
    let flags: Vec<_> = builder.args.except(&[]).collect();
    let key = hash(
        &builder.inventory.files,
        (selection, flags, builder.reach, builder.lends, current_dir().ok()),
    );

    let kept = files::read(&file).ok().and_then(|text| serde_json::from_str::<Choice>(&text).ok());
    if let Some(choice) = kept.filter(|choice| choice.key == key) {
        status::step("Building", "with values in the same functions as last time");
        let built = choice.build(builder)?;
        if built.succeeded && choice.compiled == hash(&built.files, ()) {
            choice.report(verb);
            return Ok(Some(built));
        }
    }

    // Without a filter there is no need to ask a first build which functions pass.
    if builder.lends && *selection == Selection::default() {
        status::step("Building", "with the values of all variables");
        let built = builder.build(Valued::All, Stdio::null())?;
        if built.succeeded {
            return Ok(Some(built));
        }
    }

    let Some(plain) = builder.build_plain()? else { return Ok(None) };
    let programs = listing::ask(builder, &plain, exchange, selection)?;
    let probes = programs.into_iter().flat_map(|(_, probes)| probes);
    let functions =
        probes.filter(|it| it.spot.site.kind() == NodeKind::Function).map(Function::from);
    let functions = functions.filter(|it| plain.files.contains_key(&it.path));
    let compiled = hash(&plain.files, ());
    let mut choice = Choice { key, compiled, functions: functions.collect(), notices: Vec::new() };
    choice.functions.sort();
    choice.functions.dedup_by(|a, b| (&a.path, a.line) == (&b.path, b.line));
    let (mut searches, mut before_blame) = (0, None);
    loop {
        status::step(
            "Rebuilding",
            format_args!("with values in {} of the functions", choice.functions.len()),
        );
        let built = choice.build(builder)?;
        if built.succeeded {
            choice.report(verb);
            files::write_if_changed(&file, &serde_json::to_string(&choice)?)?;
            return Ok(Some(built));
        }
        // An error that outlasts the values of the function around it has its cause elsewhere.
        let errors = identities(&built);
        if let Some((earlier, _)) = before_blame.take().filter(|(_, known)| *known == errors) {
            choice = earlier;
        } else {
            let earlier = choice.clone();
            give_up_at_errors(&mut choice, &plain.names, &built);
            if choice.functions.len() < earlier.functions.len() {
                before_blame = Some((earlier, errors));
                continue;
            }
        }
        if choice.functions.is_empty() {
            bail!("the build succeeded and then failed; did a file change meanwhile?");
        }
        searches += 1;
        if searches <= MOST_SEARCHES {
            give_up_by_search(&mut choice, builder, built)?;
        } else {
            for function in choice.functions.clone() {
                choice.give_up(&function, &format!("they may be why: {}", first_error(&built)));
            }
        }
    }
}

fn hash(files: &BTreeMap<String, SourceFile>, rest: impl Debug) -> u64 {
    let files: Vec<_> = files.iter().map(|(path, it)| (path, it.hash, &it.treatment)).collect();
    xxhash_rust::xxh3::xxh3_64(format!("{:?}", (files, rest)).as_bytes())
}

/// What tells errors apart. Columns are left out, as the attribute's length moves them.
fn identities(built: &Built) -> BTreeSet<(String, Option<(String, usize)>)> {
    let place = |error| spans(error).first().map(|it| (it.file_name.clone(), it.line_start));
    built.errors.iter().map(|error| (error.message.clone(), place(error))).collect()
}

fn first_error(built: &Built) -> &str {
    built.errors.first().map_or("the build failed", |error| &error.message)
}

/// Takes out the first function whose values break the build, which it finds by halving.
fn give_up_by_search(choice: &mut Choice, builder: &Builder, mut failed: Built) -> Result<()> {
    status::step("Searching", "for the function whose values break other code");
    let (mut good, mut bad) = (0, choice.functions.len());
    while bad - good > 1 {
        let middle = good.midpoint(bad);
        let part = Choice { functions: choice.functions[..middle].to_vec(), ..Choice::default() };
        match part.build(builder)? {
            built if built.succeeded => good = middle,
            built => (bad, failed) = (middle, built),
        }
    }
    let why = format!("the build fails with them: {}", first_error(&failed));
    choice.give_up(&choice.functions[good].clone(), &why);
    Ok(())
}

/// Takes out the functions in which the errors are.
fn give_up_at_errors(choice: &mut Choice, names: &FileNames, built: &Built) {
    let places = |error| {
        let place = |span: &DiagnosticSpan| (names.path(&span.file_name), span.line_start as u32);
        spans(error).into_iter().map(place).collect::<Vec<_>>()
    };
    let mut refused: Vec<(Function, String)> = Vec::new();
    for error in &built.errors {
        // The functions are sorted, so the last one around a line is the innermost.
        let around = |(path, line): &(String, u32)| {
            let mut functions = choice.functions.iter();
            functions.rfind(|it| it.path == *path && (it.line..=it.last_line).contains(line))
        };
        if let Some(function) = places(error).iter().find_map(around)
            && !refused.iter().any(|(known, _)| known == function)
        {
            refused.push((
                function.clone(),
                format!("it does not compile with them: {}", error.message),
            ));
        }
    }
    refused.iter().for_each(|(function, why)| choice.give_up(function, why));
}

/// The places of an error, the most telling first, each followed by the macro calls that led to it.
fn spans(error: &Diagnostic) -> Vec<&DiagnosticSpan> {
    let (primary, others): (Vec<_>, Vec<_>) = error.spans.iter().partition(|span| span.is_primary);
    let own = primary.into_iter().chain(others).flat_map(|span| {
        std::iter::successors(Some(span), |span| {
            let call = span.expansion.as_ref()?;
            // Our attribute may stand on the last line of the function before.
            (!call.macro_decl_name.ends_with("probe]")).then_some(&call.span)
        })
    });
    own.chain(error.children.iter().flat_map(spans)).collect()
}
