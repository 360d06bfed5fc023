//! What a filter passes, and that every tool obeys it.

use probe_core::{NodeKind, Probe, Site, SourceSection, SyntaxTag, Tool, insert_probe, probe};
use probe_tools::{CoverageTracker, Filter, FilterError, LineToProbesMap, NodeExecCounter, Tracer};
use std::sync::LazyLock;

static PROBES: LazyLock<[Probe; 4]> = LazyLock::new(|| {
    let at = |kind, function, file, line| {
        Site::new(kind, function).with_section(SourceSection::new(file, (line, 1), (line, 9)))
    };
    [
        at(NodeKind::Function, "app::parse", "src/parse.rs", 3),
        at(NodeKind::Call, "app::parse_all", "src\\deep\\parse.rs", 10).with_label("io"),
        at(NodeKind::Let, "app::run", "src/main.rs", 20).with_label("hot"),
        Site::new(NodeKind::Let, "guest"),
    ]
    .map(insert_probe)
});

fn passed(filter: Filter) -> Vec<usize> {
    (0..4).filter(|&index| filter.matches(PROBES[index])).collect()
}

#[test]
fn a_clause_passes_any_of_its_entries() -> Result<(), FilterError> {
    let new = Filter::new;
    assert_eq!(passed(new()), [0, 1, 2, 3]);
    assert_eq!(passed(new().function("parse")?), [0; 0]);
    assert_eq!(passed(new().function("app::parse|guest")?), [0, 3]);
    assert_eq!(passed(new().function("app::parse|app::parse_all")?.function(".*run")?), [0, 1, 2]);
    assert_eq!(passed(new().ids(PROBES[1].id().get()..PROBES[3].id().get())?), [1, 2]);
    assert_eq!(passed(new().file("parse.rs")?), [0, 1]);
    assert_eq!(passed(new().file("src/*.rs")?), [0, 2]);
    assert_eq!(passed(new().file("**")?), [0, 1, 2]);
    assert_eq!(passed(new().lines(0..=10)?), [0, 1]);
    assert_eq!(passed(new().tag(SyntaxTag::Function).tag(SyntaxTag::Call)), [0, 1]);
    assert_eq!(passed(new().label("io").tag(SyntaxTag::Label("hot"))), [1, 2]);
    Ok(())
}

#[test]
fn different_clauses_must_all_hold_and_no_exclusion() -> Result<(), FilterError> {
    let statements = || Filter::new().tag(SyntaxTag::Statement);
    assert_eq!(passed(statements().function("app::.*")?), [1, 2]);
    assert_eq!(passed(statements().label("hot")), [2]);
    assert_eq!(
        passed(
            statements()
                .exclude(Filter::new().label("io"))
                .exclude(Filter::new().function("guest")?)
        ),
        [2]
    );
    Ok(())
}

#[test]
#[expect(clippy::reversed_empty_ranges, reason = "they are the bad input")]
fn bad_patterns_and_ranges_are_typed_errors() {
    let new = Filter::new;
    assert!(
        matches!(new().function("a)|(b"), Err(FilterError::BadRegex { pattern, .. }) if pattern == "a)|(b")
    );
    assert!(matches!(new().file("[a"), Err(FilterError::BadGlob { .. })));
    assert!(matches!(new().ids(4..4), Err(FilterError::EmptyRange { start: 4, end: 4, .. })));
    assert!(matches!(new().ids(5..4), Err(FilterError::ReversedRange { .. })));
    assert!(matches!(new().lines(5..=4), Err(FilterError::ReversedRange { .. })));
    assert!(new().lines(4..=4).is_ok());
}

#[probe(label = "wanted")]
fn wanted(a: bool) -> bool {
    a && other(a)
}

#[probe]
fn other(a: bool) -> bool {
    a || wanted(a)
}

#[test]
fn the_counting_tools_and_the_line_map_see_only_what_passes() {
    let filter = || Filter::new().label("wanted");
    let coverage = CoverageTracker::new().with_filter(filter()).current_thread();
    let counter = NodeExecCounter::new().with_filter(filter()).current_thread();
    let map = LineToProbesMap::new().with_filter(filter());
    [&coverage as &dyn Tool, &counter, &map].iter().for_each(|tool| tool.install().unwrap());
    wanted(true);

    let report = coverage.report();
    assert_eq!(
        [report.functions(), report.lines(), report.mcdc()].map(|ratio| ratio.total()),
        [1, 2, 2]
    );
    assert_eq!(counter.count(NodeKind::Function), 1);
    assert_eq!(map.snapshot().lines().count(), 2);
}

#[test]
fn a_filter_holds_at_once_on_a_tool_that_is_already_installed() {
    let filter = || Filter::new().label("wanted");
    let tracer = Tracer::for_test().with_filter(filter());
    let map = LineToProbesMap::for_test().with_filter(filter());
    wanted(true);

    assert_eq!(tracer.snapshot().entries().len(), 2);
    assert_eq!(map.snapshot().lines().count(), 2);
}

#[test]
fn a_glob_that_starts_with_a_slash_matches_from_the_root() -> Result<(), FilterError> {
    let filter = Filter::new().file("/src/*.rs")?;
    let passes = |file| {
        let section = SourceSection::new(file, (1, 1), (1, 9));
        filter.matches_site(&Site::new(NodeKind::Let, "f").with_section(section))
    };
    assert_eq!(["/src/a.rs", "/app/src/a.rs", "src/a.rs"].map(passes), [true, false, false]);
    Ok(())
}
