//! The session's breakpoints, kept the same in every process, present or to come.

use super::channel::Process;
use super::sources::Sources;
use crate::status;
use anyhow::{Context, Result, bail, ensure};
use probe_agent::protocol::Spot;
use probe_agent::protocol::debug::{Order, Report, Spec, Target};
use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

/// The number of the unlisted breakpoint that stops at the start, or after Ctrl-C.
const NEXT_PROBE: u32 = 0;

pub struct Breakpoints<'a> {
    sources: Sources<'a>,
    has_values: bool,
    processes: Vec<Arc<Process>>,
    entries: BTreeMap<u32, Entry>,
    last_number: u32,
}

struct Entry {
    spec: Spec,
    /// Where a process put it. It is empty until one has, and for panics and errors.
    spots: Vec<Spot>,
    /// Why a process that was asked has not.
    refusal: Option<String>,
}

impl<'a> Breakpoints<'a> {
    pub fn new(sources: Sources<'a>, has_values: bool) -> Self {
        Self {
            sources,
            has_values,
            processes: Vec::new(),
            entries: BTreeMap::new(),
            last_number: 0,
        }
    }

    pub fn processes(&self) -> &[Arc<Process>] {
        &self.processes
    }

    /// Gives a new process the breakpoints whose places it has. Returns those that had none before.
    pub fn join(&mut self, process: Arc<Process>) -> Vec<u32> {
        let mut placed = Vec::new();
        for entry in self.entries.values_mut() {
            if let Some(Report::Placed(spots, moved)) = process.ask(&Order::Set(entry.spec.clone()))
                && entry.spots.is_empty()
            {
                entry.spots = spots;
                entry.note_move(moved);
                placed.extend(entry.spots.first().map(|_| entry.spec.number));
            }
        }
        self.processes.push(process);
        placed
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Where it is, if it has a place, or why no process has taken it.
    pub fn spot(&self, number: u32) -> Result<Option<&Spot>, &str> {
        let Some(entry) = self.entries.get(&number) else { return Ok(None) };
        entry
            .spots
            .first()
            .map_or_else(|| entry.refusal.as_deref().map_or(Ok(None), Err), |it| Ok(Some(it)))
    }

    pub fn describe(&self, number: u32) -> String {
        self.entries.get(&number).map(|it| it.describe(self.sources)).unwrap_or_default()
    }

    pub fn has_logpoints(&self) -> bool {
        self.entries.values().any(|entry| entry.spec.message.is_some())
    }

    pub fn leave(&mut self, process: &Arc<Process>) {
        self.processes.retain(|it| !Arc::ptr_eq(it, process));
    }

    pub fn stop_at_next_probe(&mut self) {
        let spec = Spec { number: NEXT_PROBE, is_once: true, ..Spec::new(Target::Anywhere) };
        self.broadcast(&spec);
        self.entries.insert(NEXT_PROBE, Entry { spec, spots: Vec::new(), refusal: None });
    }

    /// Gives `spec` its number. Unless it `is_pending`, a present process must take it.
    pub fn add(&mut self, mut spec: Spec, is_pending: bool) -> Result<u32> {
        let needs_values = !spec.variables().is_empty() || spec.target == Target::Error;
        ensure!(
            self.has_values || !needs_values,
            "that needs values, which --no-values turned off"
        );
        spec.number = self.last_number + 1;
        // It must not stop another thread before it is known to be sound.
        let (mut placed, mut refusal) = (None, None);
        for reply in self.broadcast(&Spec { is_enabled: false, ..spec.clone() }) {
            match reply {
                Report::Placed(spots, moved) => placed = placed.or(Some((spots, moved))),
                Report::Refused(why) => refusal = Some(why),
                _ => {}
            }
        }
        if placed.is_none() && !is_pending {
            bail!("{}", refusal.as_deref().unwrap_or("the program has ended"));
        }
        let (spots, moved) = placed.unwrap_or_default();
        if let Err(error) = check_variables(self.sources, &spec, &spots) {
            self.remove(spec.number);
            return Err(error);
        }
        self.tell(&Order::Enable(spec.number, true));
        self.last_number = spec.number;
        let entry = Entry { spec, spots, refusal };
        entry.note_move(moved);
        self.entries.insert(self.last_number, entry);
        Ok(self.last_number)
    }

    /// Changes all of `numbers`, or none if one is unknown.
    pub fn enable(&mut self, numbers: &[u32], is_enabled: bool) -> Result<()> {
        for Spec { number, .. } in self.specs(numbers)? {
            self.tell(&Order::Enable(number, is_enabled));
            self.entries.entry(number).and_modify(|entry| entry.spec.is_enabled = is_enabled);
        }
        Ok(())
    }

    pub fn ignore(&mut self, number: u32, count: u64) -> Result<()> {
        for spec in self.specs(&[number])? {
            self.broadcast(&Spec { ignore: count, ..spec });
            self.entries.entry(number).and_modify(|entry| entry.spec.ignore = count);
        }
        Ok(())
    }

    pub fn delete(&mut self, numbers: &[u32]) -> Result<()> {
        self.specs(numbers)?.iter().for_each(|spec| self.remove(spec.number));
        Ok(())
    }

    /// Returns how many there were.
    pub fn clear(&mut self) -> usize {
        std::mem::take(&mut self.entries).into_keys().map(|number| self.remove(number)).count()
    }

    /// Whether a stop still has a cause. It may have waited its turn while the user deleted that.
    pub fn wants(&self, hit: &[u32]) -> bool {
        hit.iter().any(|number| self.entries.get(number).is_some_and(|it| it.spec.is_enabled))
    }

    /// Does what a stop does to the breakpoints, and returns the user's ones among `hit`.
    pub fn stopped(&mut self, hit: &[u32]) -> Vec<Spec> {
        if self.entries.contains_key(&NEXT_PROBE) {
            self.remove(NEXT_PROBE);
        }
        let specs: Vec<Spec> = hit.iter().flat_map(|it| self.specs(&[*it])).flatten().collect();
        for spec in &specs {
            if spec.is_once {
                self.remove(spec.number);
            } else if spec.ignore > 0 {
                let _ = self.ignore(spec.number, 0);
            }
        }
        specs
    }

    /// Names the places that no process had, which would otherwise look as if they never ran.
    pub fn warn_of_pending(&self) {
        for (number, entry) in &self.entries {
            if let (Target::Place(place), []) = (&entry.spec.target, &entry.spots[..]) {
                status::warning(format_args!(
                    "breakpoint {number}: no process under the prompt had `{place}`"
                ));
            }
        }
    }

    /// With the hits in `process`.
    pub fn list(&self, process: &Process) -> String {
        let line = |(number, entry): (&u32, &Entry)| {
            let hits = match process.ask(&Order::Hits(*number)) {
                Some(Report::Hits(1)) => "; 1 hit".to_owned(),
                Some(Report::Hits(count)) => format!("; {count} hits"),
                _ => String::new(),
            };
            format!("{number:>3}  {}{hits}\n", entry.describe(self.sources))
        };
        match self.entries.is_empty() {
            true => "No breakpoints\n".to_owned(),
            false => self.entries.iter().map(line).collect(),
        }
    }

    fn specs(&self, numbers: &[u32]) -> Result<Vec<Spec>> {
        let spec = |number| {
            let found = self.entries.get(number).map(|entry| entry.spec.clone());
            found.with_context(|| format!("there is no breakpoint {number}; `break` lists them"))
        };
        numbers.iter().map(spec).collect()
    }

    fn remove(&mut self, number: u32) {
        self.entries.remove(&number);
        self.tell(&Order::Remove(number));
    }

    /// It waits for each process, or a running one could pass a breakpoint that is said to be set.
    fn tell(&self, order: &Order) {
        self.processes.iter().for_each(|process| _ = process.ask(order));
    }

    fn broadcast(&self, spec: &Spec) -> Vec<Report> {
        self.processes.iter().filter_map(|it| it.ask(&Order::Set(spec.clone()))).collect()
    }
}

/// Fails if the source shows that the function at `spots` lacks a variable that `spec` names.
pub fn check_variables(sources: Sources, spec: &Spec, spots: &[Spot]) -> Result<()> {
    if let Some(spot) = spots.first()
        && let Some(names) = sources.variables(spot)
        && let Some(lacking) =
            spec.variables().into_iter().find(|it| names.iter().all(|name| name != it))
    {
        let names = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
        bail!("{} has no variable `{lacking}`; it has {names}", spot.site.function());
    }
    Ok(())
}

impl Entry {
    fn note_move(&self, from: Option<u32>) {
        if let (Some(from), Some(to)) = (from, self.spots.first()) {
            let (number, to) = (self.spec.number, to.site.section().line());
            status::note(format_args!(
                "line {from} has no probe, so breakpoint {number} is on line {to}"
            ));
        }
    }

    fn describe(&self, sources: Sources) -> String {
        let Spec { target, condition, message, ignore, is_once, is_enabled, .. } = &self.spec;
        let mut text = match (target, self.spots.first()) {
            (Target::Place(_), Some(spot)) => {
                format!("at {} in {}", sources.line_of(spot), spot.site.function())
            }
            (Target::Place(place), None) => format!("at {place} (pending)"),
            (Target::Anywhere, _) => "at any probe".to_owned(),
            (Target::Panic, _) => "on a panic".to_owned(),
            (Target::Error, _) => "on an `Err`".to_owned(),
            (Target::Event(name), _) => format!("on the event `{name}`"),
            (Target::AllEvents, _) => "on any panic, `Err` or event".to_owned(),
        };
        if let Some(message) = message {
            let _ = write!(text, " logs \"{message}\"");
        }
        if let Some(condition) = condition {
            let _ = write!(text, " if {condition}");
        }
        if *ignore > 0 {
            let _ = write!(text, ", ignoring {ignore}");
        }
        text + if *is_once { ", once" } else { "" } + if *is_enabled { "" } else { ", disabled" }
    }
}
