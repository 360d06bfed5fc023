//! Turns a stop into plain data for the prompt.

use crate::protocol::debug::{Cause, Frame, Snapshot};
use probe_tools::debugger::{Reason, Stop};

pub fn snapshot(stop: &Stop, hit: Vec<u32>) -> Snapshot {
    let frames = stop
        .frames()
        .iter()
        .map(|frame| Frame { spot: frame.current().into(), arguments: frame.arguments().to_vec() });
    Snapshot {
        cause: match stop.reason() {
            Reason::Step => Cause::Step,
            Reason::Returned => Cause::Returned,
            Reason::Panic => Cause::Panic,
            Reason::Error => Cause::Error,
            Reason::Event => Cause::Event,
            _ => Cause::Breakpoint,
        },
        hit,
        spot: stop.probe().map(Into::into),
        value: stop.value().map(str::to_owned),
        last_error: stop.last_error().map(str::to_owned),
        thread: stop.thread(),
        thread_name: std::thread::current().name().map(str::to_owned),
        frames: frames.collect(),
    }
}
