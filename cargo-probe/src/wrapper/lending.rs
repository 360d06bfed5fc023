//! Finds out from the compiler where a crate's variables can be lent to the debugger.
//!
//! A trial only checks the crate, and after the first, only the functions that still had errors.
//! Processors that Cargo has to spare share a trial, or begin the real build beside one.

use super::call::{Attempt, Call, Check, Messages};
use crate::relay::lessons::{Error, Stored, VARIABLE};
use crate::{files, status};
use anyhow::Result;
use cargo_metadata::diagnostic::Diagnostic;
use jobserver::Acquired;
use std::collections::BTreeSet;
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

/// By then each function with errors has given up its variables, so the cause is elsewhere.
const ROUNDS: usize = 12;
/// Each compiler still reads all of the crate, so more would gain little.
const MOST_HELPERS: usize = 3;
/// After so few errors, or after two trials, the next is likely to be the last, and has little to share.
const FEW: usize = 12;
/// Until then, a trial is worth starting again with a helper. One often comes, because Cargo starts
/// on a crate while its dependencies still generate code.
const YOUNG: Duration = Duration::from_millis(400);

/// Like [`Call::attempt`], and tries again for as long as loans may be to blame. The rewriter reads
/// the errors so far from files beside `shadow`.
pub fn attempt(
    call: &Call,
    shadow: &Path,
    may_stand: &mut dyn FnMut(&mut Messages) -> bool,
) -> Result<Attempt> {
    // SAFETY: nothing else in this process owns the descriptors that Cargo has named.
    let jobs = unsafe { jobserver::Client::from_env() };
    let mut plain = call.clone();
    plain.silence_lints();
    // It slows a first build by a tenth, and cannot spare a later one its trials.
    plain.invocation.forgo_incremental();
    let (mut course, mut builds_plain) =
        (Course { plain: &plain, shadow, rounds: Vec::new() }, false);
    loop {
        let mut spare = jobs.iter().cycle().map_while(|jobs| jobs.try_acquire().ok()?);
        let is_near_end = match &course.rounds[..] {
            [] => false,
            [first] => first.len() <= FEW,
            _ => true,
        };
        // To stop a wrapper of the user's may leave its compiler running.
        let early = (is_near_end && plain.programs.len() == 1).then(|| spare.next()).flatten();
        let started = early.as_ref().map(|_| course.call(None)?.start()).transpose()?;
        let mut errors = if is_near_end {
            placed(course.call(Some((0, 1)))?.check()?.errors()?)
        } else {
            course.shared_trial(|| Vec::from_iter(spare.by_ref().take(MOST_HELPERS)))?
        };
        drop(early);
        if errors.is_empty() {
            let started = started.map_or_else(|| course.call(None)?.start(), Ok)?;
            let attempt = started.finish(&mut *may_stand)?;
            errors = placed(attempt.held.iter().flat_map(Messages::errors));
            if errors.is_empty() {
                return Ok(attempt);
            }
        } else {
            drop(started);
        }
        // An error that is just as it was last time may be the user's own.
        let last = course.rounds.last();
        let is_suspect = !builds_plain && last.is_some_and(|last| !last.is_disjoint(&errors));
        builds_plain |= is_suspect && plain.check()?.errors()?.is_empty();
        if is_suspect && !builds_plain || course.rounds.len() == ROUNDS {
            return without_variables(&plain, &errors, may_stand);
        }
        course.rounds.push(errors);
    }
}

fn without_variables(
    plain: &Call,
    errors: &BTreeSet<Error>,
    may_stand: &mut dyn FnMut(&mut Messages) -> bool,
) -> Result<Attempt> {
    let attempt = plain.attempt(may_stand)?;
    if let Some(Error { message, .. }) = errors.first().filter(|_| attempt.status.success()) {
        let name = plain.invocation.value("--crate-name").unwrap_or_default();
        status::note(format_args!(
            "{name} is debugged without variables, as it does not compile with them: {message}"
        ));
    }
    Ok(attempt)
}

fn placed(errors: impl IntoIterator<Item = Diagnostic>) -> BTreeSet<Error> {
    errors.into_iter().filter(|it| !it.spans.is_empty()).map(|it| Error::from(&it)).collect()
}

/// The attempts on one crate so far.
struct Course<'a> {
    plain: &'a Call,
    shadow: &'a Path,
    rounds: Vec<BTreeSet<Error>>,
}

impl Course<'_> {
    /// `recruit` takes the processors that are spare at that moment.
    fn shared_trial(&self, mut recruit: impl FnMut() -> Vec<Acquired>) -> Result<BTreeSet<Error>> {
        let (start, mut helpers) = (Instant::now(), recruit());
        let mut checks = self.share(helpers.len())?;
        while helpers.is_empty() && start.elapsed() < YOUNG && !checks[0].has_ended()? {
            thread::sleep(YOUNG / 40);
            helpers = recruit();
            if !helpers.is_empty() {
                checks.clear();
                checks = self.share(helpers.len())?;
            }
        }
        thread::scope(|scope| {
            let shares = Vec::from_iter(checks.into_iter().map(|it| scope.spawn(|| it.errors())));
            let errors = shares.into_iter().map(|it| it.join().expect("it does not panic"));
            Ok(placed(errors.collect::<Result<Vec<_>>>()?.concat()))
        })
    }

    fn share(&self, helpers: usize) -> Result<Vec<Check>> {
        let compilers = 1 + helpers as u64;
        (0..compilers).map(|index| self.call(Some((index, compilers)))?.check()).collect()
    }

    /// One share of a trial, or else the real build.
    fn call(&self, share: Option<(u64, u64)>) -> Result<Call> {
        let index = share.map(|(index, _)| index.to_string()).unwrap_or_default();
        let (file, mut call) =
            (self.shadow.with_extension(format!("lessons{index}")), self.plain.clone());
        let stored: Stored<_> = (&self.rounds, share);
        files::replace(&file, &serde_json::to_vec(&stored)?)?;
        call.variables.push((VARIABLE.into(), files::utf8(&file)?.into()));
        Ok(call)
    }
}
