//! Suspended calls, which any thread may resume.

use super::recorder::Call;
use dashmap::DashMap;

#[derive(Default)]
pub(super) struct Parking(DashMap<u64, Parked>);

#[derive(Clone, Copy)]
pub(super) struct Parked {
    pub(super) call: Call,
    /// The span that was open inside it, and is to be resumed with it.
    pub(super) inner: Option<u64>,
}

impl Parking {
    /// Parks nested calls, given innermost first.
    pub(super) fn park(&self, calls: &[Call]) {
        let mut inner = None;
        for &call in calls {
            self.0.insert(call.id, Parked { call, inner });
            inner = Some(call.id);
        }
    }

    pub(super) fn take(&self, id: u64) -> Option<Parked> {
        self.0.remove(&id).map(|(_, parked)| parked)
    }

    pub(super) fn calls(&self) -> Vec<Call> {
        self.0.iter().map(|parked| parked.call).collect()
    }
}
