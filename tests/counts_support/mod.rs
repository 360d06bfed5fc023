//! Lists a function's probes with their source and counts, to compare with a known answer.

#![allow(dead_code, reason = "each test crate uses a part")]

use probe_core::{Counts, Probe, Scope, SourceSection, SyntaxTag};
use std::path::Path;
use std::task::{Context, Poll, Waker};

/// What ran on this thread during some work.
pub struct Run(pub Counts);

impl Run {
    pub fn of<T>(work: impl FnOnce() -> T) -> Self {
        let scope = Scope::current_thread();
        work();
        Self(scope.counts())
    }

    /// Lines such as `let n = 1; -> Let 2`.
    pub fn statements(&self, function: &str) -> Vec<String> {
        self.list(function, |probe| probe.is_tagged(SyntaxTag::Statement))
    }

    /// Lines such as `if n > 0 -> Then 2, Else 1`, for branches and conditions.
    pub fn outcomes(&self, function: &str) -> Vec<String> {
        self.list(function, |probe| probe.site().outcome().is_some())
    }

    pub fn all(&self, function: &str) -> Vec<String> {
        self.list(function, |_| true)
    }

    /// One line for each section, in source order.
    fn list(&self, function: &str, select: impl Fn(Probe) -> bool) -> Vec<String> {
        let mut probes = probes_of(function);
        probes.retain(|probe| select(*probe));
        let line = |together: &[Probe]| {
            let counts: Vec<String> = together.iter().map(|probe| self.count(*probe)).collect();
            format!("{} -> {}", first_line(together[0].section()), counts.join(", "))
        };
        probes.chunk_by(|a, b| a.section() == b.section()).map(line).collect()
    }

    fn count(&self, probe: Probe) -> String {
        match probe.site().outcome() {
            Some(outcome) => format!("{outcome:?} {}", self.0.get(probe)),
            None => format!("{} {}", probe.kind(), self.0.get(probe)),
        }
    }
}

/// The probes of the function whose name ends in `::function`, in source order.
pub fn probes_of(function: &str) -> Vec<Probe> {
    let mut probes = probe_core::probes();
    probes.retain(|probe| probe.function().ends_with(&format!("::{function}")));
    probes.sort_by_key(|probe| {
        let section = probe.section();
        (section.start(), std::cmp::Reverse(section.end()), probe.site().outcome())
    });
    probes
}

/// The source of `section`, as far as the end of its first line.
pub fn first_line(section: SourceSection) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(section.file());
    let source = std::fs::read_to_string(path).unwrap();
    let line = source.lines().nth(section.line() as usize - 1).unwrap();
    let end = if section.end_line() == section.line() { section.end_column() } else { u32::MAX };
    line.chars().take(end as usize - 1).skip(section.column() as usize - 1).collect()
}

pub fn block_on<F: Future>(future: F) -> F::Output {
    let mut future = std::pin::pin!(future);
    loop {
        if let Poll::Ready(value) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return value;
        }
    }
}

/// Suspends once.
pub async fn pause() {
    let mut polls = [Poll::Pending, Poll::Ready(())].into_iter();
    std::future::poll_fn(|_| polls.next().unwrap()).await;
}
