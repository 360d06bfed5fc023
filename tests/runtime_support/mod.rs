//! What the tests of the runtime share.

#![allow(dead_code, reason = "each test crate uses a part")]

use probe_core::{NodeKind, Probe, Site, SourceSection};
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

/// A new statement probe without a section.
pub fn guest_probe() -> Probe {
    probe_core::insert_probe(Site::new(NodeKind::Call, "guest"))
}

/// A new probe that starts at a `(line, column)` of `file`.
pub fn insert_at(site: Site, file: &'static str, start: (u32, u32)) -> Probe {
    let section = SourceSection::new(file, start, (start.0, start.1 + 1));
    probe_core::insert_probe(site.with_section(section))
}

/// The last component of the name of the probe's function.
pub fn short_name(probe: Probe) -> &'static str {
    probe.function().rsplit("::").next().unwrap()
}

/// The probes of the function whose name ends with `name`, in source order.
pub fn probes_of(name: &str) -> Vec<Probe> {
    let mut probes = probe_core::probes();
    probes.retain(|&probe| short_name(probe) == name);
    probes.sort_by_key(|probe| probe.section().start());
    assert!(!probes.is_empty(), "`{name}` has no probes");
    probes
}

/// A future that is pending once.
pub fn pause() -> impl Future<Output = ()> {
    let mut is_first = true;
    std::future::poll_fn(move |context| {
        context.waker().wake_by_ref();
        if std::mem::take(&mut is_first) { Poll::Pending } else { Poll::Ready(()) }
    })
}

/// Polls once on this thread.
pub fn poll<F: Future + ?Sized>(future: &mut Pin<Box<F>>) -> Poll<F::Output> {
    future.as_mut().poll(&mut Context::from_waker(Waker::noop()))
}

/// Runs `work` on a new thread and waits until that thread has gone, destructors and all.
pub fn elsewhere<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|threads| threads.spawn(work).join().unwrap())
}

/// Calls a closure when it is dropped.
pub struct OnDrop<F: FnMut()>(pub F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}
