//! Code that can see the source itself: its lines, or what the compiler says of it.

use super::code::{Entry, Id};
use super::edits::Edit;
use super::impact::{Depth, Impact};
use super::other_files::OtherFiles;
use super::vocabulary::{COMPILER_DRIVERS, COMPILER_PROGRAMS};
use crate::source::{self, PieceKind};
use anyhow::Result;
use std::collections::BTreeMap;

pub fn follow(impact: &mut Impact, edits: &[Edit], files: &OtherFiles) -> Result<()> {
    let (mut moved, mut edited) = (BTreeMap::<&str, Vec<Id>>::new(), BTreeMap::new());
    for edit in edits {
        let (Edit::Lone { id, .. } | Edit::Changed(id, _) | Edit::Moved(id) | Edit::Reordered(id)) =
            *edit;
        let entry = impact.entry(id);
        if matches!(edit, Edit::Moved(_)) {
            moved.entry(entry.path).or_default().push(id);
        } else if !entry.is_for_tests() {
            edited.insert(entry.path, entry);
        }
    }
    // An included file is not read, and may have such an example.
    let must_fail =
        |it: &Entry| it.remarks.contains("compile_fail") || !it.in_remarks.embedded.is_empty();
    impact.select.affected.includes_doc_tests |=
        !edited.is_empty() && impact.code.entries.iter().any(must_fail);
    for (path, entry) in edited {
        let cause = format!("{path} changed, and a test that starts the compiler can see that");
        let code = impact.code;
        for id in code.downstream_of(entry) {
            let other = impact.entry(id);
            let is_test_code = other.is_for_tests() || impact.is_test(id);
            if is_test_code && code.binaries_of(other.file).is_some() && starts_the_compiler(other)
            {
                impact.touch(id, Depth::Running, &cause);
            }
        }
    }
    for (path, ids) in &moved {
        follow_moves(impact, path, ids);
    }
    follow_quotes(impact, &Vec::from_iter(moved.into_keys()), files)
}

fn starts_the_compiler(entry: &Entry) -> bool {
    let names_program =
        entry.has_name("Command") && entry.strings().any(|it| COMPILER_PROGRAMS.has(it));
    names_program || COMPILER_DRIVERS.iter().any(|it| entry.has_name(it))
}

/// Whether it asks where a call, a panic or the record of a log comes from.
fn reads_positions(entry: &Entry) -> bool {
    entry.has_name("Location") && entry.has_name("caller")
        || ["location", "line"].iter().any(|it| entry.has_method(it))
}

fn follow_moves(impact: &mut Impact, path: &str, moved: &[Id]) {
    let cause = format!("lines have moved in {path}");
    // It may be upstream too, with `#[track_caller]`.
    let reader = impact.code.entries.iter().find(|it| reads_positions(it));
    for &id in moved {
        let entry = impact.entry(id);
        let has_code =
            matches!(entry.kind, PieceKind::Function | PieceKind::Value | PieceKind::Other);
        if impact.macros.anywhere_in(id).knows_position && entry.kind != PieceKind::Macro {
            impact.touch_body(id, &cause);
        } else if let Some(reader) = reader.filter(|_| has_code && can_have_a_position(entry)) {
            let why = format!("{} may read line numbers", reader.describe());
            impact
                .select
                .affected
                .explain(&format!("the tests that ran moved lines of {path} are selected"), &why);
            impact.touch(id, Depth::Running, &cause);
        }
    }
}

/// A constant has one only through a call, or in a closure.
fn can_have_a_position(entry: &Entry) -> bool {
    entry.kind == PieceKind::Function
        || entry.head.contains("Parenthesis(")
        || !entry.in_head.macros.is_empty()
        || entry.head.contains('|')
}

/// An expected output can quote a place, as in `panicked at src/lib.rs:7:5`.
fn follow_quotes(impact: &mut Impact, moved: &[&str], files: &OtherFiles) -> Result<()> {
    if moved.is_empty() {
        return Ok(());
    }
    let root = &impact.code.checkout.root;
    // A message may give the path from the package, so only its end is sure.
    let quote = |path: &str| {
        let start = path.rmatch_indices('/').nth(1).map_or(0, |(at, _)| at + 1);
        format!("{}:", &path[start..])
    };
    let quotes = Vec::from_iter(moved.iter().map(|path| quote(path)));
    let known = &impact.code.inventory.files;
    let quoted_in = |text: &str| {
        let is_quoted = |path: &str, quote: &str| {
            text.match_indices(quote).any(|(at, _)| {
                let (before, after) = text.split_at(at + quote.len() - 1);
                let whole = before.rsplit([' ', '\n', '\'', '"']).next().unwrap_or(before);
                let is_another = !path.ends_with(whole) && known.contains_key(whole);
                after[1..].starts_with(|it: char| it.is_ascii_digit()) && !is_another
            })
        };
        moved
            .iter()
            .zip(&quotes)
            .find(|(path, quote)| is_quoted(path, quote))
            .map(|(path, _)| *path)
    };
    for (id, entry) in impact.code.all() {
        if let Some(path) = entry.strings().find_map(|it| quoted_in(it)) {
            impact.touch(
                id,
                Depth::Running,
                &format!("lines have moved in {path}, and {} quotes one", entry.path),
            );
        }
    }
    for file in crate::git::files_holding(root, &quotes)? {
        let name = source::display_path(root, &file);
        let path = source::read(&file).ok().and_then(|text| quoted_in(&text));
        if let Some(path) = path.filter(|_| !impact.code.inventory.files.contains_key(&name)) {
            files.follow(
                impact,
                &name,
                &format!("lines have moved in {path}, and {name} quotes one"),
            );
        }
    }
    Ok(())
}
