//! Runs that add up, on one machine or from many.

use crate::bank::{self, COUNTS, json};
use crate::common::{Outcome, Project};
use std::fs;

fn save(from: &Project, to: &Project, name: &str) {
    from.probe(&format!("save target/{name}")).succeeds();
    to.write(format!("shards/{name}"), fs::read(from.root.join("target").join(name)).unwrap());
}

#[test]
fn shards_add_up_to_one_run_in_any_order_and_only_from_one_source() {
    let (bank, elsewhere, whole) = (bank::unmeasured(), bank::unmeasured(), bank::measured());
    bank.probe("test --no-report --lib").succeeds();
    bank.probe("test --no-report --test api").succeeds();
    assert_eq!(bank.coverage().count("src/lib.rs", 20), 2);
    save(&bank, &elsewhere, "a.probe");
    bank.probe("clean").succeeds();
    bank.probe("report").exits(1).says("there are no counts");
    for (name, selection) in [("b.probe", "--test spawning --test forking"), ("c.probe", "--doc")] {
        bank.probe(&format!("test --no-report {selection}")).succeeds();
        save(&bank, &elsewhere, name);
        bank.probe("clean").succeeds();
    }

    let expected = json(&whole, "");
    for shards in [
        "shards/a.probe shards/b.probe shards/c.probe",
        "--data shards/c.probe --data shards/a.probe --data shards/b.probe",
        "shards",
    ] {
        assert_eq!(json(&elsewhere, shards), expected, "{shards}");
    }
    elsewhere.probe("save sum.probe --data shards").succeeds();
    assert_eq!(json(&elsewhere, "sum.probe"), expected);
    elsewhere.probe("report sum.probe shards/b.probe").exits(1).says("shards/b.probe holds a run");

    bank.replace("src/fees.rs", "/ 100", "/ 50");
    bank.probe("test --no-report --lib").succeeds();
    save(&bank, &elsewhere, "d.probe");
    let refusal =
        "shards/a.probe and shards/d.probe were measured on different versions of src/fees.rs";
    elsewhere.probe("report shards").exits(1).says(refusal);
    elsewhere.probe("report shards/d.probe").exits(1).says("d.probe is stale").says("src/fees.rs");
}

#[test]
#[ignore = "needs cargo-nextest"]
fn nextests_partitions_add_up_to_one_run() {
    let (bank, elsewhere) = (bank::unmeasured(), bank::unmeasured());
    for part in 1..=3 {
        bank.probe(&format!("nextest --no-report --partition count:{part}/3")).succeeds();
        save(&bank, &elsewhere, &format!("{part}.probe"));
        bank.probe("clean").succeeds();
    }
    bank.probe("nextest").succeeds();
    let expected = json(&bank, "");
    assert_eq!(json(&elsewhere, "shards/3.probe shards/1.probe shards/2.probe"), expected);
    assert_ne!(json(&elsewhere, "shards/3.probe shards/1.probe"), expected);
}

#[test]
fn a_report_needs_no_build_and_no_registry() {
    let bank = bank::unmeasured();
    bank.write("one.probe", &*COUNTS);
    bank.replace("Cargo.toml", "[package]", "[dependencies]\nunobtainable = \"1\"\n[package]");
    let mut report = bank.command("report one.probe");
    report.env("CARGO_HOME", bank.top.join("empty")).env("CARGO_NET_OFFLINE", "true");
    Outcome::of(&mut report).succeeds().prints("src/fees.rs");
    assert!(!bank.root.join("target/debug").exists());
}

#[test]
fn a_shard_that_cannot_be_used_is_refused_by_name() {
    let bank = bank::unmeasured();
    bank.write("good.probe", &*COUNTS);
    let changed = |at: usize| {
        let mut bytes = COUNTS.clone();
        bytes[at] = bytes[at].wrapping_add(1);
        bytes
    };
    for (bytes, why) in [
        (COUNTS.clone(), "holds a run that has been added already"),
        (COUNTS[..COUNTS.len() - 1].to_vec(), "is truncated or damaged"),
        (COUNTS[..12].to_vec(), "is truncated or damaged"),
        (Vec::new(), "is truncated or damaged"),
        (changed(COUNTS.len() / 2), "is truncated or damaged"),
        (changed(8), "has the newer format"),
        (b"SF:src/lib.rs\n".to_vec(), "is not a data file"),
    ] {
        bank.write("bad.probe", bytes);
        bank.probe("report good.probe bad.probe").exits(1).says(&format!("bad.probe {why}"));
    }
    bank.probe("report good.probe good.probe").exits(1).says("good.probe holds a run");
    bank.probe("report absent.probe").exits(1).says("cannot read absent.probe");
    bank.probe("report tests").exits(1).says("no .probe file in tests");
}
