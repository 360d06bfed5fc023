//! Turns a stop into plain data for the prompt.

use super::super::session::kind;
use super::protocol::{Cause, Frame, Snapshot, Spot};
use probe_core::Probe;
use probe_tools::debugger::{Reason, Stop};

pub fn snapshot(stop: &Stop, hit: Vec<u32>) -> Snapshot {
    let frames = stop.frames().iter().map(|frame| Frame {
        spot: spot(frame.current()),
        arguments: frame.arguments().iter().map(ToString::to_string).collect(),
    });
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
        spot: stop.probe().map(spot),
        value: stop.value().map(str::to_owned),
        last_error: stop.last_error().map(str::to_owned),
        thread: stop.thread(),
        thread_name: std::thread::current().name().map(str::to_owned),
        frames: frames.collect(),
    }
}

pub fn spot(probe: Probe) -> Spot {
    let at = probe.section();
    Spot {
        id: probe.id().get(),
        kind: probe.site().event_name().map_or_else(|| kind(probe), |it| format!("Event `{it}`")),
        function: probe.function().to_owned(),
        file: at.file().to_owned(),
        line: at.line(),
        column: at.column(),
    }
}
