//! Editors of a probe's listeners, against a thread that runs the probe.

#![expect(clippy::arc_with_non_send_sync, reason = "loom's threads share one real thread")]

use super::attachment::Attachment;
use super::listeners::{Editor, try_disarm};
use crate::Probe;
use crate::counting::machine::{self, Frame};
use crate::stand_ins::ProbeData;
use crate::threads::{self, Block};
use loom::thread::spawn;
use std::check;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};

fn new_probe() -> Probe {
    let (unit, listeners) = (crate::unit!(1), Default::default());
    let probe = Probe(Box::leak(Box::new(ProbeData { unit, slot: 0, listeners })));
    unit.first_slot();
    unit.set_probe(probe);
    machine::interrupt();
    probe
}

fn attach(probe: Probe) -> Arc<Attachment> {
    let attachment = Arc::new(Attachment::default());
    Editor::new().add(probe, attachment.clone());
    attachment
}

#[test]
fn a_list_is_freed_after_its_last_reader_and_no_later() {
    check(3, || {
        let probe = new_probe();
        let (leaving, staying) = (attach(probe), attach(probe));
        let (gone, kept) = (Arc::downgrade(&leaving), Arc::as_ptr(&staying));
        threads::block().unwrap();
        let editor = spawn(move || Editor::new().remove(probe, &leaving));
        let mut heard = Vec::new();
        probe.0.listeners.read(|entries| {
            loom::thread::yield_now();
            entries.iter().for_each(|entry| entry.attachment.hear());
            heard.extend(entries.iter().map(|entry| Arc::as_ptr(&entry.attachment)));
        });
        editor.join().unwrap();
        assert_eq!((heard.last(), gone.strong_count()), (Some(&kept), 0));
        Editor::new().remove(probe, &staying);
    });
}

/// Hits the probe `hits` times while another thread attaches a listener, and once afterwards.
fn race_with_arming(probe: Probe, hits: u64, frame: impl FnOnce() -> Frame) -> u64 {
    static IS_ATTACHED: AtomicBool = AtomicBool::new(false);
    let editor = spawn(move || {
        let attachment = attach(probe);
        IS_ATTACHED.store(true, Release);
        attachment
    });
    let frame = frame();
    for _ in 0..hits {
        let is_attached = IS_ATTACHED.load(Acquire);
        assert!(frame.hit() || !is_attached);
    }
    let attachment = editor.join().unwrap();
    assert!(frame.hit());
    Editor::new().remove(probe, &attachment);
    assert!(!frame.hit());
    Block::all().flat_map(Block::counters).map(|(_, count)| count).sum()
}

#[test]
fn an_unlocked_increment_undoes_neither_arming_nor_a_count() {
    check(3, || {
        let probe = new_probe();
        let frame = Frame::of(probe.0.unit);
        assert_eq!(race_with_arming(probe, 2, || frame), 4);
    });
}

#[test]
fn counters_that_are_made_meanwhile_are_armed() {
    check(2, || {
        let probe = new_probe();
        assert_eq!(race_with_arming(probe, 1, || Frame::of(probe.0.unit)), 3);
    });
}

#[test]
fn clearing_a_stale_bit_does_not_undo_a_new_arming() {
    check(3, || {
        let probe = new_probe();
        let (frame, earlier) = (Frame::of(probe.0.unit), attach(probe));
        Editor::new().remove(probe, &earlier);
        assert_eq!(race_with_arming(probe, 2, || frame), 4);
    });
}

#[test]
fn skipping_a_probe_does_not_hide_it_from_a_new_listener() {
    check(2, || {
        let probe = new_probe();
        let (frame, first) = (Frame::of(probe.0.unit), attach(probe));
        let editor = spawn(move || attach(probe));
        try_disarm(probe, |it| std::ptr::eq(it, &*first));
        frame.hit();
        let second = editor.join().unwrap();
        assert!(frame.hit());
        Editor::new().remove(probe, &second);
        assert!(try_disarm(probe, |_| true) && !frame.hit());
        Editor::new().remove(probe, &first);
    });
}
