//! Finds out from the compiler where a crate's variables can be lent to the debugger.
//!
//! A trial only checks the crate, and after the first, only the functions that still had errors.

use super::call::{Attempt, Call, Messages};
use crate::relay::lessons::{Error, Stored, VARIABLE};
use crate::{files, status};
use anyhow::Result;
use cargo_metadata::diagnostic::Diagnostic;
use std::path::{Path, PathBuf};

/// By then each function with errors has given up its variables, so the cause is elsewhere.
const ROUNDS: usize = 12;

pub struct Lending {
    file: PathBuf,
    lessons: Stored,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Learning,
    Learnt,
    /// The crate is built without variables.
    Abandoned,
}

impl Lending {
    pub fn new(file: &Path) -> Self {
        Self { file: file.to_owned(), lessons: Stored::default(), state: State::Learning }
    }

    /// Like [`Call::attempt`], and tries again for as long as loans may be to blame.
    pub fn attempt(
        &mut self,
        call: &Call,
        may_stand: &mut dyn FnMut(&mut Messages) -> bool,
    ) -> Result<Attempt> {
        let mut builds_without = false;
        loop {
            let errors = if self.state == State::Learning {
                self.apply(call)?.errors_in_checking()?
            } else {
                let attempt = self.apply(call)?.attempt(&mut *may_stand)?;
                let errors = attempt.held.as_ref().map(Messages::errors).unwrap_or_default();
                if let Some(error) = self.lessons.rounds.last().and_then(|it| it.first())
                    && self.state == State::Abandoned
                    && attempt.status.success()
                {
                    let name = call.invocation.value("--crate-name").unwrap_or_default();
                    let why = &error.message;
                    status::note(format_args!(
                        "{name} is debugged without variables, as it does not compile with them: {why}"
                    ));
                }
                if self.state == State::Abandoned || errors.iter().all(|it| it.spans.is_empty()) {
                    return Ok(attempt);
                }
                errors
            };
            let has_repeated = self.learn(&errors);
            if has_repeated && !builds_without {
                builds_without = without_loans(call).errors_in_checking()?.is_empty();
            }
            if has_repeated && !builds_without || self.lessons.rounds.len() > ROUNDS {
                self.state = State::Abandoned;
            }
        }
    }

    /// Returns whether an error is just as it was last time, and so may be the user's own.
    fn learn(&mut self, errors: &[Diagnostic]) -> bool {
        let round =
            Vec::from_iter(errors.iter().filter(|it| !it.spans.is_empty()).map(Error::from));
        self.state = if round.is_empty() { State::Learnt } else { State::Learning };
        let last = self.lessons.rounds.last();
        let has_repeated = last.is_some_and(|last| round.iter().any(|it| last.contains(it)));
        self.lessons.rounds.extend((!round.is_empty()).then_some(round));
        has_repeated
    }

    fn apply(&mut self, call: &Call) -> Result<Call> {
        let mut call = without_loans(call);
        if self.state != State::Abandoned {
            self.lessons.is_trial = self.state == State::Learning;
            files::replace(&self.file, &serde_json::to_vec(&self.lessons)?)?;
            call.variables.push((VARIABLE.into(), files::utf8(&self.file)?.into()));
        }
        Ok(call)
    }
}

/// A loan uses its variable, which would leave an `#[expect(unused)]` unmet.
fn without_loans(call: &Call) -> Call {
    let mut call = call.clone();
    call.invocation.remove("--cap-lints", |_| true);
    call.invocation.add("--cap-lints", "allow");
    call
}
