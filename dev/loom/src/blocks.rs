//! Threads that take, hold, fill and give up blocks.

use crate::counting::machine::{self, Frame};
use crate::threads::{self, Block, end_thread};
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
            let counter = unsafe { &(*Frame::of(unit).counters).0 };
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
        let block = threads::block().unwrap();
        let (early, late) = (block.hold(), block.hold());
        let other = spawn(move || {
            drop(early);
            assert!(!std::ptr::eq(threads::block().unwrap(), block));
        });
        end_thread();
        other.join().unwrap();
        drop(late);
        assert!(std::ptr::eq(threads::block().unwrap(), block));
    });
}

#[test]
fn a_reader_sees_whole_chunks_and_all_earlier_counts() {
    check(2, || {
        machine::interrupt();
        // The second fits in the first extent, and the third does not.
        let units = [crate::unit!(1), crate::unit!(2), crate::unit!(121)];
        let first_slots = units.map(|unit| unit.first_slot() as usize);
        Frame::of(units[0]).hit();
        let reader = spawn(|| Block::all().flat_map(Block::counters).take(4).collect::<Vec<_>>());
        units[1..].iter().for_each(|&unit| _ = Frame::of(unit));
        let seen = reader.join().unwrap();
        assert_eq!(first_slots, [0, 1, 3]);
        let slots: Vec<usize> = seen.iter().map(|&(slot, _)| slot).collect();
        let whole: [&[usize]; 4] = [&[0], &[0, 1, 2], &[0, 1, 2, 3], &[0, 3, 4, 5]];
        assert!(whole.contains(&&*slots), "{slots:?}");
        assert!(seen.iter().all(|&(slot, count)| count == u64::from(slot == 0)));
    });
}
