//! What the prompt shows of the selected frame's arguments and variables.

use super::view::View;
use anyhow::{Context, Result, ensure};
use probe_agent::protocol::debug::Subject;

impl View<'_> {
    pub fn locals(&self) -> Result<String> {
        let frame = self.frame()?;
        let Some(variables) = self.process.look(self.selected, Subject::Locals)? else {
            return self.argument_instead(None);
        };
        if variables.is_empty() {
            return Ok(format!("{} has no variables here\n", frame.spot.site.function()));
        }
        Ok(variables.iter().map(|it| format!("{}\n", it.shown)).collect())
    }

    pub fn print(&self, path: &str) -> Result<String> {
        self.frame()?;
        match self.process.look(self.selected, Subject::Value(path.to_owned()))? {
            Some(found) => Ok(found.iter().map(|it| format!("{path} = {}\n", it.shown)).collect()),
            None => self.argument_instead(Some(path)),
        }
    }

    /// For a function that has lent nothing.
    fn argument_instead(&self, name: Option<&str>) -> Result<String> {
        let frame = self.frame()?;
        let lacking = format!("the variables of {} were not captured", frame.spot.site.function());
        ensure!(
            name.map_or(!frame.arguments.is_empty(), |it| frame.argument(it).is_some()),
            lacking
        );
        Ok(format!("When the call began, since {lacking}:\n{}", self.arguments(name)?))
    }

    pub fn arguments(&self, name: Option<&str>) -> Result<String> {
        let frame = self.frame()?;
        let function = frame.spot.site.function();
        if frame.arguments.is_empty() {
            return Ok(match self.sources.parameters(&frame.spot) {
                Some(names) if names.is_empty() => format!("{function} has no arguments\n"),
                _ => format!("The arguments of {function} were not captured\n"),
            });
        }
        let Some(name) = name else {
            return Ok(frame.arguments.iter().map(|it| format!("{it}\n")).collect());
        };
        let found = frame.argument(name).map(|it| format!("{it}\n"));
        found.with_context(|| format!("{function} has no argument `{name}`"))
    }
}
