//! `who`, `affected` and `save`: commands on the counts of each test. They build nothing.

use super::print;
use crate::cli::{Affected, Save, Source, Who};
use crate::data::{self, Checkout, Data, Selection};
use crate::report::Runner;
use crate::workspace::Workspace;
use crate::{files, status};
use anyhow::Result;

fn load(workspace: &Workspace, source: &Source) -> Result<Data> {
    let _lock = workspace.lock()?;
    super::load(workspace, source)
}

pub fn who(workspace: &Workspace, options: &Who) -> Result<i32> {
    let report =
        load(workspace, &options.source)?.report(&workspace.root, &Selection::default())?;
    let runners = data::who(&report, &options.place)?;
    if runners.is_empty() {
        status::note(format_args!("{} never ran", options.place));
    }
    let (tests, others): (Vec<&Runner>, Vec<&Runner>) =
        runners.into_iter().partition(|runner| matches!(runner, Runner::Test { .. }));
    let code = print(&tests.iter().map(|test| format!("{test}\n")).collect::<String>());
    for other in others {
        let is_unattributed = matches!(other, Runner::Unattributed { .. });
        let hint = if is_unattributed { "; `cargo probe nextest` would know the test" } else { "" };
        status::note(format_args!("{} was run by {other}{hint}", options.place));
    }
    code
}

pub fn affected(workspace: &Workspace, options: &Affected) -> Result<i32> {
    let data = load(workspace, &options.source)?;
    let saved =
        options.source.data.iter().map(|path| Ok(files::normalize(&std::path::absolute(path)?)));
    let checkout = Checkout::of(workspace, saved.collect::<Result<_>>()?)?;
    let mut affected = data.affected(&checkout, &options.revision)?;
    if options.nextest_filter {
        affected.shorten_filter();
    }
    affected.notes().iter().for_each(status::note);
    if affected.includes_doc_tests {
        status::note("the doc tests are affected too; run them with `cargo test --doc`");
    }
    if options.nextest_filter {
        return print(&format!("{}\n", affected.nextest_filter()));
    }
    if affected.reaches_unknown_tests() {
        status::note(
            "tests that the counts do not know are not listed; --nextest-filter takes them in",
        );
    }
    let lines = affected
        .tests
        .iter()
        .flat_map(|(binary, names)| names.iter().map(move |name| format!("{binary} {name}\n")));
    print(&lines.collect::<String>())
}

pub fn save(workspace: &Workspace, options: &Save) -> Result<i32> {
    load(workspace, &options.source)?.save(&options.path)?;
    status::step("Saved", options.path.display());
    Ok(0)
}
