//! One process's breakpoints, under the numbers that the prompt gave them.

use super::{lock, variables};
use crate::protocol::debug::{Report, Spec, Target};
use probe_tools::debugger::{Break, BreakpointId, Breakpoints, Place, PlaceError};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

pub struct Table {
    breakpoints: Breakpoints,
    /// Never forgotten, because a stop may still name an id that has been replaced.
    numbers: BTreeMap<BreakpointId, u32>,
    rows: BTreeMap<u32, Row>,
}

struct Row {
    id: BreakpointId,
    /// The hits of the versions that it replaced.
    earlier_hits: u64,
    notes: Arc<Notes>,
}

/// What a condition leaves behind.
#[derive(Default)]
struct Notes {
    /// A logpoint counts its own hits, since to the debugger its condition is never true.
    logged: AtomicU64,
    /// Why it could not be tested.
    trouble: Mutex<Option<String>>,
}

impl Table {
    pub fn new(breakpoints: Breakpoints) -> Self {
        Self { breakpoints, numbers: BTreeMap::new(), rows: BTreeMap::new() }
    }

    pub fn set(&mut self, spec: &Spec) -> Report {
        let notes = Arc::<Notes>::default();
        let added =
            match wanted(spec, notes.clone()).and_then(|wanted| self.breakpoints.add(wanted)) {
                Ok(added) => added,
                Err(why) => return Report::Refused(why.to_string()),
            };
        let row = Row { id: added.id(), earlier_hits: self.hits(spec.number), notes };
        self.remove(spec.number);
        self.numbers.insert(row.id, spec.number);
        self.rows.insert(spec.number, row);
        self.enable(spec.number, spec.is_enabled);
        Report::Placed(added.probes().iter().copied().map(Into::into).collect(), added.moved_from())
    }

    pub fn enable(&self, number: u32, is_enabled: bool) {
        if let Some(row) = self.rows.get(&number) {
            self.breakpoints.set_enabled(row.id, is_enabled);
        }
    }

    pub fn remove(&mut self, number: u32) {
        if let Some(row) = self.rows.remove(&number) {
            self.breakpoints.remove(row.id);
        }
    }

    pub fn hits(&self, number: u32) -> u64 {
        let Some(row) = self.rows.get(&number) else { return 0 };
        let own = self.breakpoints.list().into_iter().find(|it| it.id() == row.id);
        row.earlier_hits + row.notes.logged.load(Relaxed) + own.map_or(0, |it| it.hits())
    }

    pub fn take_trouble(&self, number: u32) -> Option<String> {
        lock(&self.rows.get(&number)?.notes.trouble).take()
    }

    pub fn number(&self, id: BreakpointId) -> Option<u32> {
        self.numbers.get(&id).copied()
    }
}

fn wanted(spec: &Spec, notes: Arc<Notes>) -> Result<Break, PlaceError> {
    let mut wanted = match &spec.target {
        Target::Place(text) => Break::at(text.parse::<Place>()?),
        Target::Anywhere => Break::anywhere(),
        Target::Panic => Break::on_panic(),
        Target::Error => Break::on_error(),
        Target::Event(name) => Break::on_event(name),
        Target::AllEvents => Break::on_all_events(),
    };
    let Spec { number, condition, message, ignore, .. } = spec.clone();
    if condition.is_some() || message.is_some() {
        wanted = wanted.when(move |hit| {
            let text_of = &|path: &str| variables::text_at(hit, path);
            match (condition.as_ref().map_or(Ok(true), |it| it.holds(text_of)), &message) {
                (Ok(true), Some(message)) => {
                    if notes.logged.fetch_add(1, Relaxed) >= ignore {
                        super::log(number, message.fill(text_of));
                    }
                    false
                }
                (Ok(holds), _) => holds,
                // It stops, so that the prompt can say what is wrong.
                (Err(why), _) => {
                    *lock(&notes.trouble) = Some(why.to_string());
                    true
                }
            }
        });
    }
    let wanted = wanted.ignoring(spec.ignore);
    Ok(if spec.is_once { wanted.once() } else { wanted })
}
