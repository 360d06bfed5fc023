//! Announcements, the closing summary and the list.

use super::samples::{PRICE, add, hostile, mutation, shop, with_verdicts};
use super::{emit, list, parse};
use crate::plain;
use cargo_probe::report::mutants::Verdict;
use cargo_probe::report::{Report, Unchanged};

fn coloured(report: &Report, index: usize, flags: &[&str]) -> String {
    parse(flags).unwrap().announce(report, &report.mutation.as_ref().unwrap().mutants[index])
}

fn announce(report: &Report, index: usize) -> String {
    plain(&coloured(report, index, &[]))
}

#[test]
fn each_verdict_is_announced_in_its_own_form() {
    let report = shop();
    let all: String = [0, 1, 2, 4, 5, 6].map(|index| announce(&report, index)).concat();
    let expected = "   \
   Undecided src/shop/limit.rs:2:7: replace `+` with `-` in shop::limit [m0]
           2 - n + 30
           2 + n - 30
             1 test ran it and still passed: shop max
             this code may also run during the build, where no mutant acts
    Survived src/shop/price.rs:1:52: replace the body with `0` in shop::shipping [m1]
           1 - pub fn shipping(weight: u32, log: &mut Log) -> u32 {
           2 -     log.push(weight);
           3 -     if weight < 10 {
             - … 4 more lines
           8 - }
           1 + pub fn shipping(weight: u32, log: &mut Log) -> u32 { 0 }
             2 tests ran it and still passed: shop light, shop heavy
    Survived src/shop/price.rs:2:5: leave out the statement in shop::shipping [m2]
           2 - log.push(weight);
             1 test ran it and still passed: shop logs
    Survived src/shop/price.rs:3:15: replace `<` with `<=` in shop::shipping [m4]
           3 - if weight < 10 {
           3 + if weight <= 10 {
             6 tests ran it and still passed: shop light, shop heavy, shop free and 3 more
      Caught src/shop/price.rs:3:15: replace `<` with `>` in shop::shipping [m5] by shop heavy
   Timed out src/shop/price.rs:6:24: replace `-` with `+` in shop::shipping [m6]
           6 - let extra = weight - 10;
           6 + let extra = weight + 10;
             shop heavy ran out of steps or of time, which counts as caught
";
    assert_eq!(all, expected);
    assert!(coloured(&report, 4, &[]).contains("\u{1b}[1m\u{1b}[4m\u{1b}[32m<=\u{1b}[0m"));
}

#[cfg(unix)]
#[test]
fn an_announcement_has_the_path_that_the_table_has() {
    let (report, flags) = (shop(), ["--paths=absolute"]);
    let path = "/nowhere/sample/src/shop/price.rs";
    assert!(coloured(&report, 4, &flags).contains(&format!(" {path}:3:15: ")));
    assert!(emit(&report, &flags).stdout.contains(&format!("\n{path} ")));
}

#[test]
fn a_long_line_is_cut_down_to_the_change() {
    let mut report = with_verdicts([]);
    report.sources.insert(PRICE.into(), format!("{} < {}", "é".repeat(500), "日".repeat(500)));
    add(&mut report, (PRICE, "f"), ["<", "<", "<="], Verdict::Survived);
    let expected = format!("           1 + …{} <= {}…", "é".repeat(29), "日".repeat(29));
    assert_eq!(announce(&report, 0).lines().last(), Some(&*expected));
}

#[test]
fn users_text_cannot_command_the_terminal() {
    let text = coloured(&hostile(), 0, &[]);
    assert!(!text.contains("\u{1b}[2J") && !text.contains('\r'));
    let expected = [
        "1 - fn f() {",
        "2 -     if \"日本😀</script><b>&amp;\" == é && ñ { g() }",
        "3 - } // \u{fffd}[31m\u{fffd}",
        "1 + fn f() { () } // \u{fffd}[31m\u{fffd}",
        "1 test ran it and still passed: \
         b ``` @me </details><script>alert(1)</script>\u{fffd}::error::\u{fffd}[2J",
    ];
    assert_eq!(Vec::from_iter(plain(&text).lines().skip(1).map(str::trim_start)), expected);
}

#[test]
fn the_summary_has_the_unreached_the_table_and_the_notes() {
    let expected = "\
Not reached by any test:
  src/shop/price.rs:11: 2 mutants in shop::refund

File               Caught  Timed out  Survived  Not reached  Undecided  Not built        Score
src/shop/limit.rs       0          0         0            0          1          0   0/1 (0.0%)
src/shop/price.rs       1          1         4            2          0          1  2/8 (25.0%)
TOTAL                   1          1         4            2          1          1  2/9 (22.2%)

note: an undecided mutant counts as not caught, though a rebuild with it might be
note: 1 mutant could not be built, and is in no score
note: doc tests were not run; `--doc-tests` adds them
note: to run one mutant again, use `cargo probe mutants --mutant ID`
";
    assert_eq!(plain(&emit(&shop(), &[]).stdout), expected);
    assert_eq!(emit(&shop(), &["--json"]).stderr, expected);
    let short = plain(&emit(&shop(), &["--summary-only"]).stdout);
    assert_eq!(short, expected.split_once("\n\n").unwrap().1);
}

#[test]
fn the_summary_says_what_the_run_left_out() {
    let mut report = with_verdicts([Verdict::Caught(0), Verdict::Pending]);
    (mutation(&mut report).shard, mutation(&mut report).has_doc_tests) = (Some((1, 4)), true);
    report.changed_since = Some("main".into());
    report.unchanged = vec![Unchanged { path: "src/odd.rs".into(), reason: "no parse".into() }];
    let expected = "\
File               Caught  Timed out  Survived  Not reached  Pending  Not built        Score
src/shop/price.rs       1          0         0            0        1          0  1/2 (50.0%)
TOTAL                   1          0         0            0        1          0  1/2 (50.0%)

note: only the lines changed since main count
note: these are only the mutants of shard 1/4
note: 1 mutant did not run, because a shard is missing; that counts as not caught
note: built without probes, so they have no mutants:
  src/odd.rs (no parse)
";
    assert_eq!(plain(&emit(&report, &[]).stdout), expected);
}

#[test]
fn the_list_has_the_built_mutants_and_counts_the_others() {
    use Verdict::{Pending, Unbuilt};
    let report = with_verdicts([Unbuilt, Pending, Unbuilt]);
    let (stdout, stderr) = list(&report, &[]).unwrap();
    assert_eq!(stdout, "m1  src/shop/price.rs:3:15: replace `<` with `<=` in shop::shipping\n");
    assert_eq!(stderr, "note: 2 mutants could not be built, and are in no score\n");
    for flag in ["--markdown", "--html", "--annotations", "--fail-under-mutants=1"] {
        assert!(list(&report, &[flag]).unwrap_err().to_string().starts_with("--list runs no"));
    }
}

#[test]
fn a_file_takes_the_document_and_leaves_stdout_to_the_summary() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("new/report");
    for format in ["--json", "--markdown"] {
        let flags = [format, "--output-path", path.to_str().unwrap()];
        assert!(parse(&[format]).unwrap().takes_stdout() && !parse(&flags).unwrap().takes_stdout());
        assert!(emit(&shop(), &flags).stdout.contains("TOTAL"));
        assert_eq!(std::fs::read_to_string(&path).unwrap(), emit(&shop(), &[format]).stdout);
    }
}

#[test]
fn flags_that_would_be_ignored_are_refused() {
    let refused: [&[&str]; 6] = [
        &["--json", "--markdown"],
        &["--json", "--summary-only"],
        &["--html", "--output-path=x"],
        &["--json", "--output-dir=x"],
        &["--output-dir=x"],
        &["--fail-under-lines=1"],
    ];
    for flags in refused {
        assert!(parse(flags).is_err(), "{flags:?}");
    }
    assert!(parse(&["--html", "--open", "--output-dir=x", "--annotations"]).is_ok());
}
