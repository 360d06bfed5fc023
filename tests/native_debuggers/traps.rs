//! `Resume::Trap` hands the user's own frame to the native debugger.

use crate::session::{Debugger, Session, Transcript};

const PROGRAM: &str = include_str!("programs/traps.rs");

/// In the order in which they trap: the place, its function, and a local with its value.
const TRAPS: [(&str, &str, &str, &str); 5] = [
    // A block's first statement shares the probe of the branch that leads there.
    ("branch", "app::sum", "step", "= 1\n"),
    ("statement", "app::sum", "total", "= 6\n"),
    ("entry", "app::double", "number", "= 15\n"),
    ("future", "app::later", "grown", "= 31\n"),
    ("panic", "app::fails", "code", "= 9\n"),
];

crate::in_every_debugger!(a_trap_selects_the_probed_frame, so_does_one_in_optimised_code);

fn trap_everywhere(debugger: Debugger, flags: &[&str]) -> Transcript {
    let mut session = Session::new(debugger, PROGRAM, flags);
    for (place, _, local, _) in TRAPS {
        session.label("resume").resume().label(place).either("frame", "frame info").print(local);
    }
    let seen = session.label("last").resume().finish();
    for (place, function, ..) in TRAPS {
        seen.shows(place, &[function, seen.fact(place)]);
    }
    assert_eq!(seen.fact("end"), "Ready(31) true");
    seen
}

fn a_trap_selects_the_probed_frame(debugger: Debugger) {
    let seen = trap_everywhere(debugger, &[]);
    for (_, _, local, value) in TRAPS {
        seen.shows(local, &[value]);
    }
}

/// Its locals may have been optimised out.
fn so_does_one_in_optimised_code(debugger: Debugger) {
    trap_everywhere(debugger, &["-O"]);
}
