//! A lock for data that one thread uses all the time and others seldom.
//!
//! It takes one atomic exchange where `Mutex` takes two, which would make a span 14% slower.

use std::time::Duration;

pub(super) type SpinLock<T> = spin::mutex::SpinMutex<T, Sleep>;

/// Sleeps rather than yields, so that a holder of lower priority gets to run.
pub(super) struct Sleep;

impl spin::RelaxStrategy for Sleep {
    #[cold]
    #[inline(never)]
    fn relax() {
        std::thread::sleep(Duration::from_micros(20));
    }
}
