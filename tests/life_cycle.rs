//! The state machine that all tools share, seen from the hooks of an outside tool.

mod runtime_support;

use probe_core::{Hooks, LifeCycle, NodeKind, Scope, Tally, Tool, ToolError, ToolState};
use probe_tools::NodeExecCounter;
use runtime_support::{elsewhere, guest_probe};
use std::sync::{Arc, Mutex};

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<&'static str>>>);

impl Log {
    fn push(&self, hook: &'static str) {
        self.0.lock().unwrap().push(hook);
    }

    fn take(&self) -> String {
        std::mem::take(&mut *self.0.lock().unwrap()).join(" ")
    }
}

impl Hooks for Log {
    fn start(&mut self, _: &Scope) {
        self.push("start");
    }

    fn stop(&mut self) {
        self.push("stop");
    }

    fn clear(&mut self) {
        self.push("clear");
    }

    fn refresh(&mut self) {
        self.push("refresh");
    }
}

struct Logger(LifeCycle<Log>);

impl Tool for Logger {
    fn life_cycle(&self) -> &LifeCycle<dyn Hooks> {
        &self.0
    }
}

fn logger_in(state: ToolState) -> (Logger, Log) {
    let log = Log::default();
    let tool = Logger(LifeCycle::new(log.clone()));
    match state {
        ToolState::Uninstalled => Ok(()),
        ToolState::Enabled => tool.install(),
        ToolState::Disabled => tool.install().and(tool.disable()),
        ToolState::Disposed => tool.install().and(tool.dispose()),
    }
    .unwrap();
    log.take();
    (tool, log)
}

/// What install, enable, disable, reset and dispose each do to a fresh tool in `state`.
fn steps_from(state: ToolState) -> [String; 5] {
    [Logger::install, Logger::enable, Logger::disable, Logger::reset, Logger::dispose].map(|step| {
        let (tool, log) = logger_in(state);
        let Err(error) = step(&tool) else { return format!("{:?}({})", tool.state(), log.take()) };
        assert_eq!((tool.state(), log.take()), (state, String::new()), "a refusal changes nothing");
        match error {
            ToolError::NotInstalled { .. } => "NotInstalled".into(),
            ToolError::AlreadyInstalled { .. } => "AlreadyInstalled".into(),
            ToolError::Disposed { .. } => "Disposed".into(),
            other => panic!("{other}"),
        }
    })
}

#[test]
fn an_uninstalled_tool_can_only_be_installed() {
    let expected = "Enabled(start) NotInstalled NotInstalled NotInstalled NotInstalled";
    assert_eq!(steps_from(ToolState::Uninstalled).join(" "), expected);
}

#[test]
fn an_enabled_tool_stops_when_it_is_disabled_or_disposed() {
    let expected = "AlreadyInstalled Enabled(refresh) Disabled(stop) Enabled(clear) Disposed(stop)";
    assert_eq!(steps_from(ToolState::Enabled).join(" "), expected);
}

#[test]
fn a_disabled_tool_is_not_stopped_again() {
    let expected = "AlreadyInstalled Enabled(start) Disabled() Disabled(clear) Disposed()";
    assert_eq!(steps_from(ToolState::Disabled).join(" "), expected);
}

#[test]
fn a_disposed_tool_refuses_everything() {
    assert_eq!(steps_from(ToolState::Disposed), ["Disposed"; 5]);
}

#[test]
fn dropping_a_tool_stops_it_only_if_it_is_enabled() {
    use ToolState::{Disabled, Disposed, Enabled, Uninstalled};
    let hooks = [Uninstalled, Enabled, Disabled, Disposed].map(|state| {
        let (tool, log) = logger_in(state);
        drop(tool);
        log.take()
    });
    assert_eq!(hooks, ["", "stop", "", ""]);
}

#[test]
fn start_and_stop_alternate_when_threads_switch_one_tool() {
    let (tool, log) = logger_in(ToolState::Disabled);
    std::thread::scope(|threads| {
        for _ in 0..4 {
            threads.spawn(|| (0..500).for_each(|_| tool.enable().and(tool.disable()).unwrap()));
        }
    });
    let log = log.take().replace(" refresh", "");
    assert!(log.starts_with("start stop"));
    assert_eq!(log.replace("start stop", "").trim(), "");
}

#[test]
fn an_error_names_the_tool_and_the_remedy() {
    let error = logger_in(ToolState::Uninstalled).0.enable().unwrap_err();
    assert_eq!(error.to_string(), "life_cycle::Logger is not installed: call `install` first");
}

#[test]
#[should_panic = "call `current_thread` before `install`"]
fn an_installed_tool_cannot_be_narrowed() {
    let _ = NodeExecCounter::for_test().current_thread();
}

#[test]
fn a_narrow_tool_watches_the_thread_that_installed_it() {
    let (counter, probe) = (NodeExecCounter::new().current_thread(), guest_probe());
    elsewhere(|| {
        counter.install().unwrap();
        probe.hit();
    });
    counter.disable().and(counter.enable()).unwrap();
    probe.hit();
    assert_eq!(counter.count(NodeKind::Call), 1);
}

#[test]
fn a_tool_that_is_reset_while_disabled_stays_empty_until_it_is_enabled() {
    let (counter, probe) = (NodeExecCounter::for_test(), guest_probe());
    probe.hit();
    counter.disable().and(counter.reset()).unwrap();
    probe.hit();
    assert_eq!(counter.count(NodeKind::Call), 0);
    counter.enable().unwrap();
    probe.hit();
    assert_eq!(counter.count(NodeKind::Call), 1);
}

#[derive(Default)]
struct Outsider {
    life_cycle: LifeCycle<Tally>,
}

probe_core::impl_tool!(Outsider);

#[test]
fn the_helper_gives_an_outside_tool_the_constructors_of_ours() {
    let probe = guest_probe();
    let tools = [Outsider::new(), Outsider::new().current_thread(), Outsider::for_test()];
    let states = tools.each_ref().map(Tool::state);
    assert_eq!(states, [ToolState::Uninstalled, ToolState::Uninstalled, ToolState::Enabled]);
    tools[0].install().and(tools[1].install()).unwrap();
    probe.hit();
    elsewhere(|| probe.hit());
    let count = |tool: Outsider| tool.life_cycle.with(|tally, _| tally.counts().get(probe));
    assert_eq!(tools.map(count), [2, 1, 1]);
}
