//! `show-env`: prints the variables under which any command builds with probes and records.

use super::print;
use super::runner::Runner;
use crate::build::Build;
use crate::cargo_args::CargoArgs;
use crate::cli::{Shell, ShowEnv};
use crate::data::Store;
use crate::files;
use crate::workspace::Workspace;
use anyhow::{Result, ensure};

pub fn show_env(workspace: &Workspace, options: &ShowEnv, args: &CargoArgs) -> Result<i32> {
    let _lock = workspace.lock()?;
    let wanted = workspace.wanted(options.probing.include_tests)?;
    let profile = Runner::Test.profile(args);
    let choices = (&options.probing.reach, Some(&options.probing.cfgs));
    let build = Build::prepare(workspace, choices, &wanted.purpose, (args, &profile))?;
    let inventory = build.survey(&wanted)?;
    build.give_orders(&wanted, &inventory)?;
    let run = Store::of(workspace).open_shell(inventory)?;

    let mut text = String::new();
    for (name, value) in build.environment.variables.iter().chain([&run]) {
        text += &assignment(options.shell.chosen(), name, files::utf8(value)?)?;
        text.push('\n');
    }
    print(&text)
}

fn assignment(shell: Shell, name: &str, value: &str) -> Result<String> {
    ensure!(!value.contains(char::is_control), "no shell can be given the path {value:?}");
    let quoted = shlex::try_quote(value)?;
    Ok(match shell {
        Shell::None => format!("{name}={quoted}"),
        Shell::Sh => format!("export {name}={quoted}"),
        // A command's output becomes one line under `eval`.
        Shell::Csh => {
            format!("setenv {name} '{}';", value.replace('\'', r"'\''").replace('!', r"\!"))
        }
        Shell::Fish => {
            format!("set -gx {name} '{}'", value.replace('\\', r"\\").replace('\'', r"\'"))
        }
        Shell::Pwsh => {
            // It takes typographic quotes for quotes too.
            let is_quote = |c| matches!(c, '\'' | '\u{2018}'..='\u{201b}');
            let doubled =
                value.chars().flat_map(|c| std::iter::repeat_n(c, 1 + usize::from(is_quote(c))));
            format!("$env:{name} = '{}'", String::from_iter(doubled))
        }
        Shell::Cmd => {
            ensure!(!value.contains('"'), "cmd.exe cannot be given the path {value}");
            format!("set \"{name}={}\"", value.replace('%', "%%"))
        }
        Shell::Nu => format!("$env.{name} = {}", serde_json::to_string(value)?),
        Shell::Xonsh => format!("${name} = {}", serde_json::to_string(value)?),
    })
}
