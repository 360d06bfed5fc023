//! What the prompt shows of a stopped thread.

use crate::commands::agent::listing;
use crate::commands::debug::channel::Process;
use crate::commands::debug::sources::Sources;
use crate::render::printable;
use anyhow::{Context, Result, bail, ensure};
use probe_agent::protocol::Spot;
use probe_agent::protocol::debug::{Cause, Frame, Order, Report, Snapshot, Spec};
use probe_tools::Captured;
use std::sync::Arc;

/// The lines that `list` shows on each side.
const AROUND: u32 = 5;
/// Past this many characters, an argument is cut unless `args` shows it.
const BRIEF: usize = 48;

pub struct View<'a> {
    pub sources: Sources<'a>,
    pub process: &'a Process,
    pub stop: &'a Snapshot,
    pub selected: usize,
}

impl View<'_> {
    pub fn frame(&self) -> Result<&Frame> {
        self.stop.frames.get(self.selected).context("no probed function is running on this thread")
    }

    pub fn thread(&self) -> String {
        let Snapshot { thread, thread_name, .. } = self.stop;
        let name = thread_name.as_ref().map(|name| format!(" `{name}`")).unwrap_or_default();
        format!("thread {thread}{name} of {}", self.process.name)
    }

    /// Why and where it stopped. A step within the call of the thread's `last` stop is one line.
    pub fn announcement(&self, hit: &[Spec], last: Option<&Snapshot>) -> String {
        if let (Some(last), Ok(frame)) = (last, self.frame())
            && self.stop.cause == Cause::Step
            && last.frames.get(1..) == self.stop.frames.get(1..)
            && last.frames[0].spot.site.function() == frame.spot.site.function()
            && last.frames[0].arguments == frame.arguments
        {
            return self.current_line(&frame.spot);
        }
        let Snapshot { cause, spot, value, .. } = self.stop;
        let function = spot.as_ref().map_or("the function", |it| it.site.function());
        let value = value.as_deref();
        let after = |gap| value.as_ref().map(|it| format!("{gap}{it}")).unwrap_or_default();
        let what = match cause {
            Cause::Breakpoint | Cause::Step => String::new(),
            Cause::Returned | Cause::Error => format!("{function} returned{}\n", after(" ")),
            Cause::Panic => format!("{}\n", after("")),
            Cause::Event => {
                format!("{}{}\n", spot.as_ref().map_or("Event".to_owned(), kind), after(": "))
            }
        };
        let numbers: String = hit.iter().map(|it| format!("Breakpoint {}, ", it.number)).collect();
        match self.frame() {
            Ok(frame) => {
                format!("{what}{numbers}{}\n{}", self.call(frame), self.current_line(&frame.spot))
            }
            Err(why) => format!("{what}{numbers}{why}\n"),
        }
    }

    pub fn backtrace(&self, count: Option<usize>) -> Result<String> {
        self.frame()?;
        let (all, count) = (self.stop.frames.len(), count.unwrap_or(usize::MAX));
        let lines: String = (0..all.min(count)).map(|number| self.frame_line(number)).collect();
        Ok(if all > count { format!("{lines}  and {} more\n", all - count) } else { lines })
    }

    pub fn select(&mut self, number: usize) -> Result<String> {
        self.frame()?;
        let last = self.stop.frames.len() - 1;
        ensure!(number <= last, "there is no frame {number}; the outermost is {last}");
        self.selected = number;
        Ok(self.frame_line(number) + &self.current_line(&self.frame()?.spot))
    }

    pub fn up(&mut self, count: usize) -> Result<String> {
        let last = self.stop.frames.len().saturating_sub(1);
        ensure!(self.selected < last, "this is the outermost frame");
        self.select(self.selected.saturating_add(count).min(last))
    }

    pub fn down(&mut self, count: usize) -> Result<String> {
        ensure!(self.selected > 0, "this is the innermost frame");
        self.select(self.selected.saturating_sub(count))
    }

    pub fn list(&self, middle: Option<u32>) -> Result<String> {
        let spot = &self.frame()?.spot;
        let middle = middle.unwrap_or(spot.site.section().line());
        let lines =
            self.source(spot, middle.saturating_sub(AROUND), middle.saturating_add(AROUND))?;
        ensure!(!lines.is_empty(), "{} has no line {middle}", self.sources.path(spot));
        Ok(lines)
    }

    pub fn location(&self) -> String {
        let probe = self.frame().ok().map(|it| &it.spot).or(self.stop.spot.as_ref()).map(|it| {
            format!("{} at {} in {}\n", kind(it), self.sources.column_of(it), it.site.function())
        });
        format!("{}on {}\n", probe.unwrap_or_default(), self.thread())
    }

    pub fn probes(&self) -> Result<String> {
        let current = &self.frame()?.spot;
        let Some(Report::Probes(spots)) = self.process.ask(&Order::Probes(current.id)) else {
            bail!("the process has ended");
        };
        let text = self.sources.text(current).unwrap_or_default();
        let lines: Vec<&str> = text.lines().collect();
        let places: Vec<String> = spots.iter().map(|spot| self.sources.column_of(spot)).collect();
        let width = places.iter().map(|it| it.chars().count()).max().unwrap_or_default();
        let line = |(number, (spot, at)): (u32, (&Spot, &String))| {
            let code = lines
                .get((spot.site.section().line() as usize).wrapping_sub(1))
                .map_or("", |it| it.trim());
            let number = format!("#{number}");
            format!(
                "{} {number:<4}{at:<width$}  {:<12} {code}\n",
                mark(spot.id == current.id),
                kind(spot)
            )
        };
        Ok((1..).zip(spots.iter().zip(&places)).map(line).collect())
    }

    /// Those of all `processes` that are in a probed call, each with its innermost frame.
    pub fn threads(&self, processes: &[Arc<Process>]) -> String {
        let mut text = String::new();
        for process in processes {
            text += &format!("{}\n", process.name);
            let stop = (process.name.id == self.process.name.id).then_some(self.stop);
            for thread in process.threads(stop) {
                let is_stopped = stop.is_some_and(|it| it.thread == thread.number);
                let call = thread.frames.first().map(|it| format!(" in {}", self.call(it)));
                let name =
                    (!thread.name.is_empty()).then(|| format!(" `{}`", printable(&thread.name)));
                let (number, name) = (thread.number, name.unwrap_or_default());
                text += &format!(
                    "{} {number:>3}{name}{}\n",
                    mark(is_stopped),
                    call.unwrap_or_default()
                );
            }
        }
        text
    }

    /// The stack of a thread of the stopped process.
    pub fn stack_of(&self, number: u32) -> Result<String> {
        let thread =
            self.process.threads(Some(self.stop)).into_iter().find(|it| it.number == number);
        let thread = thread.with_context(|| format!("no thread {number} is in a probed call"))?;
        Ok((0..)
            .zip(&thread.frames)
            .map(|(at, it)| format!("  #{at:<2} {}\n", self.call(it)))
            .collect())
    }

    pub fn error(&self) -> String {
        let text = self.stop.last_error.as_deref().unwrap_or("No panic or `Err` so far");
        format!("{text}\n")
    }

    fn frame_line(&self, number: usize) -> String {
        let call = self.call(&self.stop.frames[number]);
        format!("{} #{number:<2} {call}\n", mark(number == self.selected))
    }

    fn call(&self, frame: &Frame) -> String {
        let brief = |argument: &Captured| {
            let text = argument.to_string();
            text.char_indices()
                .nth(BRIEF)
                .map_or(text.clone(), |(end, _)| format!("{}…", &text[..end]))
        };
        let arguments = frame.arguments.iter().map(brief).collect::<Vec<_>>().join(", ");
        let at = self.sources.line_of(&frame.spot);
        format!("{}({}) at {at}", frame.spot.site.function(), arguments)
    }

    fn current_line(&self, spot: &Spot) -> String {
        let line = self.source(spot, spot.site.section().line(), spot.site.section().line());
        line.unwrap_or_else(|_| format!("> {}\n", self.sources.line_of(spot)))
    }

    fn source(&self, spot: &Spot, first: u32, last: u32) -> Result<String> {
        let text = self.sources.text(spot)?;
        let lines = (1..).zip(text.lines()).filter(|(number, _)| (first..=last).contains(number));
        let line = |(number, code)| {
            format!("{} {number:>4}  {code}", mark(number == spot.site.section().line()))
                .trim_end()
                .to_owned()
                + "\n"
        };
        Ok(lines.map(line).collect())
    }
}

fn kind(spot: &Spot) -> String {
    spot.site.event_name().map_or_else(|| listing::kind(&spot.site), |it| format!("Event `{it}`"))
}

fn mark(is_current: bool) -> char {
    if is_current { '>' } else { ' ' }
}
