//! The flags that fit LCOV, Cobertura and Codecov's JSON to the service that will read them.

use probe_tools::CoverageReport;
use probe_tools::coverage::{FileCoverage, Lcov, Line, Ratio, Reader};

#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct Dialect {
    /// Write LCOV or Cobertura so that this service gets our figures from it
    #[arg(long, value_name = "SERVICE", requires = "for_service")]
    #[arg(conflicts_with_all = ["codecov", "json", "text", "markdown"])]
    reader: Option<Service>,
    /// Leave the branches out of LCOV, Cobertura or Codecov's JSON, so that a service's
    /// percentage is that of the lines
    #[arg(long, requires = "for_service", conflicts_with_all = ["json", "text", "markdown"])]
    no_branches: bool,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Service {
    Codecov,
    Sonarqube,
}

impl Dialect {
    pub fn for_codecov(self) -> Self {
        Self { reader: Some(Service::Codecov), ..self }
    }

    pub fn reader(self) -> Option<Reader> {
        self.reader.map(|service| match service {
            Service::Codecov => Reader::Codecov,
            Service::Sonarqube => Reader::SonarQube,
        })
    }

    pub fn has_branches(self) -> bool {
        !self.no_branches
    }

    pub fn lcov(self, coverage: &CoverageReport) -> Lcov<'_> {
        let lcov = self.reader().into_iter().fold(coverage.lcov(), Lcov::for_reader);
        if self.no_branches { lcov.without_branches() } else { lcov }
    }

    pub fn count(self, line: &Line) -> u64 {
        self.reader().map_or(line.count, |reader| reader.limit(line.count))
    }

    /// The outcomes to write for the branch points that start on `line`.
    pub fn outcomes(self, file: &FileCoverage, line: &Line) -> Ratio {
        let from = file.branches.partition_point(|branch| branch.section.line() < line.number);
        let here = file.branches[from..].iter().take_while(|it| it.section.line() == line.number);
        let ratio = Ratio::of(here.flat_map(|branch| &branch.outcomes).map(|it| it.count));
        if self.no_branches || ratio.total() == 0 {
            Ratio::default()
        } else if self.reader() == Some(Reader::Codecov) && ratio.covered() == 0 && line.count > 0 {
            // Codecov reads "0/2" as a line that never ran, so here the line itself counts as one.
            ratio + Ratio::of([line.count])
        } else {
            ratio
        }
    }
}
