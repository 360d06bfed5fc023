//! Data files that pass their checksum, and are wrong inside.

use crate::common::Project;
use crate::format_1::{COUNTS, checkout};

const HEADER: usize = 24;

fn write_body(project: &Project, body: &[u8]) {
    let checksum = xxhash_rust::xxh3::xxh3_64(body).to_le_bytes();
    project.write("bad.probe", [&COUNTS[..16], &checksum, body].concat());
}

#[test]
fn a_wrong_table_is_refused() {
    let project = checkout();
    for (old, new, why) in [
        ("Function 0 4 1 6 2", "Function 0 4 1 0 2", "a probe outside the lines of src/lib.rs"),
        ("Function 0 4 1 6 2", "Let 0 4 1 999999 2", "a probe outside the lines of src/lib.rs"),
        ("Function 0 4 1 6 2", "Let 999999 4 1 6 2", "the probes of app::admits"),
        ("Function 0 4 1 6 2", "Whatever 0 4 1 6 2", "the probes of app::admits"),
    ] {
        let mut body = COUNTS[HEADER..].to_vec();
        let at = memchr::memmem::find(&body, old.as_bytes()).unwrap();
        body[at..at + old.len()].copy_from_slice(new.as_bytes());
        write_body(&project, &body);
        project.probe("report --html bad.probe").exits(1).says(why);
    }
}

#[test]
fn a_length_that_the_file_cannot_hold_is_refused() {
    let project = checkout();
    let huge = [0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f];
    // The lengths of the ids, the crates, the files and the units.
    for before in [&[][..], &[1, 1], &[1, 1, 0], &[1, 1, 0, 0, 0]] {
        write_body(&project, &[before, &huge].concat());
        project.probe("report bad.probe").exits(1).says("bad.probe is truncated or damaged");
    }
}
