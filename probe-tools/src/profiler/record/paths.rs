//! One thread's call tree.

use super::NONE;
use super::buffer::Buffer;
use crate::profiler::tree::PathSums;

pub(super) const ROOT: u32 = 0;

#[derive(Clone, Copy)]
pub(crate) struct Path {
    pub(crate) probe: u32,
    pub(crate) caller: u32,
    pub(crate) is_untimed: bool,
    pub(crate) calls: u64,
    pub(crate) total: u64,
    first_callee: u32,
    next_sibling: u32,
}

#[derive(Clone)]
pub(crate) struct Paths {
    /// The root comes first, and a caller before its callees.
    pub(crate) all: Buffer<Path>,
    pub(crate) limit: usize,
    /// Calls for whose path there was no room.
    pub(crate) refused: u64,
}

impl Paths {
    pub(super) fn new(limit: usize) -> Self {
        let mut paths = Self { all: Buffer::default(), limit, refused: 0 };
        paths.push(NONE, NONE, NONE);
        paths
    }

    /// Each path but the root, with the id of its probe.
    pub(crate) fn sums(&self) -> impl Iterator<Item = (u32, PathSums)> {
        self.all[1..].iter().map(|&Path { probe, caller, is_untimed, calls, total, .. }| {
            (probe, PathSums { caller: (caller as usize).checked_sub(1), is_untimed, calls, total })
        })
    }

    /// The path of `probe` below `caller`, or `NONE` without room, with `calls` more calls.
    #[inline]
    pub(super) fn enter(&mut self, caller: u32, probe: u32, calls: u64) -> u32 {
        let mut at = self.all.get(caller as usize).map_or(NONE, |caller| caller.first_callee);
        if self.all.get(at as usize).is_none_or(|path| path.probe != probe) {
            at = self.bring_to_front(caller, probe);
        }
        match self.all.get_mut(at as usize) {
            Some(path) => path.calls += calls,
            None => self.refused += calls,
        }
        at
    }

    #[inline]
    pub(super) fn leave(&mut self, path: u32, nanos: u64) {
        if let Some(path) = self.all.get_mut(path as usize) {
            path.total += nanos;
        }
    }

    /// Callees are listed most recent first, so that a loop finds its own early.
    #[inline(never)]
    fn bring_to_front(&mut self, caller: u32, probe: u32) -> u32 {
        let Some(first) = self.all.get(caller as usize).map(|caller| caller.first_callee) else {
            return NONE;
        };
        let (mut previous, mut at) = (NONE, first);
        while let Some(path) = self.all.get(at as usize).filter(|path| path.probe != probe) {
            (previous, at) = (at, path.next_sibling);
        }
        if at != NONE {
            let next = std::mem::replace(&mut self.all[at as usize].next_sibling, first);
            self.all[previous as usize].next_sibling = next;
        } else if self.all.len() <= self.limit {
            at = self.push(caller, probe, first);
        } else {
            return NONE;
        }
        self.all[caller as usize].first_callee = at;
        at
    }

    fn push(&mut self, caller: u32, probe: u32, next_sibling: u32) -> u32 {
        self.all.push(Path {
            probe,
            caller,
            is_untimed: false,
            calls: 0,
            total: 0,
            first_callee: NONE,
            next_sibling,
        });
        self.all.len() as u32 - 1
    }
}
