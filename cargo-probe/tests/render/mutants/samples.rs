//! The reports of mutants that the tests render.

use crate::reports::{self, HOSTILE_NAME, HOSTILE_PATH, Sites};
use cargo_probe::report::mutants::{Doubt, Edit, Mutant, Mutation, Verdict};
use cargo_probe::report::{Report, Runner};
use probe_core::__private::model::MutantKind;
use probe_core::SourceSection;

pub const PRICE: &str = "src/shop/price.rs";
pub const LIMIT: &str = "src/shop/limit.rs";
pub const HOSTILE_TEST: &str = "``` @me </details><script>alert(1)</script>\n::error::\u{1b}[2J";

const PRICE_SOURCE: &str = "\
pub fn shipping(weight: u32, log: &mut Log) -> u32 {
    log.push(weight);
    if weight < 10 {
        return 5;
    }
    let extra = weight - 10;
    extra * 2
}

pub fn refund(total: u32) -> u32 {
    total - total / 10
}
";
const LIMIT_SOURCE: &str = "pub const fn limit(n: u32) -> u32 {\n    n + 30\n}\n";

pub fn mutation(report: &mut Report) -> &mut Mutation {
    report.mutation.get_or_insert_default()
}

/// Adds a mutant that replaces the last `old` in the first `context` of the file, and no test.
pub fn add<'a>(
    report: &'a mut Report,
    (path, function): (&'static str, &'static str),
    [context, old, new]: [&str; 3],
    verdict: Verdict,
) -> &'a mut Mutant {
    let source = &report.sources[path];
    let start = source.find(context).unwrap() + context.rfind(old).unwrap();
    let position = |byte| {
        let lines = Vec::from_iter(source[..byte].trim_start_matches('\u{feff}').split('\n'));
        (lines.len() as u32, 1 + lines[lines.len() - 1].chars().count() as u32)
    };
    let section = SourceSection::new(path, position(start), position(start + old.len()));
    let shown = Edit { bytes: start..start + old.len(), text: new.into() };
    let (kind, description, exact) = match (old.starts_with('{'), new) {
        (true, _) => {
            let value = new.trim_matches(['{', ' ', '}']);
            (MutantKind::Body, format!("replace the body with `{value}`"), new.into())
        }
        (_, "") => {
            let exact = format!("if false {{ {old} }}");
            (MutantKind::Statement, "leave out the statement".into(), exact)
        }
        (_, "true" | "false") => {
            (MutantKind::Condition, format!("force the condition to `{new}`"), new.into())
        }
        _ => (MutantKind::Comparison, format!("replace `{old}` with `{new}`"), new.into()),
    };
    let exact = Edit { text: exact, ..shown.clone() };
    let mutants = &mut mutation(report).mutants;
    let (id, tests) = (format!("m{}", mutants.len()), Vec::new());
    mutants.push(Mutant { id, kind, function, section, description, shown, exact, tests, verdict });
    mutants.last_mut().unwrap()
}

/// Every verdict but `Pending`. Of 9 that were built, 2 were caught.
pub fn shop() -> Report {
    use Verdict::*;
    let mut sites = Sites::in_file(LIMIT);
    sites.function("shop::limit", (1, 1), 3, 1);
    sites.statement((2, 5, 11), 1);
    sites.path = PRICE;
    sites.function("shop::shipping", (1, 1), 8, 6);
    sites.branch((3, 5, 19), 5, 1);
    for (at, count) in [((2, 5, 22), 6), ((4, 9, 18), 5), ((6, 5, 29), 1), ((7, 5, 14), 1)] {
        sites.statement(at, count);
    }
    sites.function("shop::refund", (10, 1), 12, 0);
    sites.statement((11, 5, 23), 0);
    let mut report = sites.report();
    report.sources.insert(PRICE.into(), PRICE_SOURCE.into());
    report.sources.insert(LIMIT.into(), LIMIT_SOURCE.into());
    let test = |name: &str| Runner::Test { binary: "shop".into(), name: name.into() };
    mutation(&mut report).tests =
        ["light", "heavy", "free", "logs", "zero", "max"].map(test).into();

    let (shipping, refund) = ((PRICE, "shop::shipping"), (PRICE, "shop::refund"));
    let body = &PRICE_SOURCE[PRICE_SOURCE.find('{').unwrap()..PRICE_SOURCE.find("\n\n").unwrap()];
    let mutants: [(_, _, _, &[u32]); 10] = [
        ((LIMIT, "shop::limit"), ["n + 30", "+", "-"], Undecided(Doubt::InBuild), &[5]),
        (shipping, [body, body, "{ 0 }"], Survived, &[0, 1]),
        (shipping, ["log.push(weight);", "log.push(weight);", ""], Survived, &[3]),
        (shipping, ["weight < 10", "weight < 10", "true"], Survived, &[0]),
        (shipping, ["weight <", "<", "<="], Survived, &[0, 1, 2, 3, 4, 5]),
        (shipping, ["weight <", "<", ">"], Caught(1), &[0, 1]),
        (shipping, ["weight -", "-", "+"], TimedOut(1), &[1]),
        (shipping, ["extra *", "*", "/"], Unbuilt, &[]),
        (refund, ["total -", "-", "+"], Unreached, &[]),
        (refund, ["total /", "/", "%"], Unreached, &[]),
    ];
    for (function, change, verdict, tests) in mutants {
        add(&mut report, function, change, verdict).tests = tests.into();
    }
    report
}

/// The mutant of `<` in [`shop`], once for each of `verdicts`.
pub fn with_verdicts(verdicts: impl IntoIterator<Item = Verdict>) -> Report {
    let mut report = shop();
    mutation(&mut report).mutants.clear();
    for verdict in verdicts {
        add(&mut report, (PRICE, "shop::shipping"), ["weight <", "<", "<="], verdict).tests =
            vec![0];
    }
    report
}

/// Survivors in a file with a BOM, CRLF, a tab and markup: on its first line, its second, and all.
pub fn hostile() -> Report {
    let mut report = reports::hostile();
    let source = &report.sources[HOSTILE_PATH];
    let body = source[source.find('{').unwrap()..=source.rfind('}').unwrap()].to_owned();
    mutation(&mut report).tests =
        vec![Runner::Test { binary: "b".into(), name: HOSTILE_TEST.into() }];
    for change in [[&body, &body, "{ () }"], ["\" ==", "==", "!="], ["g()", "g()", ""]] {
        add(&mut report, (HOSTILE_PATH, HOSTILE_NAME), change, Verdict::Survived).tests = vec![0];
    }
    report
}
