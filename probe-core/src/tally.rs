//! The hooks of a tool that counts.

use crate::{Counts, Hooks, Scope};

/// Gathers execution counts while its tool is enabled.
///
/// It only takes differences between snapshots, so any number of tallies add nothing to the cost
/// of a probe. A counting tool is a [`LifeCycle<Tally>`](crate::LifeCycle) and a way to present
/// [`Tally::counts`].
#[derive(Debug, Default)]
pub struct Tally {
    gathered: Counts,
    /// While enabled: the scope, and its counts when the tally last started.
    running: Option<(Scope, Counts)>,
}

impl Tally {
    /// What ran while the tool was enabled, since its last reset.
    pub fn counts(&self) -> Counts {
        let Some((scope, at_start)) = &self.running else { return self.gathered.clone() };
        let mut counts = scope.counts().since(at_start);
        counts.merge(&self.gathered);
        counts
    }
}

impl Hooks for Tally {
    fn start(&mut self, scope: &Scope) {
        self.running = Some((scope.clone(), scope.counts()));
    }

    fn stop(&mut self) {
        self.gathered = self.counts();
        self.running = None;
    }

    fn clear(&mut self) {
        self.gathered = Counts::default();
        if let Some((scope, at_start)) = &mut self.running {
            *at_start = scope.counts();
        }
    }
}
