//! Tells debuggers of a panic before anything unwinds, from the process's panic hook.

use crate::lock;
use probe_core::{events_are_off, without_events};
use std::panic::{self, PanicHookInfo};
use std::sync::{Arc, Mutex, Once, Weak};

pub(super) trait Watcher: Send + Sync + 'static {
    fn hear_panic(self: Arc<Self>, message: &str);
}

static WATCHERS: Mutex<Vec<Weak<dyn Watcher>>> = Mutex::new(Vec::new());

/// Tells `watcher` of panics for as long as it lives. A repeat does nothing.
pub(super) fn watch(watcher: &Arc<impl Watcher>) {
    static HOOKED: Once = Once::new();
    // A panicking thread may not change the hook.
    if !std::thread::panicking() {
        HOOKED.call_once(|| {
            let earlier = panic::take_hook();
            panic::set_hook(Box::new(move |panic| {
                earlier(panic);
                // Otherwise it is a tool's panic, and the thread may hold that tool's locks.
                if !events_are_off() {
                    without_events(|| tell(panic));
                }
            }));
        });
    }
    let new = Arc::downgrade(watcher) as Weak<_>;
    let mut watchers = lock(&WATCHERS);
    watchers.retain(|old| old.strong_count() > 0 && !Weak::ptr_eq(old, &new));
    watchers.push(new);
}

fn tell(panic: &PanicHookInfo<'_>) {
    let watchers: Vec<_> = lock(&WATCHERS).iter().filter_map(Weak::upgrade).collect();
    let message = panic.to_string().replacen(":\n", ": ", 1);
    watchers.into_iter().for_each(|watcher| watcher.hear_panic(&message));
}
