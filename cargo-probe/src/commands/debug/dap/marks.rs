//! The breakpoints that an editor has set. Each of its requests replaces all of one group.

use crate::commands::debug::breakpoints::Breakpoints;
use crate::commands::debug::flags;
use crate::commands::debug::sources::Sources;
use crate::files;
use anyhow::{Context, Error, Result};
use dapts::{
    Breakpoint, BreakpointEvent, BreakpointEventReason, ExceptionBreakpointsFilter,
    InitializeRequestArguments, SetBreakpointsArguments, SetBreakpointsResponse,
    SetExceptionBreakpointsArguments, SetFunctionBreakpointsArguments, Source,
};
use probe_agent::protocol::Spot;
use probe_agent::protocol::debug::{Spec, Target};
use std::collections::BTreeMap;

/// How far the editor's numbers are below ours, which start at 1.
#[derive(Clone, Copy, Default)]
pub struct Origin {
    line: u32,
    column: u32,
}

impl Origin {
    pub fn of(editor: &InitializeRequestArguments) -> Self {
        let below = |starts_at_1| u32::from(starts_at_1 == Some(false));
        Self { line: below(editor.lines_start_at1), column: below(editor.columns_start_at1) }
    }

    /// The file, the line and the column, as the editor knows them.
    pub fn place(self, sources: Sources, spot: &Spot) -> (Source, u32, u32) {
        let path = files::normalize(&sources.workspace.root.join(sources.path(spot)));
        let name = path.file_name().map(|it| it.to_string_lossy().into_owned());
        let source =
            Source { name, path: Some(path.to_string_lossy().into_owned()), ..Source::default() };
        let (line, column) = sources.start(spot);
        (source, line.saturating_sub(self.line), column.saturating_sub(self.column))
    }
}

pub fn exception_filters() -> Vec<ExceptionBreakpointsFilter> {
    let filter = |(name, label, is_default): (&str, &str, bool)| ExceptionBreakpointsFilter {
        filter: name.to_owned(),
        label: label.to_owned(),
        default: Some(is_default),
        description: None,
        condition_description: None,
        supports_condition: None,
    };
    [("panic", "Panics", true), ("error", "Returned errors", false)].map(filter).into()
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    File(String),
    Functions,
    Exceptions,
}

pub struct Marks<'a> {
    sources: Sources<'a>,
    origin: Origin,
    numbers: BTreeMap<Group, Vec<u32>>,
}

impl<'a> Marks<'a> {
    pub fn new(sources: Sources<'a>, origin: Origin) -> Self {
        Self { sources, origin, numbers: BTreeMap::new() }
    }

    pub fn set_lines(
        &mut self,
        breakpoints: &mut Breakpoints,
        wanted: SetBreakpointsArguments,
    ) -> Result<SetBreakpointsResponse> {
        let (file, origin) = (wanted.source.path.context("the source has no path")?, self.origin);
        // The editor may reach the workspace through a link, which Cargo does not.
        let real = dunce::canonicalize(&file)
            .ok()
            .filter(|it| it.starts_with(&self.sources.workspace.root));
        let path = real.map_or(file.clone(), |it| it.to_string_lossy().into_owned());
        let specs = wanted.breakpoints.unwrap_or_default().into_iter().map(|own| {
            let column = own
                .column
                .map(|it| format!(":{}", it.saturating_add(origin.column)))
                .unwrap_or_default();
            let place = self
                .sources
                .for_process(&format!("{path}:{}{column}", own.line.saturating_add(origin.line)));
            let message =
                given(own.log_message).map(|it| it.parse().map_err(Error::msg)).transpose()?;
            Ok(Spec { message, ..spec_at(place, own.condition, own.hit_condition)? })
        });
        let specs = specs.collect();
        Ok(self.replace(breakpoints, Group::File(file), specs))
    }

    pub fn set_functions(
        &mut self,
        breakpoints: &mut Breakpoints,
        wanted: SetFunctionBreakpointsArguments,
    ) -> SetBreakpointsResponse {
        let specs = wanted
            .breakpoints
            .into_iter()
            .map(|it| spec_at(it.name, it.condition, it.hit_condition));
        self.replace(breakpoints, Group::Functions, specs.collect())
    }

    pub fn set_exceptions(
        &mut self,
        breakpoints: &mut Breakpoints,
        wanted: SetExceptionBreakpointsArguments,
    ) -> SetBreakpointsResponse {
        let specs = wanted.filters.iter().map(|it| Ok(Spec::new(flags::catch(it))));
        self.replace(breakpoints, Group::Exceptions, specs.collect())
    }

    pub fn is_on_function(&self, number: u32) -> bool {
        self.numbers.get(&Group::Functions).is_some_and(|it| it.contains(&number))
    }

    /// The news that a later process has `placed` these.
    pub fn changes(&self, breakpoints: &Breakpoints, placed: &[u32]) -> Vec<BreakpointEvent> {
        let own = self.numbers.values().flatten().filter(|it| placed.contains(it));
        let change = |&number| BreakpointEvent {
            breakpoint: self.describe(breakpoints, number),
            reason: BreakpointEventReason::Changed,
        };
        own.map(change).collect()
    }

    /// One that is wrong does not cost the others their place.
    fn replace(
        &mut self,
        breakpoints: &mut Breakpoints,
        group: Group,
        specs: Vec<Result<Spec>>,
    ) -> SetBreakpointsResponse {
        for number in self.numbers.remove(&group).unwrap_or_default() {
            let _ = breakpoints.delete(&[number]);
        }
        let added = Vec::from_iter(specs.into_iter().map(|spec| breakpoints.add(spec?, true)));
        self.numbers.insert(group, added.iter().flatten().copied().collect());
        let reply = |added: Result<u32>| match added {
            Ok(number) => self.describe(breakpoints, number),
            Err(error) => {
                Breakpoint { message: Some(format!("{error:#}")), ..Breakpoint::default() }
            }
        };
        SetBreakpointsResponse { breakpoints: added.into_iter().map(reply).collect() }
    }

    fn describe(&self, breakpoints: &Breakpoints, number: u32) -> Breakpoint {
        let spot = breakpoints.spot(number);
        let mut own =
            Breakpoint { id: Some(number.into()), verified: spot.is_ok(), ..Breakpoint::default() };
        own.message = spot.err().map(str::to_owned);
        if let Ok(Some(spot)) = spot {
            let (source, line, column) = self.origin.place(self.sources, spot);
            (own.source, own.line, own.column) = (Some(source), Some(line), Some(column));
        }
        own
    }
}

/// Editors send empty text for none.
fn given(text: Option<String>) -> Option<String> {
    text.filter(|it| !it.trim().is_empty())
}

fn spec_at(place: String, condition: Option<String>, hits: Option<String>) -> Result<Spec> {
    let condition = given(condition).map(|it| it.parse().map_err(Error::msg)).transpose()?;
    let ignored = |hits: String| {
        let hits = hits.trim();
        match hits.strip_prefix('>').filter(|it| !it.starts_with('=')) {
            Some(count) => count.trim().parse().ok(),
            None => hits
                .strip_prefix(">=")
                .unwrap_or(hits)
                .trim()
                .parse::<u64>()
                .ok()
                .map(|it| it.saturating_sub(1)),
        }
        .context("a hit count is N, >= N or > N, from which on the breakpoint stops")
    };
    let ignore = given(hits).map(ignored).transpose()?.unwrap_or(0);
    Ok(Spec { condition, ignore, ..Spec::new(Target::Place(place)) })
}
