//! Chrome's trace event format.

use super::shown;
use crate::profiler::{Ending, Note, Profile, Zone};
use std::collections::HashMap;
use std::fmt::{self, Write};
use std::time::{Duration, UNIX_EPOCH};

impl Profile {
    /// The stored zones as Chrome trace JSON, for Perfetto and for Tracy's `import-chrome`.
    ///
    /// A zone's `args` are its source location, its ending unless it returned, and its notes. In
    /// aggregate mode there are no zones to show. Each [merged](Self::merge) profile is a process of
    /// its own, which starts when it did by the system's clock.
    pub fn chrome_trace(&self) -> impl fmt::Display {
        shown(|f| {
            f.write_str("{\"traceEvents\":[")?;
            let first = self.timelines.iter().map(|it| it.origin).min().unwrap_or(UNIX_EPOCH);
            let mut comma = "";
            let mut write_name = |f: &mut fmt::Formatter<'_>, lane: Lane, what, name: &str| {
                write!(f, "{}\n{{\"ph\":\"M\",{lane},", std::mem::replace(&mut comma, ","))?;
                write!(f, r#""name":"{what}_name","args":{{"name":{}}}}}"#, string(name))
            };
            for (number, timeline) in (1..).zip(&self.timelines) {
                let process = timeline.process.as_ref().map_or(number, |(id, _)| *id);
                if let Some((_, name)) = &timeline.process {
                    write_name(f, Lane { process, thread: 0 }, "process", name)?;
                }
                let delay = timeline.origin.duration_since(first).unwrap_or_default();
                for thread in timeline.threads.values() {
                    let lane = Lane { process, thread: thread.number() };
                    match thread.name() {
                        "" => write_name(f, lane, "thread", &format!("thread {}", lane.thread))?,
                        name => write_name(f, lane, "thread", name)?,
                    }
                    thread.zones().try_for_each(|zone| write_zone(f, lane, delay, zone))?;
                }
            }
            write!(f, "\n],\"displayTimeUnit\":\"ns\",\"otherData\":{{")?;
            let (zones, notes) = (self.dropped_zones(), self.dropped_notes());
            writeln!(f, r#""dropped_zones":{zones},"dropped_notes":{notes}}}}}"#)
        })
    }
}

#[derive(Clone, Copy)]
struct Lane {
    process: u32,
    thread: u32,
}

impl fmt::Display for Lane {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, r#""pid":{},"tid":{}"#, self.process, self.thread)
    }
}

fn write_zone(
    f: &mut fmt::Formatter<'_>,
    lane: Lane,
    delay: Duration,
    zone: Zone<'_>,
) -> fmt::Result {
    write!(f, ",\n{{\"ph\":\"X\",{lane},\"name\":{}", string(zone.name()))?;
    write!(f, r#","ts":{},"dur":{}"#, micros(delay + zone.start()), micros(zone.duration()))?;
    let section = zone.probe().section();
    let mut arguments = Vec::new();
    if !section.is_none() {
        // Tracy reads `loc`. Perfetto shows only `args`.
        let place = format!(r#""{}:{}""#, escaped(section.file()), section.line());
        write!(f, r#","loc":{place}"#)?;
        arguments.push(format!(r#""source":{place}"#));
    }
    if zone.ending() != Ending::Returned {
        arguments.push(format!(r#""ending":"{}""#, zone.ending()));
    }
    if zone.is_resumed() {
        arguments.push(r#""resumed":true"#.to_owned());
    }
    let mut seen = HashMap::new();
    for note in zone.notes() {
        // Readers keep only one value of a key.
        let key = match *seen.entry(note.name()).and_modify(|count| *count += 1).or_insert(1) {
            1 => note.name().to_owned(),
            count => format!("{} #{count}", note.name()),
        };
        arguments.push(format!("{}:{}", string(&key), value(note)));
    }
    if !arguments.is_empty() {
        write!(f, r#","args":{{{}}}"#, arguments.join(","))?;
    }
    f.write_char('}')
}

/// A number only if a reader's floating point gives back the same text.
fn value(note: &Note) -> String {
    let is_same = |number: f64| [format!("{number}"), format!("{number:?}")].contains(&note.text);
    if note.number().is_some_and(is_same) {
        note.text.clone()
    } else {
        string(&note.text).to_string()
    }
}

fn micros(time: Duration) -> impl fmt::Display {
    shown(move |f| write!(f, "{}.{:03}", time.as_micros(), time.subsec_nanos() % 1000))
}

fn string(text: &str) -> impl fmt::Display {
    shown(move |f| write!(f, "\"{}\"", escaped(text)))
}

fn escaped(text: &str) -> impl fmt::Display {
    shown(move |f| {
        let mut rest = text;
        while let Some(at) = rest.bytes().position(|byte| matches!(byte, b'"' | b'\\' | ..b' ')) {
            write!(f, "{}\\u{:04x}", &rest[..at], rest.as_bytes()[at])?;
            rest = &rest[at + 1..];
        }
        f.write_str(rest)
    })
}
