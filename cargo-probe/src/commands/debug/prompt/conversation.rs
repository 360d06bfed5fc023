//! Takes commands at a stop, until one lets the program go.

use super::command::Command;
use super::help;
use super::input::Input;
use super::view::View;
use crate::commands::debug::breakpoints::Breakpoints;
use crate::commands::debug::flags::Wanted;
use crate::commands::debug::say;
use crate::status;
use anyhow::Result;
use probe_agent::protocol::debug::{Motion, Spec, Target};

pub enum Verdict {
    Resume(Motion),
    RunOn,
    Quit,
}

pub struct Prompt {
    input: Input,
    /// What an empty line does.
    repeated: Option<Motion>,
}

impl Prompt {
    pub fn new(input: Input) -> Self {
        Self { input, repeated: None }
    }

    pub fn converse(&mut self, mut view: View, breakpoints: &mut Breakpoints) -> Verdict {
        while let Some(line) = self.input.line() {
            let command = match (self.repeated.take(), &line[..]) {
                (Some(motion), "") => Ok(Command::Resume(motion)),
                (None, "") => continue,
                (_, line) => line.parse(),
            };
            match command.and_then(|command| self.obey(command, &mut view, breakpoints)) {
                Ok(Some(verdict)) => return verdict,
                Ok(None) => {}
                Err(error) => status::error(format_args!("{error:#}")),
            }
        }
        Verdict::RunOn
    }

    fn obey(
        &mut self,
        command: Command,
        view: &mut View,
        breakpoints: &mut Breakpoints,
    ) -> Result<Option<Verdict>> {
        say(match command {
            Command::Resume(motion) => {
                self.repeated = matches!(motion, Motion::Into | Motion::Over).then_some(motion);
                return Ok(Some(Verdict::Resume(motion)));
            }
            Command::Quit => return Ok(Some(Verdict::Quit)),
            Command::Break { wanted, is_once } => {
                let spec = |target| Spec { is_once, ..Spec::new(target) };
                return set(&wanted, &spec, view, breakpoints).map(|()| None);
            }
            Command::Log(wanted, message) => {
                let spec = |target| Spec { message: Some(message.clone()), ..Spec::new(target) };
                return set(&wanted, &spec, view, breakpoints).map(|()| None);
            }
            Command::Catch(target) => add(breakpoints, Spec::new(target), false)?,
            Command::Breakpoints => breakpoints.list(view.process),
            Command::Delete(numbers) => {
                breakpoints.delete(&numbers)?;
                done("Deleted", &numbers)
            }
            Command::Clear => format!("Deleted all breakpoints ({})\n", breakpoints.clear()),
            Command::Enable(numbers, is_enabled) => {
                breakpoints.enable(&numbers, is_enabled)?;
                done(if is_enabled { "Enabled" } else { "Disabled" }, &numbers)
            }
            Command::Ignore(number, count) => {
                breakpoints.ignore(number, count)?;
                format!("Breakpoint {number} ignores its next {count} hits\n")
            }
            Command::Backtrace(count) => view.backtrace(count)?,
            Command::Up(count) => view.up(count)?,
            Command::Down(count) => view.down(count)?,
            Command::Frame(number) => view.select(number.unwrap_or(view.selected))?,
            Command::List(line) => view.list(line)?,
            Command::Where => view.location(),
            Command::Probes => view.probes()?,
            Command::Arguments(name) => view.arguments(name.as_deref())?,
            Command::Locals => view.locals()?,
            Command::Print(path) => view.print(&path)?,
            Command::Threads(None) => view.threads(breakpoints.processes()),
            Command::Threads(Some(number)) => view.stack_of(number)?,
            Command::Error => view.error(),
            Command::Help(None) => help::overview(),
            Command::Help(Some(word)) => help::explain(&word)?,
        });
        Ok(None)
    }
}

/// One bad line of several does not cost the others their breakpoints.
fn set(
    wanted: &Wanted,
    spec_at: &dyn Fn(Target) -> Spec,
    view: &View,
    breakpoints: &mut Breakpoints,
) -> Result<()> {
    for place in &wanted.places {
        let place = if place.split(':').all(|part| part.parse::<u32>().is_ok()) {
            let file = view.sources.workspace.root.join(view.sources.path(&view.frame()?.spot));
            view.sources.for_process(&format!("{}:{place}", file.display()))
        } else if place.starts_with('#') {
            format!("{}{place}", view.frame()?.spot.site.function())
        } else {
            view.sources.for_process(place)
        };
        let condition = wanted.condition.clone();
        let spec = Spec { condition, ..spec_at(Target::Place(place)) };
        match add(breakpoints, spec, wanted.is_pending) {
            Ok(text) => say(text),
            Err(error) => status::error(format_args!("{error:#}")),
        }
    }
    Ok(())
}

fn add(breakpoints: &mut Breakpoints, spec: Spec, is_pending: bool) -> Result<String> {
    let number = breakpoints.add(spec, is_pending)?;
    Ok(format!("Breakpoint {number} {}\n", breakpoints.describe(number)))
}

fn done(verb: &str, numbers: &[u32]) -> String {
    numbers.iter().map(|number| format!("{verb} breakpoint {number}\n")).collect()
}
