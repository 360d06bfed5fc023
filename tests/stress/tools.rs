//! Every tool is driven through its life while threads start, run probes and end.

use crate::beside;
use crate::runtime_support::{elsewhere, pause, poll, probes_of};
use probe_core::{EventKind, NodeKind, Tool, probe};
use probe_tools::debugger::{Break, Place, Resume};
use probe_tools::{
    CoverageTracker, Debugger, Filter, LineToProbesMap, NodeExecCounter, Profiler, Tracer,
};
use std::sync::LazyLock;

#[probe]
mod churned {
    pub fn leaf() {}

    pub fn fail() {
        leaf();
        std::panic::resume_unwind(Box::new(()));
    }

    #[probe(values)]
    pub async fn task(_turn: u32) {
        let _span = probe_core::event_span!("stress", "task");
        super::pause().await;
        leaf();
    }

    pub struct AtThreadEnd;

    impl Drop for AtThreadEnd {
        fn drop(&mut self) {
            leaf();
        }
    }
}

const LEAVES_OF_A_JOB: u64 = 43;

/// Starts a future on a thread that then ends, and finishes it on this one.
fn job() {
    thread_local!(static AT_END: churned::AtThreadEnd = const { churned::AtThreadEnd });
    let mut task = Box::pin(churned::task(1));
    elsewhere(|| {
        AT_END.with(|_| ());
        (0..40).for_each(|_| churned::leaf());
        std::panic::catch_unwind(churned::fail).unwrap_err();
        assert!(poll(&mut task).is_pending());
    });
    assert!(poll(&mut task).is_ready());
}

/// A tool, and how many calls of `leaf` it has seen.
type Watch = Box<dyn Watching + Sync>;

trait Watching {
    fn tool(&self) -> &dyn Tool;
    fn leaves(&self) -> u64;
}

impl<T: Tool> Watching for (T, fn(&T) -> u64) {
    fn tool(&self) -> &dyn Tool {
        &self.0
    }

    fn leaves(&self) -> u64 {
        self.1(&self.0)
    }
}

fn watch<T: Tool + Sync + 'static>(tool: T, leaves: fn(&T) -> u64) -> Watch {
    tool.install().unwrap();
    Box::new((tool, leaves))
}

const KINDS: usize = 7;

fn install(kind: usize) -> Watch {
    // Compiling a pattern takes longer than a job.
    static FILTERS: LazyLock<[Filter; 2]> = LazyLock::new(|| {
        [".*::churned::.*", ".*::churned::leaf"].map(|it| Filter::new().function(it).unwrap())
    });
    let [all, leaf] = FILTERS.clone();
    let profiled = |tool: &Profiler| tool.snapshot().function("leaf").map_or(0, |it| it.calls());
    let debugged = |debugger: Debugger| {
        debugger.breakpoints().add(Break::at(Place::function("churned::leaf"))).unwrap();
        watch(debugger, |tool| {
            assert_eq!(tool.panics(), 0);
            tool.breakpoints().list()[0].hits()
        })
    };
    match kind {
        0 => watch(NodeExecCounter::new().with_filter(leaf), |it| it.count(NodeKind::Function)),
        1 => watch(CoverageTracker::new().with_filter(all), |tool| {
            tool.line_count(probes_of("leaf")[0].section()).unwrap()
        }),
        2 => watch(Tracer::new().with_filter(leaf), |tool| {
            let trace = tool.snapshot();
            trace.entries().iter().filter(|it| it.kind == EventKind::Enter).count() as u64
        }),
        3 => watch(Profiler::new().with_filter(all).with_zone_limit(2000), profiled),
        4 => watch(Profiler::new().with_filter(all).aggregate(), profiled),
        5 => debugged(Debugger::new().with_filter(all)),
        _ => debugged(Debugger::new().with_filter(all).with_handler(|_| Resume::StepInto)),
    }
}

/// Runs jobs while short-lived tools come and go, and checks the `steady` ones afterwards.
fn churn(steady: &[Watch], kinds: &[usize]) {
    // A fixed amount of work, so that a slow machine does not pile up more for the tools to read.
    const JOBS: u64 = 3;
    for &kind in kinds {
        let live_briefly = || {
            let (brief, map) = (install(kind), LineToProbesMap::new());
            let tool = brief.tool();
            map.install().and(map.reset()).and(map.enable()).unwrap();
            tool.disable().and(tool.enable()).and(tool.reset()).unwrap();
            job();
            // Reading in the middle of calls must lose none.
            steady.iter().for_each(|watch| _ = watch.leaves());
            tool.dispose().unwrap();
            assert!(brief.leaves() >= LEAVES_OF_A_JOB, "tool {kind} missed calls");
            assert!(!map.find_probes(probes_of("leaf")[0].section()).is_empty());
        };
        beside(2, |_, _| (0..JOBS).for_each(|_| job()), live_briefly);
    }
    let leaves = kinds.len() as u64 * (2 * JOBS + 1) * LEAVES_OF_A_JOB;
    let seen: Vec<u64> = steady.iter().map(|watch| watch.leaves()).collect();
    assert_eq!(seen, vec![leaves; steady.len()]);
}

#[test]
fn steady_tools_stay_exact_while_others_come_and_go() {
    let kinds: Vec<usize> = (0..KINDS).collect();
    churn(&Vec::from_iter((0..KINDS).map(install)), &kinds.repeat(3));
    // A profiler that is the only listener takes a shorter way, which each other one closes.
    churn(&[install(3)], &kinds.repeat(6));
}
