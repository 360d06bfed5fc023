//! Stands in for `std`, so that probe-core's files run under loom as they are.
//!
//! loom's types cannot be in statics or in zeroed memory. So an atomic here holds only its first
//! value, and its address leads to one of loom's, which holds the difference from that. Every
//! static thus starts afresh in each execution.

pub use loom_thread_local as thread_local;
pub use std::*;
pub mod sync;

pub mod prelude {
    pub mod rust_2024 {
        pub use crate::loom_thread_local as thread_local;
        pub use std::prelude::rust_2024::*;
    }
}

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

/// Made before any thread starts, because loom takes the making of an atomic for a write.
struct Execution {
    atomics: Vec<loom::sync::atomic::AtomicU64>,
    taken: RefCell<HashMap<usize, usize>>,
    /// The one lock that the modelled files have.
    lock: loom::sync::Mutex<()>,
}

std::thread_local!(static EXECUTION: RefCell<Option<Rc<Execution>>> = const { RefCell::new(None) });

fn execution() -> Rc<Execution> {
    EXECUTION.with_borrow(Clone::clone).expect("a model is running")
}

/// Runs `model` under every schedule with at most so many preemptions.
pub fn check(preemptions: usize, model: fn()) {
    static TURN: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _turn = TURN.lock();
    let mut builder = loom::model::Builder::new();
    (builder.preemption_bound, builder.max_branches) = (Some(preemptions), 10_000);
    builder.check(move || {
        let atomics = (0..192).map(|_| Default::default()).collect();
        let (taken, lock) = Default::default();
        EXECUTION.set(Some(Rc::new(Execution { atomics, taken, lock })));
        MEMORY_USED.set(0);
        model();
    });
}

pub struct LocalKey<T: 'static>(pub &'static loom::thread::LocalKey<T>);

impl<T> LocalKey<T> {
    pub fn with<R>(&self, access: impl FnOnce(&T) -> R) -> R {
        self.0.with(access)
    }
}

impl<T: Copy> LocalKey<std::cell::Cell<T>> {
    pub fn get(&self) -> T {
        self.0.with(std::cell::Cell::get)
    }

    pub fn set(&self, value: T) {
        self.replace(value);
    }

    pub fn replace(&self, value: T) -> T {
        self.0.with(|cell| cell.replace(value))
    }

    pub fn take(&self) -> T
    where
        T: Default,
    {
        self.replace(T::default())
    }
}

#[macro_export]
macro_rules! loom_thread_local {
    ($($visibility:vis static $name:ident: $type:ty = const $first:block;)*) => {$(
        $visibility static $name: $crate::LocalKey<$type> = {
            loom::thread_local!(static KEY: $type = $first);
            $crate::LocalKey(&KEY)
        };
    )*};
}

std::thread_local!(static MEMORY_USED: std::cell::Cell<usize> = const { std::cell::Cell::new(0) });

/// Zeroed memory for atomics. They never write to it, so every execution gets the same.
pub fn zeroed_atomics(size: usize) -> std::ptr::NonNull<u8> {
    static ZEROS: [std::sync::atomic::AtomicU64; 1 << 19] =
        [const { std::sync::atomic::AtomicU64::new(0) }; 1 << 19];
    let words = size.div_ceil(8);
    std::ptr::NonNull::from(&ZEROS[MEMORY_USED.replace(MEMORY_USED.get() + words)..][..words])
        .cast()
}
