//! Source text. With attributes it must still parse, keep its lines and map each position back.
#![no_main]

use cargo_probe::data::{self, Selection};
use probe_fuzz::{ROOT, survey};
use std::fs;
use std::path::Path;

const PATH: &str = "alone/lib.rs";
const ATTRIBUTES: [&str; 2] =
    ["#[::probe_core::probe(__recorded)]", "#[::probe_core::probe(skip)]"];

/// Each character outside the attributes with its position, but for line breaks.
fn characters(text: &str) -> Vec<(char, (u32, u32))> {
    let mut text = text.strip_prefix('\u{feff}').unwrap_or(text).to_owned();
    for attribute in ATTRIBUTES {
        text = text.replace(attribute, &"\0".repeat(attribute.len()));
    }
    let all = text.lines().zip(1..).flat_map(|(text, line)| {
        text.chars().zip(1..).map(move |(character, column)| (character, (line, column)))
    });
    all.filter(|(character, _)| *character != '\0').collect()
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    fs::create_dir_all(ROOT.join("alone")).unwrap();
    fs::write(ROOT.join(PATH), text).unwrap();
    let survey = survey(PATH);
    data::list(&ROOT, &survey, &Selection::default()).unwrap();
    if let Some(spliced) = survey.spliced.get(Path::new(PATH)) {
        assert_eq!(spliced.split('\n').count(), text.split('\n').count());
        let shifts = &survey.inventory.files[PATH].shifts;
        let moved_back = characters(spliced).into_iter().map(|(it, at)| (it, shifts.undo(at)));
        assert_eq!(moved_back.collect::<Vec<_>>(), characters(text));
        if let Ok(before) = syn::parse_file(text) {
            assert_eq!(syn::parse_file(spliced).expect(spliced).items.len(), before.items.len());
        }
    }
    proc_macro2::extra::invalidate_current_thread_spans();
});
