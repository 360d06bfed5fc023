//! A program's map up to its last line, and then a process's counters.
#![no_main]

use cargo_probe::source::Survey;
use probe_fuzz::{render, store, survey};
use std::fs;
use std::process::Command;
use std::sync::LazyLock;

static SURVEY: LazyLock<Survey> = LazyLock::new(|| survey("src/lib.rs"));

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let end = input.windows(5).position(|bytes| bytes == b"\nend\n").map_or(0, |at| at + 5);
    let (map, counts) = input.split_at(end);
    let store = store();
    store.clear().unwrap();
    store.begin_run(SURVEY.inventory.clone(), &mut Command::new("cargo")).unwrap();
    fs::write(store.recordings().join("0000000000000000.map"), map).unwrap();
    fs::write(store.recordings().join("0.counts"), counts).unwrap();
    if store.finish_run(None, true).is_ok()
        && let Ok(data) = store.load(&[])
    {
        render(&data, input.len());
    }
});
