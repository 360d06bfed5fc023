//! The fields of the workspace's structs, and of what points to them.

use super::{ByDebug, Visit};
use std::cell::{Ref, RefMut};
use std::fmt::Debug;
use std::ops::{Deref, Range};
use std::pin::Pin;
use std::rc::Rc;
use std::sync::{Arc, MutexGuard, RwLockReadGuard, RwLockWriteGuard};

/// `cargo probe debug` implements this for each struct. `Parameters` is [`Shown`] or [`Bare`].
pub trait Fields<Parameters> {
    /// Its name is one that no method of the user's has.
    fn __probe_fields(&self, visit: Visit<'_>);
}

/// Each type parameter has `Debug`.
pub enum Shown {}
/// Nothing is known of the type parameters.
pub enum Bare {}

macro_rules! through {
    ($($pointer:ty),*) => {$(
        impl<P, T: Fields<P> + ?Sized> Fields<P> for $pointer {
            fn __probe_fields(&self, visit: Visit<'_>) {
                T::__probe_fields(self, visit);
            }
        }
    )*};
}

through!(&T, &mut T, Box<T>, Rc<T>, Arc<T>, Ref<'_, T>, RefMut<'_, T>);
through!(MutexGuard<'_, T>, RwLockReadGuard<'_, T>, RwLockWriteGuard<'_, T>);

impl<P, T: Deref<Target: Fields<P>>> Fields<P> for Pin<T> {
    fn __probe_fields(&self, visit: Visit<'_>) {
        T::Target::__probe_fields(self, visit);
    }
}

macro_rules! parts {
    ($(<$($parameter:ident),*> $whole:ty: [$($field:tt)*];)*) => {$(
        impl<$($parameter: Debug),*> Fields<Shown> for $whole {
            fn __probe_fields(&self, visit: Visit<'_>) {
                $(visit(stringify!($field), ByDebug(&self.$field).__probe_variable());)*
            }
        }
    )*};
}

parts! {
    <A> Range<A>: [start end];
    <A, B> (A, B): [0 1];
    <A, B, C> (A, B, C): [0 1 2];
    <A, B, C, D> (A, B, C, D): [0 1 2 3];
}
