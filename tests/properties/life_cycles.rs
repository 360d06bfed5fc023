//! Random life-cycle calls on every tool, between random amounts of work.

use fastrand::Rng;
use probe_core::{NodeKind, Probe, Tool, ToolError, ToolState, probe};
use probe_tools::debugger::{Break, Place};
use probe_tools::{CoverageTracker, Debugger, LineToProbesMap, NodeExecCounter, Profiler, Tracer};

#[probe]
fn cycled() {}

fn entry() -> Probe {
    probe_core::probes().into_iter().find(|probe| probe.function().ends_with("::cycled")).unwrap()
}

/// A tool, and how many calls it says that it saw.
struct Subject {
    name: &'static str,
    tool: std::rc::Rc<dyn Tool>,
    /// `None` for a tool that does not count.
    calls: Box<dyn Fn() -> Option<u64>>,
    model: Model,
}

fn subject<T: Tool + 'static>(tool: T, calls: fn(&T) -> Option<u64>) -> Subject {
    let (name, tool) = (std::any::type_name::<T>(), std::rc::Rc::new(tool));
    let model = Model { state: ToolState::Uninstalled, calls: 0 };
    Subject { name, tool: tool.clone(), calls: Box::new(move || calls(&tool)), model }
}

const KINDS: usize = 8;

fn new_subject(kind: usize) -> Subject {
    let profiled = |tool: &Profiler| {
        Some(tool.snapshot().function("cycled").map_or(0, |function| function.calls()))
    };
    let stopped = |debugger: Debugger| {
        debugger.breakpoints().add(Break::at(Place::function("cycled"))).unwrap();
        subject(debugger.current_thread(), |tool| Some(tool.breakpoints().list()[0].hits()))
    };
    match kind {
        0 => subject(NodeExecCounter::new().current_thread(), |tool| {
            Some(tool.count(NodeKind::Function))
        }),
        1 => subject(CoverageTracker::new().current_thread(), |tool| {
            Some(tool.line_count(entry().section()).unwrap_or(0))
        }),
        2 => subject(Tracer::new().current_thread(), |tool| {
            Some(tool.snapshot().entries().len() as u64 / 2)
        }),
        3 => subject(Profiler::new().current_thread(), profiled),
        4 => subject(Profiler::new().aggregate().current_thread(), profiled),
        5 => stopped(Debugger::new()),
        6 => stopped(Debugger::new().with_stacks()),
        _ => subject(LineToProbesMap::new().current_thread(), |_| None),
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Step {
    Install,
    Enable,
    Disable,
    Reset,
    Dispose,
}

/// The table in the documentation of `Tool`.
struct Model {
    state: ToolState,
    calls: u64,
}

impl Model {
    fn step(&mut self, step: Step) -> Result<(), &'static str> {
        match (self.state, step) {
            (ToolState::Disposed, _) => return Err("disposed"),
            (ToolState::Uninstalled, Step::Install) => self.state = ToolState::Enabled,
            (ToolState::Uninstalled, _) => return Err("not installed"),
            (_, Step::Install) => return Err("already installed"),
            (_, Step::Enable) => self.state = ToolState::Enabled,
            (_, Step::Disable) => self.state = ToolState::Disabled,
            (_, Step::Reset) => self.calls = 0,
            (_, Step::Dispose) => self.state = ToolState::Disposed,
        }
        Ok(())
    }
}

fn take(tool: &dyn Tool, step: Step) -> Result<(), &'static str> {
    let result = match step {
        Step::Install => tool.install(),
        Step::Enable => tool.enable(),
        Step::Disable => tool.disable(),
        Step::Reset => tool.reset(),
        Step::Dispose => tool.dispose(),
    };
    result.map_err(|error| match error {
        ToolError::NotInstalled { .. } => "not installed",
        ToolError::AlreadyInstalled { .. } => "already installed",
        ToolError::Disposed { .. } => "disposed",
        other => panic!("{other}"),
    })
}

#[test]
fn tools_side_by_side_each_follow_the_model() {
    use Step::{Disable, Dispose, Enable, Install, Reset};
    const STEPS: [Step; 9] =
        [Install, Install, Enable, Enable, Enable, Disable, Disable, Reset, Dispose];
    let mut have_counted = [false; KINDS - 1];
    for seed in 0..12 {
        let mut random = Rng::with_seed(seed);
        // With few tools, a profiler is often the only listener and takes its shortest way.
        let mut kinds = Vec::from_iter((0..=seed % 6).map(|_| random.usize(..KINDS)));
        let mut subjects = Vec::from_iter(kinds.iter().copied().map(new_subject));
        for turn in 0..200 {
            let (at, step) = (random.usize(..subjects.len()), random.choice(STEPS).unwrap());
            let Subject { name, tool, model, .. } = &mut subjects[at];
            assert_eq!(take(&**tool, step), model.step(step), "{name}: {step:?}, {seed}/{turn}");

            // The work is on this thread, on one that has a tool's scope, or on one that has none.
            let (calls, place) = (random.u64(..40), random.u32(..5));
            let work = move || (0..calls).for_each(|_| cycled());
            match place {
                0 => std::thread::spawn(tool.scope().wrap(work)).join().unwrap(),
                1 => std::thread::spawn(work).join().unwrap(),
                _ => work(),
            }
            for (index, Subject { name, tool, calls: seen, model }) in (0..).zip(&mut subjects) {
                let is_in_scope = place > 1 || place == 0 && index == at;
                if is_in_scope && model.state == ToolState::Enabled {
                    model.calls += calls;
                }
                assert_eq!(tool.state(), model.state, "{name}, {seed}/{turn}");
                // Reading may tidy a tool up, so some turns go without.
                if let Some(seen) = random.bool().then(seen).flatten() {
                    assert_eq!(seen, model.calls, "{name}, {seed}/{turn}");
                    have_counted[kinds[index]] |= seen > 0;
                }
            }
            let odds = if subjects[at].model.state == ToolState::Disposed { 3 } else { 30 };
            if random.u32(..odds) == 0 {
                kinds[at] = random.usize(..KINDS);
                subjects[at] = new_subject(kinds[at]);
            }
        }
    }
    assert_eq!(have_counted, [true; KINDS - 1]);
}
