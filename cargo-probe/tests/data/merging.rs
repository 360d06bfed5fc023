//! Runs add up to one report, in any order and grouping.

use crate::common::Project;
use crate::format_1::SOURCES;
use cargo_probe::data::{Selection, Store};
use std::path::PathBuf;

/// Each run differs in the programs that it links, or in what it says of a file.
fn shards(project: &Project) -> Vec<PathBuf> {
    let shard = |(number, words): (usize, &str)| {
        project.probe(&format!("{words} --no-report")).succeeds();
        project.probe(&format!("save {number}.probe")).succeeds();
        project.probe("clean").succeeds();
        project.write("tests/api.rs", project.read("tests/api.rs") + "\n");
        if number == 2 {
            project.write("src/stray.rs", "// probe: skip-file\npub fn stray() {}");
        }
        project.root.join(format!("{number}.probe"))
    };
    let runs =
        ["run", "test --lib", "test --test api", "test --lib -p outside", "test --lib idles"];
    runs.into_iter().enumerate().map(shard).collect()
}

#[test]
fn any_order_and_grouping_gives_the_same_report() {
    let project = Project::new("app", SOURCES);
    let shards = shards(&project);
    let store = Store::new(&project.root.join("target/probe"), &project.root);
    let report = |files: &[PathBuf]| {
        let report = store.load(files).unwrap().report(&project.root, &Selection::default());
        format!("{:?}", report.unwrap())
    };
    assert_ne!(report(&shards[1..]), report(&shards));

    for seed in 0..100 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut files = shards.clone();
        files.retain(|_| random.u8(..5) > 0);
        if files.is_empty() {
            files.clone_from(&shards);
        }
        let expected = report(&files);
        for step in 0..random.usize(..4) {
            random.shuffle(&mut files);
            let group = files.split_off(random.usize(..files.len()));
            let sum = project.root.join(format!("sum-{step}.probe"));
            store.load(&group).unwrap().save(&sum).unwrap();
            files.push(sum);
        }
        random.shuffle(&mut files);
        assert_eq!(report(&files), expected, "seed {seed}");
    }
}
