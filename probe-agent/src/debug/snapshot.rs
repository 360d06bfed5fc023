//! Turns a stop into plain data for the prompt.

use super::table::Table;
use crate::protocol::debug::{Cause, Frame, Snapshot};
use probe_tools::debugger::{Reason, Stop};

pub fn snapshot(stop: &Stop, table: &Table) -> Snapshot {
    let hit = Vec::from_iter(stop.breakpoint_ids().iter().filter_map(|id| table.number(*id)));
    Snapshot {
        cause: match stop.reason() {
            Reason::Step => Cause::Step,
            Reason::Returned => Cause::Returned,
            Reason::Panic => Cause::Panic,
            Reason::Error => Cause::Error,
            Reason::Event => Cause::Event,
            _ => Cause::Breakpoint,
        },
        untested: hit.iter().filter_map(|&it| Some((it, table.take_trouble(it)?))).collect(),
        hit,
        spot: stop.probe().map(Into::into),
        value: stop.value().map(str::to_owned),
        last_error: stop.last_error().map(str::to_owned),
        thread: stop.thread(),
        thread_name: std::thread::current().name().map(str::to_owned),
        frames: stop.frames().iter().map(Frame::from).collect(),
    }
}
