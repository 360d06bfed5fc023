//! The debugger, driven by scripted handlers.

mod breakpoints;
mod descriptions;
mod events;
mod places;
mod program;
mod stacks;
mod stepping;
mod threads;

use probe_core::Probe;
use probe_tools::Debugger;
use probe_tools::debugger::{Break, BreakpointId, Frame, Place, Resume, Stop};
use std::sync::mpsc::{self, Receiver};

/// A debugger on the calling thread that answers its stops from a list, and then continues.
struct Script {
    debugger: Debugger,
    stops: Receiver<String>,
}

impl Script {
    fn bare(answers: &[Resume]) -> Self {
        let ((log, stops), mut answers) = (mpsc::channel(), Vec::from(answers).into_iter());
        let debugger = Debugger::for_test().with_handler(move |stop| {
            log.send(describe(stop)).unwrap();
            answers.next().unwrap_or(Resume::Continue)
        });
        Self { debugger, stops }
    }

    fn with_stacks(answers: &[Resume]) -> Self {
        let Self { debugger, stops } = Self::bare(answers);
        Self { debugger: debugger.with_stacks(), stops }
    }

    fn add(&self, request: impl Into<Break>) -> BreakpointId {
        self.debugger.breakpoints().add(request).unwrap().id()
    }

    fn stops(&self) -> Vec<String> {
        assert_eq!(self.debugger.panics(), 0);
        self.stops.try_iter().collect()
    }
}

/// Such as `Step: double(n = 1)@twice < sum@add`.
fn describe(stop: &Stop) -> String {
    let frame = |frame: &Frame| {
        let arguments: Vec<_> = frame.arguments().iter().map(|it| it.text.as_str()).collect();
        let name = frame.function().rsplit("::").next().unwrap();
        let call = if arguments.is_empty() {
            name.to_owned()
        } else {
            format!("{name}({})", arguments.join(", "))
        };
        format!("{call}@{}", label_of(frame.current()))
    };
    let value = stop.value().map(|value| format!(" {value}")).unwrap_or_default();
    let frames: Vec<_> = stop.frames().iter().map(frame).collect();
    format!("{:?}{value}: {}", stop.reason(), frames.join(" < "))
}

const SOURCE: &str = include_str!("program.rs");

/// The comment at the end of the probe's line, or else `entry`.
fn label_of(probe: Probe) -> &'static str {
    let line = SOURCE.lines().nth((probe.section().line() as usize).wrapping_sub(1));
    line.and_then(|line| line.split_once("// ")).map_or("entry", |(_, label)| label)
}

fn line_of(label: &str) -> u32 {
    SOURCE.lines().position(|line| line.ends_with(&format!("// {label}"))).unwrap() as u32 + 1
}

fn at(label: &str) -> Place {
    Place::line(("debugger/program.rs", line_of(label)))
}
