//! probe-core's lists of listeners, with a listener that notices being read after it is freed.

#[path = "../../../../probe-core/src/events/listeners.rs"]
mod listeners;
mod models;

mod attachment {
    use crate::tape::writer::Route;
    use loom::cell::UnsafeCell;

    /// loom fails if a read of the cell is not ordered before the destructor's write.
    #[derive(Default)]
    pub struct Attachment(UnsafeCell<()>);

    impl Attachment {
        pub fn route(&self, _: crate::Probe) -> Route {
            Route::NONE
        }

        pub fn hear(&self) {
            self.0.with(|_| ());
        }
    }

    impl Drop for Attachment {
        fn drop(&mut self) {
            self.0.with_mut(|_| ());
        }
    }
}

mod fence {
    use std::sync::atomic::{AtomicPtr, Ordering::SeqCst};

    pub fn prepare() {}

    pub fn store(place: &AtomicPtr<()>, list: *mut ()) {
        place.store(list, SeqCst);
    }

    pub fn on_every_thread() -> bool {
        true
    }

    pub fn interrupt_every_thread() -> bool {
        crate::counting::machine::interrupt();
        true
    }
}
