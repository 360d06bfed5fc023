//! The profiler's exports, read back by real parsers.

mod profiler_support;

use probe_core::{NodeKind, Probe, Site, SourceSection, Tool, event, probe};
use probe_tools::{Profile, Profiler};
use profiler_support::{calls, consistent, zones};
use serde_json::{Value, json};
use std::time::Instant;

const ODD_NAMES: [&str; 5] = [
    "<[u8; 4] as app::Show>::show",
    "</title><script>alert(\"&\")</script>",
    "line\nbreak\\\u{1}",
    "# step",
    "step 2",
];

fn guest(name: &'static str) -> Probe {
    let section = SourceSection::new("dir\\\"main\".guest", (7, 1), (9, 2));
    probe_core::insert_probe(Site::new(NodeKind::Function, name).with_section(section))
}

/// Lets even a coarse clock move, so that the zone round it has a weight.
fn tick() {
    let start = Instant::now();
    while start.elapsed().as_micros() < 2 {}
}

fn profile_of(name: &'static str) -> Profile {
    let (profiler, probe) = (Profiler::for_test(), guest(name));
    let call = probe.enter();
    tick();
    drop(call);
    profiler.snapshot()
}

fn trace_events(profile: &Profile) -> Vec<Value> {
    let trace: Value = serde_json::from_str(&profile.chrome_trace().to_string()).unwrap();
    trace["traceEvents"].as_array().unwrap().clone()
}

/// The texts of the elements called `tag`.
fn svg_texts(profile: &Profile, tag: &str) -> Vec<String> {
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let svg = profile.flamegraph();
    let document = roxmltree::Document::parse_with_options(&svg, options).unwrap();
    let elements = document.descendants().filter(|node| node.has_tag_name(tag));
    elements.map(|node| node.text().unwrap_or("").to_owned()).collect()
}

#[test]
fn a_chrome_trace_has_thread_names_microseconds_locations_and_notes() {
    const LINE: u32 = line!() + 2;
    #[probe]
    fn load() {
        event!("load", "rows", 42);
        event!("load", "rows", u64::MAX);
        event!("load", "file", "a.csv");
        event!("load", "ratio", f64::NAN);
    }
    let profiler = Profiler::for_test();
    let worker = std::thread::Builder::new().name("\"worker\"".to_owned());
    worker.spawn(profiler.scope().wrap(load)).unwrap().join().unwrap();

    let profile = profiler.snapshot();
    let [thread, zone] = &trace_events(&profile)[..] else { panic!("expected two events") };
    assert_eq!((&thread["ph"], &zone["ph"]), (&json!("M"), &json!("X")));
    assert_eq!(thread["tid"].as_u64().unwrap(), zone["tid"]);
    if cfg!(target_os = "linux") {
        assert_eq!(thread["args"]["name"], "\"worker\"");
    }
    assert_eq!(zone["loc"], format!("{}:{LINE}", file!()));
    let nanos = |key: &str| (zone[key].as_f64().unwrap() * 1000.0).round() as u128;
    let stored = zones(&profile)[0];
    assert_eq!(
        [nanos("ts"), nanos("dur")],
        [stored.start(), stored.duration()].map(|it| it.as_nanos())
    );
    let notes = json!({
        "source": zone["loc"],
        "load:rows": 42,
        "load:rows #2": "18446744073709551615",
        "load:file": "\"a.csv\"",
        "load:ratio": "NaN",
    });
    assert_eq!(zone["args"], notes);
}

#[test]
fn any_name_survives_json() {
    for name in ODD_NAMES {
        let zone = &trace_events(&profile_of(name))[1];
        assert_eq!((&zone["name"], &zone["loc"]), (&json!(name), &json!("dir\\\"main\".guest:7")));
    }
}

#[test]
fn any_name_is_one_frame_and_stays_text_in_a_flamegraph() {
    let frames = [
        "<[u8； 4] as app::Show>::show",
        ODD_NAMES[1],
        "line\u{fffd}break\\\u{fffd}",
        "[# step]",
        "[step 2]",
    ];
    let scripts = svg_texts(&profile_of("plain"), "script");
    for (name, frame) in ODD_NAMES.into_iter().zip(frames) {
        let profile = profile_of(name);
        assert_eq!(
            profile.folded().to_string(),
            format!("{frame} {}\n", profile.total().as_nanos())
        );
        let titles = svg_texts(&profile, "title");
        assert_eq!(titles.len(), 2, "{titles:?}");
        assert!(titles.iter().any(|title| title.starts_with(&format!("{frame} ("))), "{titles:?}");
        assert_eq!(svg_texts(&profile, "script"), scripts);
    }
}

#[test]
fn an_empty_profile_exports_valid_documents() {
    let profile = Profiler::new().snapshot();
    assert!(trace_events(&profile).is_empty());
    assert_eq!(profile.folded().to_string(), "");
    assert_eq!(svg_texts(&profile, "text"), ["No time was measured."]);
}

#[test]
fn every_renderer_takes_a_recursion_100_000_deep_on_a_small_stack() {
    let (profiler, probe) = (Profiler::for_test(), guest("f"));
    let stack: Vec<_> = (0..100_000).map(|_| probe.enter()).collect();
    stack.into_iter().rev().for_each(drop);

    let render = move || {
        let profile = consistent(profiler.snapshot());
        assert_eq!(calls(&profile, "f"), 100_000);
        assert_eq!(profile.to_string().lines().filter(|line| line.ends_with("  f")).count(), 1);
        assert!(profile.call_tree().to_string().ends_with(" [99999] f\n"));
        assert_eq!(profile.chrome_trace().to_string().matches(r#""X""#).count(), 100_000);
        let folded = profile.folded().to_string();
        let weight = |line: &str| line.rsplit_once(' ').unwrap().1.parse::<u128>().unwrap();
        assert_eq!(folded.lines().map(weight).sum::<u128>(), profile.total().as_nanos());
        assert!(profile.flamegraph().contains("[deeper]"));
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(render).unwrap().join().unwrap();
}
