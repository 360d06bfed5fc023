//! Gives the files of a report other paths.

use super::{CoverageReport, FileCoverage};
use probe_core::SourceSection;

impl CoverageReport {
    /// The same report with the path that `rename` gives each file, such as one from another
    /// folder. Files that get the same path add up.
    #[must_use]
    pub fn with_paths(mut self, mut rename: impl FnMut(&'static str) -> &'static str) -> Self {
        self.files.iter_mut().for_each(|file| file.move_to(rename(file.path)));
        self.files.sort_by_key(|file| file.path);
        if self.files.is_sorted_by(|a, b| a.path < b.path) { self } else { Self::sum(self.files) }
    }
}

impl FileCoverage {
    fn move_to(&mut self, path: &'static str) {
        self.path = path;
        let place = |at: &mut SourceSection| *at = SourceSection::new(path, at.start(), at.end());
        self.functions.iter_mut().for_each(|it| place(&mut it.section));
        self.statements.iter_mut().for_each(|it| place(&mut it.section));
        self.conditions.iter_mut().for_each(|it| place(&mut it.section));
        self.unmeasured.iter_mut().for_each(|it| place(&mut it.section));
        for branch in &mut self.branches {
            place(&mut branch.section);
            branch.outcomes.iter_mut().filter_map(|it| it.pattern.as_mut()).for_each(place);
        }
        for decision in &mut self.decisions {
            place(&mut decision.section);
            decision.conditions.iter_mut().for_each(place);
        }
    }
}
