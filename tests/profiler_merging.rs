//! Profiles that are merged, and that are stored and read back.

mod profiler_support;

use probe_core::{event, probe};
use probe_tools::{Profile, Profiler};
use profiler_support::{calls, consistent, paths, timelines, zones};
use serde_json::{Value, json};

#[probe]
fn leaf(n: u32) {
    event!("merging", "leaf", n);
}

#[probe]
fn branch(leaves: u32) {
    (0..leaves).for_each(leaf);
}

fn profile(work: impl FnOnce()) -> Profile {
    let profiler = Profiler::for_test();
    work();
    profiler.snapshot()
}

fn stored() -> Value {
    serde_json::to_value(profile(|| branch(2))).unwrap()
}

#[test]
fn merged_profiles_add_up_and_keep_their_threads_apart() {
    let (first, second) =
        (profile(|| branch(2)), profile(|| [branch, leaf].iter().for_each(|f| f(1))));
    let mut sum = Profile::default();
    sum.merge(&first);
    sum.merge(&second);
    let sum = consistent(sum);
    assert_eq!((calls(&sum, "branch"), calls(&sum, "leaf")), (2, 4));
    assert_eq!(paths(&sum), ["branch 2", "branch/leaf 3", "leaf 1"]);
    assert_eq!(timelines(&sum), ["branch(leaf leaf)", "branch(leaf) leaf"]);
    assert_eq!(sum.total(), first.total() + second.total());
    assert_eq!(sum.zone_cost(), first.zone_cost());
    let longest = |profile: &Profile| profile.function("leaf").unwrap().percentile(100.0);
    assert_eq!(longest(&sum), longest(&first).max(longest(&second)));
}

#[test]
fn each_merged_profile_is_a_process_of_the_timeline_and_starts_at_its_own_origin() {
    let (mut early, mut late) = (stored(), stored());
    early["timelines"][0]["origin"] = json!({"secs_since_epoch": 100, "nanos_since_epoch": 0});
    late["timelines"][0]["origin"] = json!({"secs_since_epoch": 103, "nanos_since_epoch": 0});
    let [mut sum, early] = [late, early].map(|it| serde_json::from_value::<Profile>(it).unwrap());
    sum.name_process(77, "la\"te");
    sum.merge(&early);

    let trace: Value = serde_json::from_str(&sum.chrome_trace().to_string()).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    assert_eq!((&events[0]["pid"], &events[0]["args"]["name"]), (&json!(77), &json!("la\"te")));
    let shown = events.iter().filter(|event| event["ph"] == "X").zip(zones(&sum));
    let delays = shown.map(|(event, zone)| {
        let delay = event["ts"].as_f64().unwrap() / 1e6 - zone.start().as_secs_f64();
        (event["pid"].as_u64().unwrap(), delay.round() as u64)
    });
    assert_eq!(delays.collect::<Vec<_>>(), [[(77, 3); 3], [(2, 0); 3]].concat());
}

#[test]
fn a_stored_profile_reads_back_the_same() {
    let written = profile(|| branch(40));
    let read: Profile = serde_json::from_str(&serde_json::to_string(&written).unwrap()).unwrap();
    let texts =
        |it: &Profile| format!("{it}{}{}{}", it.call_tree(), it.chrome_trace(), it.folded());
    assert_eq!(texts(&read), texts(&written));
    assert_eq!(read.function("leaf").unwrap().probe(), written.function("leaf").unwrap().probe());
}

#[test]
fn profiles_of_another_program_add_up_by_site() {
    let foreign = || {
        let text = stored().to_string().replace("profiler_merging::", "elsewhere::");
        serde_json::from_str::<Profile>(&text).unwrap()
    };
    let mut sum = profile(|| leaf(0));
    sum.merge(&foreign());
    sum.merge(&foreign());
    assert_eq!((calls(&sum, "elsewhere::leaf"), calls(&sum, "profiler_merging::leaf")), (4, 1));
    assert_eq!(zones(&sum)[1].name(), "elsewhere::branch");
    assert_eq!(zones(&sum)[2].notes()[0].name(), "merging:leaf");
}

#[test]
fn a_damaged_profile_is_refused() {
    for (pointer, value, complaint) in [
        ("/sites", json!({}), "missing from the table"),
        ("/paths/0/1/caller", json!(1), "before its caller"),
        ("/functions/0/1/busy/buckets/0/0", json!(1 << 20), "out of range"),
        ("/timelines/0/threads/0/zones/0/shape", json!(3), "malformed"),
        ("/timelines/0/threads/0/zones/1/shape", json!(7 << 28), "malformed"),
        ("/timelines/0/threads/0/zones/1/start", json!(u64::MAX), "malformed"),
    ] {
        let mut damaged = stored();
        *damaged.pointer_mut(pointer).unwrap() = value;
        let error = serde_json::from_value::<Profile>(damaged).unwrap_err().to_string();
        assert!(error.contains(complaint), "{pointer}: {error}");
    }
}
