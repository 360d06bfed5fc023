//! What every format says of mutants in the same words. Code stands between backticks.

use super::tally::Tally;
use crate::render::review::{clip, on_one_line};
use crate::report::mutants::{Doubt, Mutant, Mutation, Verdict};
use crate::status::counted;
use serde::Serialize;

/// The tests of a mutant can be all of a workspace's. The JSON names each.
const MAX_NAMED_TESTS: usize = 4;
const TEST_NAME_BYTES: usize = 200;

/// Why a mutant is undecided, if it is.
pub fn doubt(verdict: Verdict) -> Option<&'static str> {
    let Verdict::Undecided(doubt) = verdict else { return None };
    Some(match doubt {
        Doubt::InBuild => "this code may also run during the build, where no mutant acts",
        Doubt::Suspected => "it was not run, because it or a mutant near it broke the build",
    })
}

pub fn label(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Caught(_) => "Caught",
        Verdict::TimedOut(_) => "Timed out",
        Verdict::Survived => "Survived",
        Verdict::Unreached => "Not reached",
        Verdict::Undecided(_) => "Undecided",
        Verdict::Unbuilt => "Not built",
        Verdict::Pending => "Pending",
    }
}

/// Such as `src/lib.rs:4:9`, with the path given.
pub fn place(path: &str, mutant: &Mutant) -> String {
    format!("{path}:{}:{}", mutant.section.line(), mutant.section.column())
}

pub fn test_name(mutation: &Mutation, index: u32) -> String {
    match mutation.tests.get(index as usize) {
        Some(test) => on_one_line(&clip(&test.to_string(), TEST_NAME_BYTES)),
        None => format!("test {index}"),
    }
}

/// The tests that ran a mutant and passed.
#[derive(Serialize)]
pub struct Passed {
    /// Such as "7 tests ran it and still passed".
    pub lead: String,
    pub names: Vec<String>,
    /// Such as "and 4 more".
    pub more: Option<String>,
}

impl Passed {
    pub fn of(mutation: &Mutation, mutant: &Mutant) -> Option<Self> {
        let count = mutant.tests.len();
        // "And 1 more" would take the room of its name.
        let named = if count > MAX_NAMED_TESTS { MAX_NAMED_TESTS - 1 } else { count };
        let has_passed = matches!(mutant.verdict, Verdict::Survived | Verdict::Undecided(_));
        (has_passed && count > 0).then(|| Self {
            lead: format!("{} ran it and still passed", counted(count, "test")),
            names: mutant.tests[..named].iter().map(|&test| test_name(mutation, test)).collect(),
            more: (named < count).then(|| format!("and {} more", count - named)),
        })
    }

    /// All of it on one line, with each name as `set` gives it.
    pub fn sentence(&self, set: impl Fn(&str) -> String) -> String {
        let names = Vec::from_iter(self.names.iter().map(|name| set(name))).join(", ");
        let more = self.more.as_ref().map(|more| format!(" {more}")).unwrap_or_default();
        format!("{}: {names}{more}", self.lead)
    }
}

/// What a reader must know to judge the score. None of the user's text is in it.
pub fn caveats(mutation: &Mutation) -> Vec<String> {
    let Tally { pending, undecided, .. } = Tally::of(&mutation.mutants);
    let caveats = [
        mutation.shard.map(|(k, n)| format!("these are only the mutants of shard {k}/{n}")),
        (pending > 0).then(|| {
            let mutants = counted(pending, "mutant");
            format!("{mutants} did not run, because a shard is missing; that counts as not caught")
        }),
        (undecided > 0).then(|| {
            "an undecided mutant counts as not caught, though a rebuild with it might be".to_owned()
        }),
        unbuilt(mutation),
        (!mutation.has_doc_tests).then(|| "doc tests were not run; `--doc-tests` adds them".into()),
    ];
    caveats.into_iter().flatten().collect()
}

pub fn unbuilt(mutation: &Mutation) -> Option<String> {
    match Tally::of(&mutation.mutants).unbuilt {
        0 => None,
        1 => Some("1 mutant could not be built, and is in no score".to_owned()),
        many => Some(format!("{many} mutants could not be built, and are in no score")),
    }
}

/// `words` with a capital and a full stop.
pub fn sentence(words: &str) -> String {
    let mut rest = words.chars();
    let first = String::from_iter(rest.next().map(|first| first.to_ascii_uppercase()));
    format!("{first}{}.", rest.as_str())
}
