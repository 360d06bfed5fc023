//! One process's breakpoints, under the numbers that the prompt gave them.

use super::protocol::{Report, Spec, Target};
use super::snapshot::spot;
use probe_tools::debugger::{Break, BreakpointId, Breakpoints, Place};
use std::collections::BTreeMap;

pub struct Table {
    breakpoints: Breakpoints,
    /// The library never reuses an id, and a stop may still name one that was replaced.
    numbers: BTreeMap<u32, u32>,
    /// The hits of the versions that each number had before.
    earlier_hits: BTreeMap<u32, u64>,
}

impl Table {
    pub fn new(breakpoints: Breakpoints) -> Self {
        Self { breakpoints, numbers: BTreeMap::new(), earlier_hits: BTreeMap::new() }
    }

    pub fn set(&mut self, spec: Spec) -> Report {
        self.earlier_hits.insert(spec.number, self.hits(spec.number));
        let old = self.ids(spec.number);
        let added = wanted(&spec).and_then(|it| self.breakpoints.add(it).map_err(|e| e.to_string()));
        for id in old {
            self.breakpoints.remove(id);
        }
        match added {
            Ok(added) => {
                self.breakpoints.set_enabled(added.id(), spec.is_enabled);
                self.numbers.insert(added.id().0, spec.number);
                let is_place = matches!(spec.target, Target::Place(_));
                let probes = added.probes().iter().filter(|_| is_place);
                Report::Placed(probes.map(|it| spot(*it)).collect(), added.moved_from())
            }
            Err(why) => Report::Refused(why),
        }
    }

    pub fn remove(&mut self, number: u32) {
        self.earlier_hits.remove(&number);
        for id in self.ids(number) {
            self.breakpoints.remove(id);
        }
    }

    pub fn hits(&self, number: u32) -> u64 {
        let own = self.breakpoints.list().into_iter().filter(|it| self.number(it.id()) == Some(number));
        own.map(|it| it.hits()).chain(self.earlier_hits.get(&number).copied()).sum()
    }

    pub fn number(&self, id: BreakpointId) -> Option<u32> {
        self.numbers.get(&id.0).copied()
    }

    fn ids(&self, number: u32) -> Vec<BreakpointId> {
        self.numbers.iter().filter(|it| *it.1 == number).map(|it| BreakpointId(*it.0)).collect()
    }
}

fn wanted(spec: &Spec) -> Result<Break, String> {
    let mut wanted = match &spec.target {
        Target::Place(text) => Break::at(text.parse::<Place>().map_err(|it| it.to_string())?),
        Target::Anywhere => Break::anywhere(),
        Target::Panic => Break::on_panic(),
        Target::Error => Break::on_error(),
        Target::Event(name) => Break::on_event(name),
        Target::AllEvents => Break::on_all_events(),
    };
    if let Some(condition) = spec.condition.clone() {
        // Without the argument it stops, so that the prompt can say what is wrong.
        wanted = wanted
            .when(move |hit| hit.argument(&condition.argument).is_none_or(|it| condition.holds(&it)));
    }
    let wanted = wanted.ignoring(spec.ignore);
    Ok(if spec.is_once { wanted.once() } else { wanted })
}
