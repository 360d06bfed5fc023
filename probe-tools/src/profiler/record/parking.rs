//! Suspended calls, which any thread may resume.

use super::recorder::Call;
use crate::lock;
use std::collections::HashMap;
use std::sync::Mutex;

const SHARDS: usize = 61;

pub(super) struct Parking([Mutex<HashMap<u64, Parked>>; SHARDS]);

#[derive(Clone, Copy)]
pub(super) struct Parked {
    pub(super) call: Call,
    /// The span that was open inside it, and is to be resumed with it.
    pub(super) inner: Option<u64>,
}

impl Parking {
    pub(super) fn new() -> Self {
        Self(std::array::from_fn(|_| Mutex::default()))
    }

    /// Parks nested calls, given innermost first.
    pub(super) fn park(&self, calls: &[Call]) {
        let mut inner = None;
        for &call in calls {
            lock(self.shard(call.id)).insert(call.id, Parked { call, inner });
            inner = Some(call.id);
        }
    }

    pub(super) fn take(&self, id: u64) -> Option<Parked> {
        lock(self.shard(id)).remove(&id)
    }

    pub(super) fn calls(&self) -> Vec<Call> {
        let mut calls = Vec::new();
        self.0.iter().for_each(|shard| calls.extend(lock(shard).values().map(|it| it.call)));
        calls
    }

    fn shard(&self, id: u64) -> &Mutex<HashMap<u64, Parked>> {
        &self.0[(id % SHARDS as u64) as usize]
    }
}
