//! Stackful coroutines leave a scope in any order, or never.

use corosensei::{Coroutine, Yielder};
use probe_core::{NodeKind, Probe, Scope, Site};

type Task = Coroutine<(), (), ()>;

/// A scope that this thread is not in.
fn elsewhere() -> Scope {
    std::thread::spawn(Scope::current_thread).join().unwrap()
}

/// A task that is suspended inside `scope`, and hits `probe` before it leaves.
fn suspended_in(scope: &Scope, probe: Probe) -> Task {
    let scope = scope.clone();
    let mut task = Task::new(move |yielder: &Yielder<(), ()>, ()| {
        scope.run(|| {
            yielder.suspend(());
            probe.hit();
        });
    });
    task.resume(());
    task
}

fn new_probe() -> Probe {
    probe_core::insert_probe(Site::new(NodeKind::Call, "task"))
}

#[test]
fn scopes_are_left_in_the_order_in_which_they_were_entered() {
    let (probe, scopes) = (new_probe(), [elsewhere(), elsewhere()]);
    let [mut first, mut second] = scopes.each_ref().map(|scope| suspended_in(scope, probe));
    let included = || scopes.each_ref().map(Scope::includes_current_thread);
    first.resume(());
    drop(first);
    assert_eq!(included(), [false, true]);
    second.resume(());
    assert_eq!(included(), [false, false]);
    probe.hit();
    assert_eq!(scopes.map(|scope| scope.counts().get(probe)), [1, 2]);
}

#[test]
fn a_thread_stays_in_a_scope_until_its_last_task_has_left() {
    let (probe, scope) = (new_probe(), elsewhere());
    for mut task in [(); 2].map(|()| suspended_in(&scope, probe)) {
        task.resume(());
    }
    probe.hit();
    assert_eq!(scope.counts().get(probe), 2);
}

#[test]
fn a_task_whose_stack_is_freed_in_a_scope_harms_no_other() {
    let (probe, scope) = (new_probe(), elsewhere());
    let mut task = suspended_in(&elsewhere(), probe);
    // SAFETY: nothing on the task's stack must be dropped.
    unsafe { task.force_reset() };
    drop(task);
    scope.run(|| probe.hit());
    assert_eq!((scope.includes_current_thread(), scope.counts().get(probe)), (false, 1));
}
