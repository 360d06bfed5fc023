//! The mutants counted by verdict, by file and by function.

use crate::report::mutants::{Mutant, Mutation, Verdict, score};
use probe_core::SourceSection;
use probe_tools::coverage::Ratio;
use std::collections::HashMap;

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub caught: usize,
    pub timed_out: usize,
    pub survived: usize,
    pub unreached: usize,
    pub undecided: usize,
    pub pending: usize,
    pub unbuilt: usize,
    pub score: Ratio,
}

impl Tally {
    pub fn of(mutants: &[Mutant]) -> Self {
        let mut tally = Self { score: score(mutants), ..Self::default() };
        for mutant in mutants {
            *match mutant.verdict {
                Verdict::Caught(_) => &mut tally.caught,
                Verdict::TimedOut(_) => &mut tally.timed_out,
                Verdict::Survived => &mut tally.survived,
                Verdict::Unreached => &mut tally.unreached,
                Verdict::Undecided(_) => &mut tally.undecided,
                Verdict::Pending => &mut tally.pending,
                Verdict::Unbuilt => &mut tally.unbuilt,
            } += 1;
        }
        tally
    }

    /// The headings and counts of this row. The rare columns are there only if `total` has any.
    pub fn columns(self, total: Self) -> Vec<(&'static str, usize)> {
        let columns = [
            Some(("Caught", self.caught)),
            Some(("Timed out", self.timed_out)),
            Some(("Survived", self.survived)),
            Some(("Not reached", self.unreached)),
            (total.undecided > 0).then_some(("Undecided", self.undecided)),
            (total.pending > 0).then_some(("Pending", self.pending)),
            Some(("Not built", self.unbuilt)),
        ];
        columns.into_iter().flatten().collect()
    }
}

/// The files that have mutants, each with its own.
pub fn by_file(mutation: &Mutation) -> impl Iterator<Item = (&'static str, &[Mutant])> {
    let files = mutation.mutants.chunk_by(|a, b| a.section.file() == b.section.file());
    files.map(|mutants| (mutants[0].section.file(), mutants))
}

/// The mutants of one function that no test reaches.
pub struct Unreached {
    pub function: &'static str,
    pub first: SourceSection,
    pub count: usize,
}

impl Unreached {
    pub fn by_function(mutation: &Mutation) -> Vec<Self> {
        // A nested function parts the mutants of the one around it.
        let (mut all, mut indices) = (Vec::new(), HashMap::new());
        for mutant in mutation.mutants.iter().filter(|it| it.verdict == Verdict::Unreached) {
            let Mutant { function, section, .. } = *mutant;
            let index = *indices.entry((section.file(), function)).or_insert_with(|| {
                all.push(Self { function, first: section, count: 0 });
                all.len() - 1
            });
            all[index].count += 1;
        }
        all
    }

    pub fn place(&self) -> String {
        format!("{}:{}", self.first.file(), self.first.line())
    }
}
