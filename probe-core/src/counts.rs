//! A snapshot of counters.

use crate::counting::UnitRef;
use crate::{Decision, Probe};

/// How often each probe had run when the snapshot was taken.
///
/// It is exact for every execution that happened before the snapshot: on this thread, or on one
/// that has since been joined or has otherwise synchronised with it.
#[derive(Clone, Debug, Default)]
pub struct Counts {
    by_slot: Vec<u64>,
}

impl Counts {
    /// How often `probe` began.
    pub fn get(&self, probe: Probe) -> u64 {
        self.in_slot(probe.0.unit, probe.0.slot)
    }

    /// How often each of the decision's [paths](crate::DecisionSite::paths) was taken to its end.
    pub fn paths(&self, decision: Decision) -> Vec<u64> {
        decision.0.slots.iter().map(|&slot| self.in_slot(decision.0.unit, slot)).collect()
    }

    fn in_slot(&self, unit: UnitRef, slot: u32) -> u64 {
        self.by_slot.get((unit.first_slot() + slot) as usize).copied().unwrap_or(0)
    }

    /// Every probe in the process with its count, in order of id. Those that never ran have 0.
    pub fn iter(&self) -> impl Iterator<Item = (Probe, u64)> + '_ {
        crate::probes().into_iter().map(|probe| (probe, self.get(probe)))
    }

    /// What was counted after `earlier` was taken.
    #[must_use]
    pub fn since(mut self, earlier: &Counts) -> Counts {
        for (count, before) in self.by_slot.iter_mut().zip(&earlier.by_slot) {
            *count = count.saturating_sub(*before);
        }
        self
    }

    /// Adds the counts of `other` to these.
    pub fn merge(&mut self, other: &Counts) {
        self.add(other.by_slot.iter().copied().enumerate());
    }

    /// Takes back what was added.
    pub(crate) fn subtract(&mut self, counters: &[(usize, u64)]) {
        for &(slot, earlier) in counters {
            if let Some(count) = self.by_slot.get_mut(slot) {
                *count = count.saturating_sub(earlier);
            }
        }
    }

    pub(crate) fn add(&mut self, counters: impl Iterator<Item = (usize, u64)>) {
        counters.filter(|&(_, count)| count > 0).for_each(|(slot, count)| {
            if slot >= self.by_slot.len() {
                self.by_slot.resize(slot + 1, 0);
            }
            self.by_slot[slot] += count;
        });
    }
}
