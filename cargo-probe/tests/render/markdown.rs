//! The summary for a pull request, read back with a real parser.

use crate::{emit, reports};
use cargo_probe::report::{Baseline, Report, Unchanged};
use pulldown_cmark::{Event, Options, Parser, Tag};

fn markdown(report: &Report) -> String {
    emit(report, &["--markdown"]).stdout
}

fn changed(mut report: Report, lines: &[u32]) -> Report {
    report.whole = Some(report.coverage.totals());
    report.changed_since = Some("main".into());
    report.changed_lines.insert(report.coverage.files()[0].path, lines.iter().copied().collect());
    report.coverage.retain_lines(|_, line| lines.contains(&line));
    report
}

#[test]
fn the_summary_has_the_totals_the_gates_and_what_never_happened() {
    let report = changed(reports::shop(), &Vec::from_iter(6..=24));
    let path = report.coverage.files()[0].path;
    let emitted = emit(&report, &["--markdown", "--fail-under-lines=90"]);
    assert!(!emitted.passed);
    let expected = "\
## Coverage

|  | Lines | Functions | Branches | Conditions | MC/DC |
| :-- | --: | --: | --: | --: | --: |
| Changed since `main` | 5/8 (62.5%) | 0/1 (0.0%) | 4/8 (50.0%) | 3/4 (75.0%) | 1/2 (50.0%) |
| All code | 6/9 (66.7%) | 1/2 (50.0%) | 4/8 (50.0%) | 3/4 (75.0%) | 1/2 (50.0%) |

### Failed gates

- `GATE`

### Missed in the changed lines

- `shop.rs:6`: `let weight: u32 = weight.parse()?;`
  - `?`: this `?` never returned early
- `shop.rs:7`: `if member || weight == 0 {`
  - `weight == 0`: this operand was never true
- `shop.rs:12` never ran: `_ => Ok(weight),`
  - `_`: this arm was never chosen
- `shop.rs:17-19` never ran: `pub fn refund(total: u32) -> u32 {`
  - this function was never called

### Changed, but not measured

This code is in no total.

- `shop.rs:23`: const fn (`render::reports::shop::limit`)
";
    let (start, rest) = expected.split_once("GATE`").unwrap();
    let text = emitted.stdout.replace(path, "shop.rs");
    assert!(text.starts_with(&format!("{start}line coverage is 62.5% (5/8)")), "{text}");
    assert!(text.contains(rest), "{text}");

    let short = emit(&report, &["--markdown", "--summary-only", "--fail-under-lines=90"]).stdout;
    assert!(short.contains("Failed gates") && !short.contains("Missed"), "{short}");
}

#[test]
fn a_stretch_stops_at_lines_that_ran_or_that_the_diff_left_out() {
    let text = markdown(&changed(reports::with_lines([0, 0, 1, 0, 1, 0]), &[1, 2, 3, 4, 6]));
    let items: Vec<_> =
        text.lines().filter_map(|line| line.strip_prefix("- `src/lib.rs:")).collect();
    assert_eq!(items, ["1-2` never ran", "4` never ran", "6` never ran"]);
}

#[test]
fn a_change_without_misses_says_whether_it_had_measured_lines() {
    let text = |lines| markdown(&changed(reports::with_lines([1, 0]), lines));
    assert!(text(&[1]).contains("Nothing was missed in the measured lines that changed."));
    assert!(text(&[3]).contains("No measured line changed."));
}

#[test]
fn a_change_of_the_totals_reads_zero_only_when_it_is() {
    let of =
        |covered: u32, total| reports::with_lines((0..total).map(|at| u64::from(at < covered)));
    for (before, now, change) in [
        (of(1, 2), of(2, 4), "0"),
        (of(1, 2), of(2, 3), "+16.67"),
        (of(500, 501), of(499, 500), "-0.01"),
    ] {
        let baseline = Some(Baseline { totals: before.coverage.totals(), lost: Vec::new() });
        let text = markdown(&Report { baseline, ..now });
        assert!(
            text.contains(&format!("| Change in points | {change} | - | - | - | - |")),
            "{text}"
        );
    }
}

/// What the parser finds: the elements, and the text that is set as code.
fn parsed(text: &str) -> (Vec<String>, Vec<String>) {
    let (mut elements, mut code, mut is_in_code) = (Vec::new(), Vec::<String>::new(), false);
    for event in Parser::new_ext(text, Options::all()) {
        match event {
            Event::Code(text) => code.push(text.into_string()),
            Event::InlineHtml(tag) if matches!(&*tag, "<code>" | "</code>") => {
                is_in_code = &*tag == "<code>";
                code.extend(is_in_code.then(String::new));
            }
            Event::Text(text) if is_in_code => *code.last_mut().unwrap() += &text,
            Event::Start(Tag::Table(_)) | Event::End(_) => {}
            other => elements.push(format!("{other:?}")),
        }
    }
    (elements, code)
}

#[test]
fn users_text_is_code_and_changes_nothing_around_it() {
    let everywhere = |text: &'static str| {
        let mut sites = reports::Sites::in_file(text);
        sites.statement((1, 1, 2), 0);
        let mut report = changed(sites.report(), &[1]);
        report.sources.insert(text.into(), format!("f({})", text.replace('\n', " ")));
        report.unchanged.push(Unchanged { path: text.into(), reason: text.into() });
        report.changed_since = Some(text.into());
        parsed(&markdown(&report))
    };
    let (elements, _) = everywhere("plain");
    for text in [
        "a || b",
        "\\|*a*|<b>&amp;",
        "`a`` ```",
        " @team #1 :tada: $x$ ~~y~~ www.example.invalid ",
        "</details><img src=x>[a](b) ![c](d) [^e]",
        "a\n\n# b\r- c\u{202e}",
        "ends in \\",
    ] {
        let (found, code) = everywhere(text);
        assert_eq!(found, elements, "{text}");
        let shown = text.replace(['\n', '\r', '\u{202e}'], "\u{fffd}");
        // The revision, the file without probes, its reason, and the row of the file.
        assert_eq!(code.iter().filter(|it| **it == shown).count(), 4, "{code:?}");
        assert!(code.contains(&format!("{shown}:1")), "{code:?}");
    }
}

#[test]
fn a_huge_report_fits_in_a_comment_and_says_what_it_left_out() {
    let mut sites = reports::Sites::default();
    for file in 0..2_000 {
        sites.path = format!("src/{}{file}.rs", "é".repeat(40)).leak();
        (1..=30).for_each(|column| sites.branch((1, column, column + 1), 1, 0));
    }
    let mut report = sites.report();
    let unchanged = |at| Unchanged { path: format!("{at}.rs"), reason: "`".repeat(9_000) };
    report.unchanged = (0..2_000).map(unchanged).collect();
    let finding = cargo_probe::report::findings::Finding {
        path: "lost.rs",
        first_line: 1,
        last_line: 1,
        never_ran: true,
        code: String::new(),
        details: Vec::new(),
    };
    report.baseline = Some(Baseline { lost: vec![finding; 2_000], ..Baseline::default() });

    let text = markdown(&report);
    assert!(text.len() < 65_536, "{}", text.len());
    let shown = text.matches("  - and 22 more on this line\n").count();
    assert!(shown > 0 && text.contains(&format!("for lack of room: {}.\n", 2_000 - shown)));
    assert_eq!(text.matches("left out for lack of room").count(), 4);
}
