//! What the profiler's tests share.

#![allow(dead_code, reason = "each test crate uses a part")]

use probe_tools::Profile;
use probe_tools::profiler::Zone;
use std::time::Duration;

fn short(name: &str) -> &str {
    name.rsplit("::").next().unwrap()
}

/// Each call path and its calls, such as `outer/inner 2`, sorted.
pub fn paths(profile: &Profile) -> Vec<String> {
    let (mut stack, mut lines) = (Vec::new(), Vec::new());
    for path in profile.call_tree().paths() {
        stack.truncate(path.depth());
        stack.push(short(path.name()));
        lines.push(format!("{} {}", stack.join("/"), path.calls()));
    }
    lines.sort();
    lines
}

/// The zones of each thread, such as `outer(inner inner)`.
pub fn timelines(profile: &Profile) -> Vec<String> {
    fn list<'a>(zones: impl Iterator<Item = Zone<'a>>) -> String {
        let show = |zone: Zone| match list(zone.children()).as_str() {
            "" => short(zone.name()).to_owned(),
            inside => format!("{}({inside})", short(zone.name())),
        };
        zones.map(show).collect::<Vec<_>>().join(" ")
    }
    profile.threads().map(|thread| list(thread.roots())).collect()
}

pub fn zones(profile: &Profile) -> Vec<Zone<'_>> {
    profile.threads().flat_map(|thread| thread.zones()).collect()
}

pub fn calls(profile: &Profile, name: &str) -> u64 {
    profile.function(name).map_or(0, |function| function.calls())
}

/// Checks that zones nest, and that the table, the tree and the zones agree to the nanosecond.
#[track_caller]
pub fn consistent(profile: Profile) -> Profile {
    let in_tree: Duration = profile.call_tree().paths().filter_map(|path| path.self_time()).sum();
    assert_eq!(in_tree, profile.total());
    for zone in zones(&profile) {
        let mut now = zone.start();
        for child in zone.children() {
            assert!(now <= child.start(), "{child:?} starts too early in {zone:?}");
            now = child.end();
        }
        assert!(now <= zone.end(), "{zone:?} ends before its children");
    }
    if profile.threads().len() > 0 && profile.dropped_zones() == 0 {
        let roots = profile.threads().flat_map(|thread| thread.roots());
        assert_eq!(roots.map(Zone::duration).sum::<Duration>(), profile.total() + profile.paused());
    }
    profile
}
