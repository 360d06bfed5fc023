//! What each service makes of our files. The models follow the rules in the services' parsers.

use crate::{emit, reports};
use cargo_probe::report::Report;
use roxmltree::{Document, Node};
use std::collections::BTreeMap;

/// How many are covered, and how many there are.
type Figure = (usize, usize);

/// A line of a file.
type Place = (String, u32);

fn figure(all: impl IntoIterator<Item = bool>) -> Figure {
    all.into_iter().fold((0, 0), |(covered, total), it| (covered + usize::from(it), total + 1))
}

/// Our figures for lines and for branches.
fn ours(report: &Report) -> [Figure; 2] {
    [report.coverage.lines(), report.coverage.branches()].map(|it| (it.covered(), it.total()))
}

fn output(report: &Report, flags: &str) -> String {
    emit(report, &flags.split(' ').collect::<Vec<_>>()).stdout
}

/// Counts beyond 32 bits, and a line with a dozen branch points of which the second has 11 arms.
fn extreme() -> Report {
    let mut sites = reports::Sites::in_file("extreme.rs");
    sites.statement((1, 1, 5), 1 << 40);
    sites.branch((1, 1, 5), 1 << 40, 0);
    sites.arms((2, 2, 3), &[1; 11]);
    [1].into_iter().chain(3..=12).for_each(|column| sites.branch((2, column, column + 1), 1, 1));
    sites.report()
}

/// Two functions on a line. The first has no branch, and the second misses an outcome.
fn crowded() -> Report {
    let mut sites = reports::Sites::in_file("crowded.rs");
    sites.function_at("plain", (1, 1, 10), 1);
    sites.function_at("choosy", (1, 11, 40), 1);
    sites.branch((1, 20, 30), 1, 0);
    sites.report()
}

fn samples() -> [Report; 5] {
    [reports::shop(), reports::hostile(), reports::awkward(), extreme(), crowded()]
}

/// The `DA` or `BRDA` records, each with the fields after its line's number.
fn records<'a>(lcov: &'a str, kind: &str) -> Vec<(Place, Vec<&'a str>)> {
    let (mut file, mut found) = ("", Vec::new());
    for (key, value) in lcov.lines().filter_map(|line| line.split_once(':')) {
        if key == "SF" {
            file = value;
        } else if key == kind {
            let mut fields = value.split(',');
            let line = fields.next().unwrap().parse().unwrap();
            found.push(((file.to_owned(), line), fields.collect()));
        }
    }
    found
}

struct XmlLine {
    place: Place,
    hits: u64,
    outcomes: Option<Figure>,
    is_in_method: bool,
}

fn xml_lines(xml: &str) -> Vec<XmlLine> {
    let line = |node: Node| {
        let above = |tag| node.ancestors().find(|it| it.has_tag_name(tag));
        let file = above("class").unwrap().attribute("filename").unwrap().to_owned();
        let outcomes = node
            .attribute("condition-coverage")
            .map(|text| fraction(text.split_once("% (").unwrap().1.strip_suffix(')').unwrap()));
        assert_eq!(node.attribute("branch") == Some("true"), outcomes.is_some());
        XmlLine {
            place: (file, node.attribute("number").unwrap().parse().unwrap()),
            hits: node.attribute("hits").unwrap().parse().unwrap(),
            outcomes,
            is_in_method: above("method").is_some(),
        }
    };
    let document = Document::parse(xml).unwrap();
    document.descendants().filter(|node| node.has_tag_name("line")).map(line).collect()
}

fn fraction(text: &str) -> Figure {
    let (covered, total) = text.split_once('/').unwrap();
    (covered.parse().unwrap(), total.parse().unwrap())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Miss,
    Partial,
    Hit,
}

fn verdict((covered, total): Figure) -> Verdict {
    match covered {
        0 => Verdict::Miss,
        _ if covered < total => Verdict::Partial,
        _ => Verdict::Hit,
    }
}

/// Codecov judges a line that has branches by those alone, and keeps the best of a line's entries.
fn codecov(report: &Report, flags: &str) -> Vec<Verdict> {
    let (text, mut lines) = (output(report, flags), BTreeMap::<Place, Verdict>::new());
    if flags.starts_with("--lcov") {
        for (place, fields) in records(&text, "DA") {
            lines.insert(place, verdict(figure([fields[0] != "0"])));
        }
        for on_line in records(&text, "BRDA").chunk_by(|a, b| a.0 == b.0) {
            let by_id = on_line.iter().map(|(_, it)| (&it[..2], !matches!(it[2], "-" | "0")));
            let taken = BTreeMap::from_iter(by_id).into_values();
            lines.insert(on_line[0].0.clone(), verdict(figure(taken)));
        }
    } else if flags.starts_with("--cobertura") {
        for line in xml_lines(&text) {
            let best = lines.entry(line.place).or_insert(Verdict::Miss);
            *best = verdict(line.outcomes.unwrap_or(figure([line.hits > 0]))).max(*best);
        }
    } else {
        let json: serde_json::Value = serde_json::from_str(&text).unwrap();
        for (file, numbers) in json["coverage"].as_object().unwrap() {
            for (number, hits) in numbers.as_object().unwrap() {
                let hits = hits.as_str().map_or_else(|| figure([*hits != 0]), fraction);
                lines.insert((file.clone(), number.parse().unwrap()), verdict(hits));
            }
        }
    }
    lines.into_values().collect()
}

/// SonarQube drops a record whose count is no `int`, and joins a branch's two numbers as text.
fn sonarqube(report: &Report, flags: &str) -> [Figure; 2] {
    let text = output(report, flags);
    if flags.starts_with("--lcov") {
        let has_run = |count: &str| count.parse::<i32>().ok().map(|count| count > 0);
        let lines = figure(records(&text, "DA").iter().filter_map(|(_, it)| has_run(it[0])));
        let mut branches = BTreeMap::new();
        for (place, fields) in records(&text, "BRDA") {
            if let Some(is_taken) = has_run(fields[2]) {
                *branches.entry((place, fields[..2].concat())).or_default() |= is_taken;
            }
        }
        return [lines, figure(branches.into_values())];
    }
    let mut lines = xml_lines(&text);
    lines.retain(|line| !line.is_in_method && i32::try_from(line.hits).is_ok());
    let outcomes = lines.iter().filter_map(|line| line.outcomes);
    let outcomes = outcomes.flat_map(|(taken, total)| (0..total).map(move |at| at < taken));
    [figure(lines.iter().map(|line| line.hits > 0)), figure(outcomes)]
}

#[test]
fn codecov_misses_just_the_lines_that_never_ran_and_sees_each_untaken_branch() {
    for report in samples() {
        let of_file = |file: &probe_tools::coverage::FileCoverage| {
            let judge = |line: &probe_tools::coverage::Line| {
                let here = file.branches.iter().filter(|it| it.section.line() == line.number);
                let counts = here.flat_map(|it| &it.outcomes).map(|it| it.count);
                verdict(figure(counts.chain([line.count]).map(|count| count > 0)))
            };
            file.lines.iter().map(judge).collect::<Vec<_>>()
        };
        let expected: Vec<_> = report.coverage.files().iter().flat_map(of_file).collect();
        for flags in ["--lcov --reader codecov", "--cobertura --reader codecov", "--codecov"] {
            assert_eq!(codecov(&report, flags), expected, "{flags}");
        }
    }
}

#[test]
fn without_branches_codecovs_percentage_is_that_of_the_lines() {
    for report in samples() {
        for format in ["--lcov", "--cobertura", "--codecov"] {
            let verdicts = codecov(&report, &format!("{format} --no-branches"));
            assert_eq!(figure(verdicts.iter().map(|it| *it == Verdict::Hit)), ours(&report)[0]);
        }
    }
    assert!(!output(&reports::shop(), "--lcov --no-branches").contains("BR"));
    assert!(output(&reports::shop(), "--cobertura --no-branches").contains("branches-valid=\"0\""));
}

#[test]
fn sonarqube_gets_our_lines_and_branches() {
    for report in samples() {
        for flags in ["--lcov --reader sonarqube", "--cobertura --reader sonarqube"] {
            assert_eq!(sonarqube(&report, flags), ours(&report), "{flags}");
        }
    }
}

#[test]
fn the_standard_forms_mislead_both_which_is_why_the_flag_exists() {
    for format in ["--lcov", "--cobertura"] {
        assert_eq!(codecov(&reports::awkward(), format)[1], Verdict::Miss);
        assert_eq!(sonarqube(&extreme(), format)[0], (1, 1));
    }
    assert_eq!(codecov(&crowded(), "--cobertura"), [Verdict::Hit]);
    assert_eq!(sonarqube(&reports::awkward(), "--lcov")[1], (2, 2));
    // One count is too large, and two outcomes have one name.
    assert_eq!(sonarqube(&extreme(), "--lcov")[1].1, ours(&extreme())[1].1 - 2);
}

#[test]
fn coveralls_gets_our_lines_and_branches_from_plain_lcov() {
    for report in samples() {
        let lcov = output(&report, "--lcov");
        let lines = figure(records(&lcov, "DA").iter().map(|(_, fields)| fields[0] != "0"));
        let branches = records(&lcov, "BRDA").into_iter();
        let by_id = branches.map(|(at, it)| ((at, it[0], it[1]), !matches!(it[2], "-" | "0")));
        assert_eq!([lines, figure(BTreeMap::from_iter(by_id).into_values())], ours(&report));
    }
}

#[test]
fn gitlab_finds_each_line_by_its_path_in_the_repository() {
    let builds = tempfile::tempdir().unwrap();
    let repository = builds.path().join("team/project");
    std::fs::create_dir_all(repository.join(".git")).unwrap();
    let report = Report { root: repository.join("rust"), ..reports::awkward() };
    let lines = report.coverage.files()[0].lines.iter();
    let expected = lines.map(|line| (("rust/awkward.rs".to_owned(), line.number), line.count));

    for flags in ["--cobertura", "--cobertura --paths workspace"] {
        let xml = output(&report, flags);
        let document = Document::parse(&xml).unwrap();
        let source = document.descendants().find(|node| node.has_tag_name("source")).unwrap();
        // What follows the project's name in the source goes before each file's name.
        let source = source.text().unwrap().replace('\\', "/");
        let folder = source.split_once("team/project/").map(|(_, rest)| format!("{rest}/"));
        let place = |(file, line): Place| (folder.clone().unwrap_or_default() + &file, line);
        // The last entry of a line wins.
        let seen = xml_lines(&xml).into_iter().map(|line| (place(line.place), line.hits));
        assert_eq!(BTreeMap::from_iter(seen), BTreeMap::from_iter(expected.clone()), "{flags}");
    }
}
