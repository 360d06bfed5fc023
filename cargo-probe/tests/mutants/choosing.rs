//! Filters, changed lines, shards and ids.

use crate::common::Project;
use crate::{Mutant, package, verdicts};
use std::collections::BTreeSet;

fn shop() -> Project {
    package(
        "//- src/lib.rs
pub mod tax;
pub fn is_free(total: u32) -> bool {
    total > 50
}
#[test]
fn free() { assert!(is_free(90) && !is_free(10), \"free above 50\"); }
//- src/tax.rs
pub fn with_tax(net: u32) -> u32 {
    let tax = net / 5;
    net + tax
}
#[test]
fn taxed() { assert_eq!(with_tax(100), 120); }",
    )
}

fn ids(project: &Project, words: &str) -> BTreeSet<String> {
    let listed = project.probe(&format!("mutants --list {words}")).succeeds().stdout;
    listed.lines().map(|line| line.split(' ').next().unwrap().to_owned()).collect()
}

#[test]
fn filters_and_changed_lines_choose_the_mutants() {
    let project = shop();
    for (words, count) in
        [("", 11), ("--function .*with_tax", 6), ("--lines 3", 5), ("--exclude-file tax.rs", 5)]
    {
        assert_eq!(ids(&project, words).len(), count, "{words}");
    }
    project.git("init");
    project.commit();
    project.probe("mutants --diff HEAD --fail-under-mutants 100").succeeds().omits("Compiling");
    project.replace("src/tax.rs", "net + tax", "tax + net");
    assert_eq!(
        verdicts(&project.probe("mutants --diff HEAD --json --fail-under-mutants 100").succeeds()),
        [
            "1 replace the body with `0`: Killed",
            "1 replace the body with `1`: Killed",
            "3 replace `+` with `-`: Killed",
            "3 replace `+` with `*`: Killed",
        ]
    );
    project.probe("mutants --function nothing").exits(1).says("no mutant passes the filter");
}

#[test]
fn shards_add_up_to_the_whole_run() {
    let project = shop();
    let whole = verdicts(&project.probe("mutants --json").exits(2));
    assert_eq!(
        whole.iter().filter(|it| !it.ends_with("Killed")).collect::<Vec<_>>(),
        ["3 replace `>` with `>=`: Survived"]
    );
    let mut judged = 0;
    for shard in 1..=2 {
        let words = format!("mutants --json --shard {shard}/2 --save shards/{shard}.mutants");
        judged += verdicts(&project.probe(&words)).len();
    }
    assert_eq!((judged, ids(&project, "--shard 0/2")), (whole.len(), ids(&project, "--shard 2/2")));
    assert_eq!(verdicts(&project.probe("mutants --json --data shards").exits(2)), whole);
    project.probe("mutants --data shards --fail-under-mutants 90").succeeds().prints("total >= 50");
    project.probe("mutants --data shards --fail-under-mutants 91").exits(2);
    project.probe("mutants --data shards/1.mutants --fail-under-mutants 1").exits(2);
    project.probe("mutants --data shards --markdown").exits(2).prints("total >= 50");
    project.probe("mutants --data shards --html").exits(2);
    assert!(project.read("target/probe/mutants/html/index.html").contains("90.9%"));

    project.probe("mutants --file tax.rs --save shards/other.mutants").succeeds();
    project.probe("mutants --data shards").exits(1).says("are no shards of one run");
    project.write(
        "shards/1.mutants",
        &std::fs::read(project.root.join("shards/2.mutants")).unwrap()[..99],
    );
    project.probe("mutants --data shards").exits(1).says("1.mutants is truncated or damaged");
    project.replace("src/tax.rs", "/ 5", "/ 4");
    project.probe("mutants --no-run").exits(1).says("another version of src/tax.rs");
}

#[test]
fn an_id_outlasts_other_edits_and_opens_its_mutant() {
    let project = shop();
    let mutants = Mutant::all(&project.probe("mutants --list --json").succeeds());
    let id =
        mutants.iter().find(|it| it.description() == "replace `>` with `<`").unwrap().get("id");
    project.replace(
        "src/lib.rs",
        "pub fn is_free",
        "pub fn new() -> bool {\n    1 > 2\n}\npub fn is_free",
    );
    assert!(ids(&project, "").is_superset(&mutants.iter().map(|it| it.get("id").into()).collect()));

    project.probe(&format!("mutants --mutant {}", &id[..6])).succeeds().prints("free above 50");
    project.probe("mutants --mutant zzz").exits(1).says("there is no mutant `zzz`");
    let traced =
        project.probe(&format!("trace --lib --values --function app::is_free --mutant {id}"));
    traced.exits(101).says("replace `>` with `<`").prints("app::is_free = false");
    project.write("commands", "continue\n");
    let words = format!("debug --lib --break is_free --commands commands --mutant {id}");
    project.probe(&words).exits(101).prints("total = 90").prints("free above 50");
}
