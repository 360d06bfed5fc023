//! What each type is shown as. Ids and times are checked against what the program itself says.

use crate::session::{Debugger, Session};

const PROGRAM: &str = include_str!("programs/values.rs");

crate::in_every_debugger!(
    public_types_read_as_their_api_says,
    the_runtimes_own_records_are_unpacked,
    garbage_is_shown_as_such
);

fn public_types_read_as_their_api_says(debugger: Debugger) {
    let mut session = Session::new(debugger, PROGRAM, &[]);
    session.run_to("app::ready").up();
    let names =
        "probe id stray_id arm guest section no_section site decision counts tape mark zone";
    names.split(' ').for_each(|name| _ = session.print(name));
    session.print("*thread").print("probes").label("registry");
    session.either("print probe_core::registry::REGISTRY", "target variable REGISTRY");
    let seen = session.finish();

    for name in ["probe", "arm", "guest", "section"] {
        seen.shows(name, &[seen.fact(name)]);
    }
    let probe = seen.fact("probe");
    seen.shows("id", &[probe]);
    seen.shows("stray_id", &["#4000 <not in the registry>"]);
    seen.shows("no_section", &["(no source)"]);
    seen.shows("site", &["Arm(1) at app.rs:13:", "pattern = app.rs:15:9-15:10", "label 0", "hot"]);
    let paths = ["Decision at app.rs:15:17 in app::sign", "condition 1 = app.rs:15:26-15:32"];
    seen.shows("decision", &paths);
    for path in ["T T -> true", "T F -> false", "= F -> false"] {
        seen.shows("decision", &[path]);
    }
    let size = format!("size={}, capacity=", seen.fact("probes"));
    seen.shows("registry", &[&size, &format!("[0] = {probe}"), seen.fact("guest")]);
    if matches!(debugger, Debugger::RustGdb | Debugger::RustLldb) {
        // Rust's view of a `Vec` holds ours.
        seen.shows("probes", &["size=", probe, seen.fact("arm")]);
    }

    seen.shows("counts", &["Function at app.rs:12:1", "] = 5", "Assign at main.guest:3:1] = 7"]);
    assert!(!seen.under("counts").contains("Arm(1)"), "it never ran");
    let at = format!("at time {}: {probe}", 5u64 << 32 | 7);
    let (enter, exit) = (format!("[0] = Enter {at}"), format!("Return {at}"));
    seen.shows("tape", &["size=2, capacity=10", &enter, &exit]);
    seen.shows("mark", &[&exit]);

    let zones: Vec<_> = (0..8).map(|index| seen.fact(&format!("zone{index}"))).collect();
    assert!(zones[3].ends_with("unwound") && zones[7].ends_with("resumed"), "{zones:?}");
    let mut tree = vec![zones[0], "note 0 = shop:item = \"tea\""];
    tree.extend(&zones[1..6]);
    seen.shows("zone", &tree);
    assert_eq!(seen.under("zone").matches(" ns, ").count(), 6, "each zone is shown once");
    tree.insert(0, "\"app\", zones=8, notes=1");
    tree.extend(&zones[6..]);
    seen.shows("*thread", &tree);
}

fn the_runtimes_own_records_are_unpacked(debugger: Debugger) {
    let mut session = Session::new(debugger, PROGRAM, &[]);
    // No tool has read the site tables yet.
    session.run_to("app::in_a_probed_function").up().label("locals");
    session.either("info locals", "frame variable");
    session.run_to("probe_core::counting::ledger::Extent::filled").print_as("extent", "*self");
    session.run_to("probe_core::events::plain::deliver_entry").print("unit");
    session.run_to("probe_core::tape::writer::write_or_ask").print("route");
    session
        .run_to("probe_tools::profiler::record::store::Store::note")
        .up()
        .print_as("open", "*self");
    session.run_to("probe_tools::profiler::histogram::Histogram::add").print_as("times", "*other");
    session
        .run_to("probe_tools::profiler::record::store::Store::threads")
        .print_as("store", "*self");
    let seen = session.run_to("app::ready").finish();

    let counters = ["Function at app.rs:20:1", "] = 1", "Assign at app.rs:22:9] = 3"];
    seen.shows("locals", &[&["counters of app::count_down"][..], &counters].concat());
    seen.shows("extent", &[&["capacity=128"][..], &counters].concat());
    seen.shows("unit", &["app::sign at app.rs:12:1, slots="]);
    seen.shows("route", &[&format!("listener 2 for {}", seen.fact("probe"))]);

    let (outer, id) = (seen.fact("outer"), seen.fact("outer").split(' ').next().unwrap());
    seen.shows("open", &["functions = size=1", outer, "count=0", "paths", "none", outer]);
    seen.shows("open", &["zones = size=1, capacity=", outer, "0 inside, not closed yet"]);
    seen.shows("open", &["places", &format!("{id} -> 0"), "stack = size=1", outer, "zone = 0"]);
    // The first function's only call lies in the bucket that starts at most 1/16 below it.
    let number = |text: &str| -> u64 {
        text.split(|it: char| !it.is_ascii_digit()).next().unwrap().parse().unwrap()
    };
    let after = |text: &str, start: &str| number(text.split_once(start).unwrap().1);
    let (nanos, least) =
        (after(seen.under("times"), "count=1, "), after(seen.under("times"), "[from "));
    assert!((nanos - nanos / 16..=nanos).contains(&least), "{}", seen.under("times"));

    let zones: Vec<_> =
        (0..8).map(|at| format!("[{at}] = {}", seen.fact(&format!("zone{at}")))).collect();
    let mut store = vec!["zones=8, notes=1", "size=8, capacity=8"];
    store.extend(zones.iter().map(String::as_str));
    store.extend(["zone 0, #", "Event shop:item", "text 0..5", "\"app\"", "text of note 0", "tea"]);
    seen.shows("store", &store);
}

fn garbage_is_shown_as_such(debugger: Debugger) {
    let types = [
        "probe_core::probe::Probe",
        "probe_model::site::Site",
        "probe_model::source::SourceSection",
        "probe_core::registry::Registry",
        "probe_core::decision::Decision",
        "probe_model::decision::EvaluationPath",
        "probe_core::counting::unit::UnitRef",
        "probe_core::counting::machine::version::Frame",
        "probe_core::counts::Counts",
        "probe_core::counting::ledger::Extent",
        "probe_core::tape::Tape",
        "probe_core::tape::Mark",
        "probe_tools::profiler::zone::Packed",
        "probe_tools::profiler::zone::Zone",
        "probe_tools::profiler::zone::Note",
        "probe_tools::profiler::zone::ThreadProfile",
        "probe_tools::profiler::record::store::Store",
        "probe_tools::profiler::record::buffer::Buffer<probe_tools::profiler::zone::Packed>",
    ];
    let patterns = ["zeros", "ones", "noise", "loops", "unmapped"];
    // These bytes happen to be values of the type.
    let valid = [
        ("SourceSection", "zeros", "(no source)"),
        ("Mark", "zeros", "Enter at time 0"),
        ("Mark", "noise", "<not in the registry>"),
        ("Mark", "loops", "<not in the registry>"),
        ("Packed", "zeros", "0..0 ns"),
        ("Packed", "noise", "<not in the registry>"),
        ("Packed", "loops", "<not in the registry>"),
    ];
    let cases = || types.iter().flat_map(|name| patterns.map(|pattern| (name, pattern)));
    let mut session = Session::new(debugger, PROGRAM, &[]);
    // Before their first statement, all the variables of `main` are uninitialised.
    session.run_to("app::main").either("info locals", "frame variable");
    session.run_to("app::ready").up();
    for (name, pattern) in cases() {
        session.print_memory(&format!("{name} {pattern}"), name, pattern);
    }
    let seen = session.finish();
    for (name, pattern) in cases() {
        let exception = valid.iter().find(|it| name.ends_with(it.0) && pattern == it.1);
        let expected = match (debugger, pattern) {
            // The debuggers read a value before they ask for its view.
            (Debugger::Gdb | Debugger::RustGdb, "unmapped") => "Cannot access memory",
            (_, "unmapped") => "<read memory from 0x8 failed",
            _ => exception.map_or("<uninitialised or corrupt: ", |it| it.2),
        };
        seen.shows(&format!("{name} {pattern}"), &[expected]);
    }
}
