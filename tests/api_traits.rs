//! The traits that users may rely on. Most of this is checked by the compiler and by Clippy.

use probe_core::{Decision, Probe, probe};
use probe_tools::{coverage, debugger, profiler, tracer};
use std::collections::{BTreeSet, HashSet};
use std::error::Error;
use std::fmt::Debug;

macro_rules! implement {
    ([$($bounds:tt)*]: $($type:ty),+ $(,)?) => {{
        fn check<T: $($bounds)*>() {}
        $(check::<$type>();)+
    }};
}

#[test]
fn tools_data_and_errors_can_go_to_other_threads() {
    implement!([Debug + Default + Send + Sync + probe_core::Tool]:
        probe_tools::CoverageTracker, probe_tools::Debugger, probe_tools::LineToProbesMap,
        probe_tools::NodeExecCounter, probe_tools::Profiler, probe_tools::Tracer,
    );
    implement!([Clone + Debug + Send + Sync]:
        Probe, Decision, probe_core::Counts, probe_core::Scope, probe_core::Site, probe_core::Tape,
        probe_core::Skipper,
        probe_tools::ExecCounts, probe_tools::Filter, probe_tools::LineMapSnapshot,
        coverage::CoverageReport, debugger::Breakpoint, debugger::Breakpoints, debugger::Place,
        profiler::Profile, tracer::Groups, tracer::Trace,
    );
    implement!([Debug + Send + Sync]:
        probe_core::Binding, probe_core::Call, debugger::Break, debugger::Stop,
        tracer::ProcessorBinding,
    );
    implement!([Clone + Eq + Error + Send + Sync + 'static]:
        probe_core::ToolError, probe_tools::FileError, probe_tools::FilterError,
        debugger::PlaceError, profiler::FunctionError,
    );
    implement!([Copy + std::panic::UnwindSafe + std::panic::RefUnwindSafe]: Probe, Decision);
}

#[probe]
fn either(a: bool, b: bool) -> bool {
    a || b
}

#[test]
#[deny(clippy::mutable_key_type)]
fn handles_can_be_keys() {
    either(true, false);
    let probes: BTreeSet<Probe> = probe_core::probes().into_iter().collect();
    let twice = [probe_core::decisions(), probe_core::decisions()].concat();
    let decisions: HashSet<Decision> = twice.into_iter().collect();
    assert_eq!((probes.len(), decisions.len()), (probe_core::probes().len(), 1));
}
