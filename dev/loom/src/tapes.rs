//! A tape that is read while it is written.

use crate::tape::writer::{self, Route};
use crate::tape::{Step, Tape};
use crate::{EventKind, ProbeId};

#[test]
fn a_reader_sees_only_whole_marks() {
    const TIME: u64 = 5 << 32 | 7;
    std::check(4, || {
        let (tape, route) = (Tape::new(2, || TIME), Route::new(1, ProbeId(9)));
        let shared = tape.clone();
        let reader = loom::thread::spawn(move || {
            let marks = shared.marks_after(0).map(|it| (it.probe_id(), it.kind(), it.time()));
            marks.collect::<Vec<_>>()
        });
        writer::write_or_ask(route, Step::Enter, None, &|| tape.clone());
        assert!(writer::try_write(route, Step::Unwind, None));
        assert!(!writer::try_write(route, Step::Enter, None));
        crate::threads::end_thread();
        let whole = [EventKind::Enter, EventKind::Unwind].map(|kind| (ProbeId(9), kind, TIME));
        assert!(whole.starts_with(&reader.join().unwrap()));
    });
}
