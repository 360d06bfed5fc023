//! What this program does when Cargo runs it in place of the compiler.
//!
//! Cargo works on the user's own workspace. Only the compiler is led elsewhere: to spliced sources,
//! and to a runtime that Cargo does not know.

mod blame;
mod call;
mod culling;
mod dep_info;
mod hidden_modules;
mod invocation;
mod lending;
mod orders;
mod probing;
mod shadow;
mod sparing;
mod view;

pub use orders::{Desk, Order, Settings, Subject};
pub use orders::{MEMBER_WRAPPER, OUTER_WRAPPER, RUSTDOC_WRAPPER, WRAPPER_NAMES};

use crate::{cargo, files, memo, relay, status};
use anyhow::{Context, Result};
use call::Call;
use dep_info::DepInfo;
use invocation::Invocation;
use probe_core::__private::recording::COMPILER_VARIABLE;
use probing::Compilation;
use std::ffi::{CStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

/// If `words` start with the path of a wrapper, does its work and returns the code to exit with.
pub fn run_if_called(words: &[OsString]) -> Option<Result<i32>> {
    let (own, rest) = words.split_first()?;
    let desk = Desk::of_wrapper(Path::new(own))?;
    // Cargo would replay whatever is printed here, each time that the crate is fresh.
    status::set_quiet(true);
    memo::keep_in(desk.memos());
    let member_wrapper = desk.folder.join(MEMBER_WRAPPER);
    Some(match rest.split_first() {
        _ if Path::new(own).ends_with(RUSTDOC_WRAPPER) => run_rustdoc(&desk, rest),
        Some((flag, [])) if flag == relay::FLAG => rewrite(&desk),
        Some((next, rest)) if *next == member_wrapper => run(desk, true, rest),
        _ => run(desk, *own == member_wrapper, rest),
    })
}

fn rewrite(desk: &Desk) -> Result<i32> {
    let Settings { recordings, .. } = files::read_json(&desk.settings_file())?;
    relay::serve(recordings).map(|()| 0)
}

/// Cargo's own flags for rustdoc would replace the user's, which have four possible sources.
fn run_rustdoc(desk: &Desk, arguments: &[OsString]) -> Result<i32> {
    let Settings { rustdoc, cfgs, .. } = files::read_json(&desk.settings_file())?;
    let cfgs = cfgs.iter().map(|name| format!("--cfg={name}"));
    cargo::hand_over(Command::new(rustdoc).args(arguments).args(cfgs))
}

/// `words` are the compiler and its arguments.
fn run(desk: Desk, is_member: bool, words: &[OsString]) -> Result<i32> {
    let settings: Settings = files::read_json(&desk.settings_file())?;
    let (rustc, arguments) = words.split_first().context("Cargo gives a wrapper the compiler")?;
    let wrappers =
        settings.wrapper.iter().chain(settings.workspace_wrapper.iter().filter(|_| is_member));
    let programs: Vec<OsString> = wrappers.map(Into::into).chain([rustc.clone()]).collect();
    let mut command = Command::new(&programs[0]);
    // What a macro counts here would be counted only when the crate is not fresh.
    let variables = vec![(variable(COMPILER_VARIABLE), String::new())];
    command.args(&programs[1..]).envs(variables.iter().cloned());

    let text: Option<Vec<String>> =
        arguments.iter().map(|it| it.to_str().map(Into::into)).collect();
    let invocation = text.map(|words| Invocation::parse(&words)).transpose()?;
    let Some(invocation) = invocation.filter(Invocation::links) else {
        return cargo::hand_over(command.args(arguments));
    };
    let (list, mut dep_info) = (invocation.dep_info(), DepInfo::default());
    let status = match order_file(&desk, is_member, &invocation) {
        Some(file) => {
            dep_info.add_source(&file);
            // Cargo gives some crates the same files with this wrapper as with any other.
            dep_info.add_variable("RUSTC_WORKSPACE_WRAPPER");
            let (order, rustc) = (files::read_json(&file)?, rustc.into());
            let supply = &settings.supply;
            let folder = desk.folder.clone();
            let call = Call { programs, invocation, variables, folder };
            Compilation { desk: &desk, supply, rustc, call, dep_info: &mut dep_info }.run(&order)?
        }
        None if is_member => {
            // It may be a target that is newer than the orders.
            dep_info.add_source(&desk.index_file());
            command.args(arguments).status().with_context(|| cargo::cannot_start(&command))?
        }
        None => return cargo::hand_over(command.args(arguments)),
    };
    list.map_or(Ok(()), |list| dep_info.apply(&list))?;
    cargo::follow_signal(status);
    Ok(cargo::exit_code(status))
}

fn variable(name: &CStr) -> String {
    name.to_string_lossy().into_owned()
}

fn order_file(desk: &Desk, is_member: bool, invocation: &Invocation) -> Option<PathBuf> {
    let (source, name) = (invocation.source()?, invocation.value("--crate-name")?);
    // A build script may run the compiler too, but lacks this variable.
    std::env::var_os("CARGO_CRATE_NAME").filter(|own| own == name)?;
    let is_library = !invocation.builds_program() && !invocation.has_type("proc-macro");
    let package = std::env::var("CARGO_PKG_NAME").ok().filter(|_| is_library);
    let of_package = package.map(|package| desk.package_order(&package));
    let of_member = is_member.then(|| desk.member_order(source, name));
    of_package.into_iter().chain(of_member).find(|file| file.exists())
}
