//! The Markdown and the annotations.

use super::emit;
use super::samples::{PRICE, add, hostile, mutation, shop, with_verdicts};
use cargo_probe::report::Unchanged;
use cargo_probe::report::mutants::{Doubt, Verdict};
use probe_tools::stored::intern;
use pulldown_cmark::{Event, Options, Parser, Tag};

#[test]
fn the_markdown_has_the_score_the_gate_and_each_survivor() {
    let report = with_verdicts([Verdict::Survived, Verdict::Unreached, Verdict::TimedOut(1)]);
    let expected = "\
## Mutants

|  | Caught | Timed out | Survived | Not reached | Not built | Score |
| :-- | --: | --: | --: | --: | --: | --: |
| All code | 0 | 1 | 1 | 1 | 0 | 1/3 (33.3%) |

Doc tests were not run; `--doc-tests` adds them.

### Failed gates

- `the mutation score is 33.3% (1/3), below --fail-under-mutants 50`

### Survived

`src/shop/price.rs:3:15`: replace `<` with `<=` in `shop::shipping` (`m0`)

```diff
- if weight < 10 {
+ if weight <= 10 {
```

1 test ran it and still passed: `shop light`.

<details><summary>Not reached by any test (1)</summary>

- `src/shop/price.rs:3`: 1 mutant in `shop::shipping`

</details>

<details><summary>Timed out, which counts as caught (1)</summary>

- `src/shop/price.rs:3:15`: replace `<` with `<=` in `shop::shipping` (`m2`), under `shop heavy`

</details>

<details><summary>Files (1)</summary>

| File | Caught | Timed out | Survived | Not reached | Not built | Score |
| :-- | --: | --: | --: | --: | --: | --: |
| `src/shop/price.rs` | 0 | 1 | 1 | 1 | 0 | 1/3 (33.3%) |

</details>

";
    let flags = ["--markdown", "--fail-under-mutants=50", "--summary-only"];
    assert_eq!(emit(&report, &flags[..2]).stdout, expected);
    assert_eq!(emit(&report, &flags).stdout, expected.split_once("### Survived").unwrap().0);
}

#[test]
fn users_text_stays_text_in_the_markdown() {
    let mut report = hostile();
    let statement = "f(\"\n```\n<b>@me\r```\n\");";
    report.sources.insert(PRICE.into(), statement.into());
    add(&mut report, (PRICE, "`f`"), [statement, statement, ""], Verdict::Survived);
    let text = emit(&report, &["--markdown"]).stdout;
    let events = Vec::from_iter(Parser::new_ext(&text, Options::ENABLE_TABLES));
    let blocks = events.iter().filter(|it| matches!(it, Event::Start(Tag::CodeBlock(_))));
    assert_eq!(blocks.count(), 4);
    let diff = "- f(\"\n- ```\n- <b>@me\u{fffd}```\n- \");\n";
    assert!(events.contains(&Event::Text(diff.into())), "{text}");
    let is_own = |html: &str| html.starts_with("<details><summary>Files") || html == "</details>\n";
    for event in &events {
        match event {
            Event::Html(html) | Event::InlineHtml(html) => assert!(is_own(html), "{html}"),
            Event::Text(text) => assert!(!text.contains('@') || &**text == diff, "{text}"),
            _ => {}
        }
    }
}

#[test]
fn the_markdown_of_a_large_run_fits_in_a_comment() {
    let mut report = with_verdicts([]);
    for number in 0..400 {
        let path = intern(&format!("src/a/long/way/down/file_{number:03}.rs"));
        report.sources.insert(path.into(), "a < b".into());
        report.unchanged.push(Unchanged { path: path.into(), reason: "why".into() });
        for verdict in [
            Verdict::Survived,
            Verdict::Undecided(Doubt::InBuild),
            Verdict::Unreached,
            Verdict::TimedOut(0),
        ] {
            add(&mut report, (path, "f"), ["<", "<", ">"], verdict).tests = vec![0];
        }
    }
    mutation(&mut report).shard = Some((1, 2));
    let text = emit(&report, &["--markdown", "--fail-under-mutants=99"]).stdout;
    assert!(text.len() < 65_536, "{}", text.len());
    assert_eq!(text.matches("left out for lack of room").count(), 6);
}

#[test]
fn annotations_mark_survivors_before_the_others() {
    let emitted = emit(&shop(), &["--annotations", "--fail-under-mutants=50"]);
    let commands = Vec::from_iter(emitted.stdout.lines().filter_map(|it| it.strip_prefix("::")));
    let heads = Vec::from_iter(commands.iter().map(|it| it.split_once("::").unwrap().0));
    let expected = [
        "error title=Mutation gate failed",
        "warning file=src/shop/price.rs,line=1,endLine=1,title=Mutant survived",
        "warning file=src/shop/price.rs,line=2,endLine=2,title=Mutant survived",
        "warning file=src/shop/price.rs,line=3,endLine=3,title=Mutant survived",
        "warning file=src/shop/price.rs,line=3,endLine=3,title=Mutant survived",
        "warning file=src/shop/limit.rs,line=2,endLine=2,title=Mutant undecided",
        "warning file=src/shop/price.rs,line=11,endLine=11,title=Mutants not reached",
        "notice title=Mutants",
    ];
    assert_eq!(heads, expected);
    let message = "::leave out the statement in shop::shipping [m2]%0A- log.push(weight);%0A\
                   1 test ran it and still passed: shop logs";
    assert!(commands[2].ends_with(message), "{}", commands[2]);
}

#[test]
fn annotations_leave_stdout_to_a_document_and_users_text_starts_no_command() {
    let emitted = emit(&hostile(), &["--annotations", "--json"]);
    assert!(serde_json::from_str::<serde_json::Value>(&emitted.stdout).is_ok());
    let levels = emitted.stderr.lines().filter_map(|it| it.strip_prefix("::")?.split(' ').next());
    assert_eq!(Vec::from_iter(levels), ["warning", "warning", "warning", "notice"]);
}
