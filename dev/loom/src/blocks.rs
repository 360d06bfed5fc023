//! Threads that take, hold, fill and give up blocks.

use crate::counters::hot::{self, Frame};
use crate::counters::{Block, end_thread, thread};
use loom::thread::spawn;
use std::check;

fn counts() -> Vec<(usize, u64)> {
    Block::all().flat_map(Block::counters).collect()
}

#[test]
fn a_block_passes_to_one_thread_at_a_time_with_its_counts() {
    check(2, || {
        let unit = crate::unit!(1);
        // Without the instruction's lock, which would order the threads.
        let life = move || {
            // SAFETY: the unit has a slot.
            let counter = unsafe { &*Frame::of(unit).counters };
            let relaxed = std::sync::atomic::Ordering::Relaxed;
            counter.store(counter.load(relaxed) + 1, relaxed);
            end_thread();
        };
        life();
        let other = spawn(life);
        life();
        other.join().unwrap();
        assert_eq!(counts().iter().map(|(_, count)| count).sum::<u64>(), 3);
        assert!(Block::all().count() <= 2);
    });
}

#[test]
fn a_held_block_is_free_only_when_its_thread_and_its_hold_have_gone() {
    check(3, || {
        let block = thread::block().unwrap();
        let (early, late) = (block.hold(), block.hold());
        let other = spawn(move || {
            drop(early);
            assert!(!std::ptr::eq(thread::block().unwrap(), block));
        });
        end_thread();
        other.join().unwrap();
        drop(late);
        assert!(std::ptr::eq(thread::block().unwrap(), block));
    });
}

#[test]
fn a_reader_sees_chunks_in_order_and_without_gaps() {
    check(2, || {
        hot::interrupt();
        // The second fits in the first extent, and the third does not.
        let units = [crate::unit!(1), crate::unit!(2), crate::unit!(121)];
        let first_slots = units.map(|unit| unit.first_slot() as usize);
        Frame::of(units[0]).hit();
        let reader = spawn(|| Block::all().flat_map(Block::counters).take(4).collect::<Vec<_>>());
        units[1..].iter().for_each(|&unit| _ = Frame::of(unit));
        let seen = reader.join().unwrap();
        assert_eq!(first_slots, [0, 1, 3]);
        assert!(
            !seen.is_empty() && [(0, 1), (1, 0), (2, 0), (3, 0)].starts_with(&seen),
            "{seen:?}"
        );
    });
}
