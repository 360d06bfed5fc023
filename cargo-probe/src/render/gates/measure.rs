//! What a gate can count, and where each falls short.

use probe_tools::coverage::{FileCoverage, Ratio};

#[derive(Clone, Copy)]
pub enum Measure {
    Lines,
    Functions,
    Branches,
    Conditions,
    Mcdc,
    /// Functions, statements and branch outcomes, which come nearest to LLVM's regions.
    Regions,
}

impl Measure {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Lines => "line",
            Self::Functions => "function",
            Self::Branches => "branch",
            Self::Conditions => "condition",
            Self::Mcdc => "MC/DC",
            Self::Regions => "region",
        }
    }

    pub fn of(self, file: &FileCoverage) -> Ratio {
        let totals = file.totals();
        match self {
            Self::Lines => totals.lines,
            Self::Functions => totals.functions,
            Self::Branches => totals.branches,
            Self::Conditions => totals.conditions,
            Self::Mcdc => totals.mcdc,
            Self::Regions => {
                let statements = Ratio::of(file.statements.iter().map(|it| it.count));
                totals.functions + statements + totals.branches
            }
        }
    }

    pub fn sum(self, files: &[FileCoverage]) -> Ratio {
        files.iter().fold(Ratio::default(), |sum, file| sum + self.of(file))
    }

    /// Each as `PLACE: WORDS`.
    pub fn misses(self, file: &FileCoverage) -> Vec<String> {
        let mut part = FileCoverage::default();
        match self {
            Self::Lines => {
                let missed = file.lines.iter().filter(|line| line.count == 0);
                return missed
                    .map(|it| format!("{}:{}: this line never ran", file.path, it.number))
                    .collect();
            }
            Self::Mcdc => {
                let all = file.decisions.iter().flat_map(|it| it.conditions.iter().zip(it.shown()));
                let words = "this condition was never shown to decide on its own";
                return all.filter(|it| !it.1).map(|(at, _)| format!("{at}: {words}")).collect();
            }
            Self::Functions => part.functions.clone_from(&file.functions),
            Self::Branches => part.branches.clone_from(&file.branches),
            Self::Conditions => part.conditions.clone_from(&file.conditions),
            Self::Regions => {
                part = file.clone();
                part.conditions.clear();
            }
        }
        part.misses().iter().map(|miss| format!("{}: {miss}", miss.section)).collect()
    }
}
