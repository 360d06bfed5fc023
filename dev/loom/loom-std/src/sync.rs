//! Atomics and locks that can be constants, and that loom sees.

pub use std::sync::Arc;

use std::ops::{Deref, DerefMut};

pub mod atomic {
    pub use std::sync::atomic::{Ordering, compiler_fence};

    /// A type whose values are 64-bit words to loom.
    pub trait Word: Copy {
        fn to_word(self) -> u64;
        fn from_word(word: u64) -> Self;
    }

    macro_rules! words {
        ($($name:ident $type:ty),*) => {$(
            pub type $name = Atomic<$type>;
            impl Word for $type {
                fn to_word(self) -> u64 { self as u64 }
                fn from_word(word: u64) -> Self { word as Self }
            }
        )*};
    }
    words!(AtomicU16 u16, AtomicU32 u32, AtomicI32 i32, AtomicU64 u64, AtomicUsize usize);
    pub type AtomicBool = Atomic<bool>;
    pub type AtomicPtr<T> = Atomic<*mut T>;

    impl Word for bool {
        fn to_word(self) -> u64 {
            self.into()
        }
        fn from_word(word: u64) -> Self {
            word != 0
        }
    }

    impl<T> Word for *mut T {
        fn to_word(self) -> u64 {
            self.expose_provenance() as u64
        }
        fn from_word(word: u64) -> Self {
            std::ptr::with_exposed_provenance_mut(word as usize)
        }
    }

    /// The cell keeps two statics from sharing an address.
    #[derive(Default)]
    #[repr(transparent)]
    pub struct Atomic<T>(std::cell::UnsafeCell<T>);

    // SAFETY: the value is never written.
    unsafe impl<T> Sync for Atomic<T> {}
    // SAFETY: as above.
    unsafe impl<T> Send for Atomic<T> {}

    impl<T: Word> From<T> for Atomic<T> {
        fn from(first: T) -> Self {
            Self::new(first)
        }
    }

    impl<T: Word> Atomic<T> {
        pub const fn new(first: T) -> Self {
            Self(std::cell::UnsafeCell::new(first))
        }

        fn first(&self) -> u64 {
            // SAFETY: the value is never written.
            unsafe { *self.0.get() }.to_word()
        }

        fn to_loom(&self, value: T) -> u64 {
            value.to_word().wrapping_sub(self.first())
        }

        fn to_value(&self, difference: u64) -> T {
            T::from_word(difference.wrapping_add(self.first()))
        }

        fn with<R>(&self, access: impl FnOnce(&loom::sync::atomic::AtomicU64) -> R) -> R {
            let execution = crate::execution();
            let next = execution.taken.borrow().len();
            let index = *execution.taken.borrow_mut().entry(self.0.get().addr()).or_insert(next);
            access(&execution.atomics[index])
        }

        /// loom knows `SeqCst` only in fences, so one follows each such write, as on x86-64.
        fn write<R>(
            &self,
            order: Ordering,
            access: impl FnOnce(&loom::sync::atomic::AtomicU64) -> R,
        ) -> R {
            let result = self.with(access);
            if order == Ordering::SeqCst {
                loom::sync::atomic::fence(order);
            }
            result
        }

        pub fn load(&self, order: Ordering) -> T {
            self.to_value(self.with(|it| it.load(order)))
        }

        pub fn store(&self, value: T, order: Ordering) {
            self.write(order, |it| it.store(self.to_loom(value), order));
        }

        pub fn swap(&self, value: T, order: Ordering) -> T {
            self.to_value(self.write(order, |it| it.swap(self.to_loom(value), order)))
        }

        pub fn fetch_add(&self, value: T, order: Ordering) -> T {
            self.to_value(self.write(order, |it| it.fetch_add(value.to_word(), order)))
        }

        pub fn fetch_sub(&self, value: T, order: Ordering) -> T {
            self.to_value(self.write(order, |it| it.fetch_sub(value.to_word(), order)))
        }

        pub fn fetch_or(&self, value: T, order: Ordering) -> T {
            assert_eq!(self.first(), 0);
            self.to_value(self.write(order, |it| it.fetch_or(value.to_word(), order)))
        }

        pub fn fetch_and(&self, value: T, order: Ordering) -> T {
            assert_eq!(self.first(), 0);
            self.to_value(self.write(order, |it| it.fetch_and(value.to_word(), order)))
        }

        pub fn compare_exchange(
            &self,
            old: T,
            new: T,
            set: Ordering,
            get: Ordering,
        ) -> Result<T, T> {
            let (old, new) = (self.to_loom(old), self.to_loom(new));
            let result = self.write(set, |it| it.compare_exchange(old, new, set, get));
            result.map(|it| self.to_value(it)).map_err(|it| self.to_value(it))
        }

        pub fn fetch_update(
            &self,
            set: Ordering,
            get: Ordering,
            mut update: impl FnMut(T) -> Option<T>,
        ) -> Result<T, T> {
            let mut old = self.load(get);
            loop {
                match self.compare_exchange(old, update(old).ok_or(old)?, set, get) {
                    Err(other) => old = other,
                    done => return done,
                }
            }
        }
    }
}

/// Its value outlasts an execution, so only one model may run at a time.
pub struct Mutex<T>(std::cell::UnsafeCell<T>);

// SAFETY: loom's lock guards the value.
unsafe impl<T: Send> Sync for Mutex<T> {}

pub struct MutexGuard<'a, T>(&'a mut T, #[expect(dead_code)] loom::sync::MutexGuard<'a, ()>);

impl<T> Mutex<T> {
    pub const fn new(value: T) -> Self {
        Self(std::cell::UnsafeCell::new(value))
    }

    pub fn lock(&self) -> MutexGuard<'_, T> {
        let execution = std::rc::Rc::as_ptr(&crate::execution());
        // SAFETY: the execution lasts until the next begins, and its lock guards the value.
        unsafe {
            let guard = (*execution).lock.lock().unwrap();
            MutexGuard(&mut *self.0.get(), guard)
        }
    }

    pub fn try_lock(&self) -> Option<MutexGuard<'_, T>> {
        let execution = std::rc::Rc::as_ptr(&crate::execution());
        // SAFETY: as in `lock`.
        unsafe {
            let guard = (*execution).lock.try_lock().ok()?;
            Some(MutexGuard(&mut *self.0.get(), guard))
        }
    }
}

impl<T> Deref for MutexGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0
    }
}

impl<T> DerefMut for MutexGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0
    }
}
