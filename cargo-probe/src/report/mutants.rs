//! The mutants of a report, and what the tests made of each.

pub use crate::source::Edit;

use super::Runner;
use probe_core::__private::model::MutantKind;
use probe_core::SourceSection;
use probe_tools::coverage::Ratio;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default)]
pub struct Mutation {
    /// In the order of their files and places.
    pub mutants: Vec<Mutant>,
    /// Every test, by the index that mutants give. A whole program without libtest is one.
    pub tests: Vec<Runner>,
    pub has_doc_tests: bool,
    /// K and N, if these are only the mutants of `--shard K/N`.
    pub shard: Option<(u32, u32)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mutant {
    /// It outlasts edits to other lines.
    pub id: String,
    pub kind: MutantKind,
    pub function: &'static str,
    /// What it changes: an operator, a condition, a statement, or the braces of a body.
    pub section: SourceSection,
    /// Such as "replace `<` with `<=`". Code stands between backticks, and is never the user's.
    pub description: String,
    /// The change as a person would write it.
    pub shown: Edit,
    /// The change in a form that compiles whenever the mutant did, and moves no line. For a
    /// statement that is `if false { .. }`, because others may need it to infer a type.
    pub exact: Edit,
    /// The tests that reach it, or may, in order.
    pub tests: Vec<u32>,
    pub verdict: Verdict,
}

/// The tests are indices into [`Mutation::tests`]. Files of results store a variant by its order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    /// This test failed or crashed.
    Caught(u32),
    /// This test ran out of steps or of time. That counts as caught.
    TimedOut(u32),
    /// All its tests passed.
    Survived,
    /// No test reaches it.
    Unreached,
    /// No test failed, but a rebuild with it might be caught. That counts as not caught.
    Undecided(Doubt),
    /// It does not compile, or not beside the original. It is in no score.
    Unbuilt,
    /// It has not been run, because its shard is missing.
    Pending,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Doubt {
    /// Its code may also run during the build, where no mutant acts.
    InBuild,
    /// It was left out with others, of which one broke the build.
    Suspected,
}

impl Verdict {
    pub fn is_caught(self) -> bool {
        matches!(self, Self::Caught(_) | Self::TimedOut(_))
    }
}

impl Mutation {
    pub fn in_file(&self, path: &str) -> impl Iterator<Item = &Mutant> {
        self.mutants.iter().filter(move |mutant| mutant.section.file() == path)
    }

    pub fn score(&self) -> Ratio {
        score(&self.mutants)
    }
}

/// How many are caught, of those that were built.
pub fn score<'a>(mutants: impl IntoIterator<Item = &'a Mutant>) -> Ratio {
    let built = mutants.into_iter().filter(|mutant| mutant.verdict != Verdict::Unbuilt);
    Ratio::of(built.map(|mutant| u64::from(mutant.verdict.is_caught())))
}
