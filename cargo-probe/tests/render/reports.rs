//! The reports that the tests render.

#[allow(dead_code)]
#[path = "shop.rs"]
mod shop;

use cargo_probe::report::{Report, Unchanged};
use probe_core::{NodeKind, Outcome, Site, SourceSection};
use probe_tools::{CoverageReport, CoverageTracker};

pub const HOSTILE_PATH: &str = "../a b/<img src=x onerror=alert(1)>&\"'é#?%.rs";
pub const HOSTILE_NAME: &str = "<a::B<C, D> as E>::f</script><script>alert(1)</script>]]>{{ 7*7 }}";
pub const HOSTILE_LINE: &str = "\tif \"日本😀</script><b>&amp;\" == é && ñ { g() }";

/// Real probed code. 6 of 9 lines, 1 of 2 functions, 4 of 8 branches and 3 of 4 conditions.
pub fn shop() -> Report {
    let tracker = CoverageTracker::for_test();
    for (weight, member) in [("3", true), ("3", false), ("4", false)] {
        shop::shipping(weight, member).unwrap();
    }
    let coverage = tracker.report();
    let sources = [(coverage.files()[0].path.to_owned(), include_str!("shop.rs").to_owned())];
    Report { root: "/nowhere/shop".into(), coverage, sources: sources.into(), ..Report::default() }
}

/// Sites and their counts, placed file by file.
#[derive(Default)]
pub struct Sites {
    pub path: &'static str,
    all: Vec<(Site, u64)>,
}

/// A line, and the columns at which something starts and ends on it.
type At = (u32, u32, u32);

impl Sites {
    pub fn in_file(path: &'static str) -> Self {
        Self { path, all: Vec::new() }
    }

    fn add(&mut self, site: Site, (line, from, to): At, count: u64) {
        let section = SourceSection::new(self.path, (line, from), (line, to));
        self.all.push((site.with_section(section), count));
    }

    pub fn function(&mut self, name: &'static str, start: (u32, u32), last: u32, count: u64) {
        let section = SourceSection::new(self.path, start, (last, 99));
        self.all.push((Site::new(NodeKind::Function, name).with_section(section), count));
    }

    pub fn function_at(&mut self, name: &'static str, at: At, count: u64) {
        self.add(Site::new(NodeKind::Function, name), at, count);
    }

    pub fn statement(&mut self, at: At, count: u64) {
        self.add(Site::new(NodeKind::Call, "f"), at, count);
    }

    pub fn branch(&mut self, at: At, then: u64, otherwise: u64) {
        self.add(Site::for_outcome(Outcome::Then, "f"), at, then);
        self.add(Site::for_outcome(Outcome::Else, "f"), at, otherwise);
    }

    /// A `match`, without the places of its patterns.
    pub fn arms(&mut self, at: At, counts: &[u64]) {
        for (arm, &count) in (0..).zip(counts) {
            self.add(Site::for_outcome(Outcome::Arm(arm), "f"), at, count);
        }
    }

    pub fn condition(&mut self, at: At, when_true: u64, when_false: u64) {
        self.add(Site::for_outcome(Outcome::True, "f"), at, when_true);
        self.add(Site::for_outcome(Outcome::False, "f"), at, when_false);
    }

    pub fn report(&self) -> Report {
        let sites = self.all.iter().map(|(site, count)| (site, *count));
        let coverage = CoverageReport::from_sites(sites, []);
        Report { root: "/nowhere/sample".into(), coverage, ..Report::default() }
    }
}

/// One file with a line for each of `counts`.
pub fn with_lines(counts: impl IntoIterator<Item = u64>) -> Report {
    let mut sites = Sites::in_file("src/lib.rs");
    (1..).zip(counts).for_each(|(line, count)| sites.statement((line, 1, 2), count));
    sites.report()
}

/// Names and text that would be markup, a BOM, CRLF, and two ordinary files to sort among.
pub fn hostile() -> Report {
    let mut sites = Sites::in_file(HOSTILE_PATH);
    sites.function(HOSTILE_NAME, (1, 1), 3, 2);
    sites.statement((2, 2, 45), 2);
    sites.branch((2, 2, 37), 0, 2);
    sites.condition((2, 5, 32), 1, 1);
    sites.condition((2, 36, 37), 0, 1);
    sites.statement((2, 40, 43), 0);
    sites.path = "src/nine.rs";
    (1..=10).for_each(|line| sites.statement((line, 1, 4), u64::from(line == 1)));
    sites.path = "src/ten.rs";
    (1..=10).for_each(|line| sites.statement((line, 1, 4), 0));

    let mut report = sites.report();
    let source = format!("\u{feff}fn f() {{\r\n{HOSTILE_LINE}\r\n}} // \u{1b}[31m\0\r\n");
    report.sources.insert(HOSTILE_PATH.into(), source);
    report.sources.insert("src/nine.rs".into(), "f();\n".repeat(10));
    report.sources.insert("src/ten.rs".into(), "f(); \"not Rust\n(\n".repeat(5));
    report.unlinked.insert("src/ten.rs".into());
    let unchanged = Unchanged { path: "src/<i>.rs".into(), reason: "<b>bad</b> \u{1b}[2J".into() };
    report.unchanged.push(unchanged);
    report
}

/// Counts that are true, but that a reader who assumes one thing a line takes for contradictions.
pub fn awkward() -> Report {
    let mut sites = Sites::in_file("awkward.rs");
    sites.function("outer", (1, 1), 9, 3);
    // The line ran, but its branch is in a closure that did not.
    sites.statement((2, 1, 40), 3);
    sites.branch((2, 20, 30), 0, 0);
    // The line starts with what never ran, and goes on to a branch that did, so it ran.
    sites.statement((3, 1, 5), 0);
    sites.branch((3, 20, 30), 1, 2);
    // After a nested function that was never called, the outer one goes on.
    sites.function("outer::inner", (4, 1), 6, 0);
    sites.statement((5, 1, 5), 0);
    sites.branch((5, 1, 5), 0, 0);
    sites.statement((7, 1, 5), 3);
    // Two functions on a line, in either order, and with one name.
    sites.function("twin", (10, 1), 10, 0);
    sites.function("twin", (10, 20), 10, 4);
    sites.function("called", (11, 1), 11, 4);
    sites.function("uncalled", (11, 20), 11, 0);
    let mut report = sites.report();
    report.sources.insert("awkward.rs".into(), "code\n".repeat(11));
    report
}
