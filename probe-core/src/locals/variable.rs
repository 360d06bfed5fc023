//! Shows a variable by as much as its type offers: `Debug`, fields, both or neither.
//!
//! Every variable of a workspace comes here, so each type costs the compiler as few functions as can be.

use super::{Bare, Fields, Lent, Linked, Shown};
use crate::Value;
use crate::events::bytes;
use std::any::TypeId;
use std::fmt::{self, Debug, Formatter};
use std::marker::PhantomData;
use std::mem::transmute;
use std::ops::Deref;

/// Is given the name and the value of each field.
pub type Visit<'a> = &'a mut dyn FnMut(&'static str, Variable<'_>);

/// A reference to a value of any type. Without `Debug`, a struct reads as if it had derived that.
#[derive(Clone, Copy)]
pub struct Variable<'a> {
    pub(super) at: *const (),
    pub(super) shape: &'static Shape,
    pub(super) borrow: PhantomData<&'a ()>,
}

/// The functions of one type, in which a pointer takes the place of a reference to it.
pub(super) struct Shape {
    pub(super) identify: Identify,
    debug: Option<Format<*const ()>>,
    fields: Option<List<*const ()>>,
}

type Format<Reference> = unsafe fn(Reference, &mut Formatter<'_>) -> fmt::Result;
type List<Reference> = unsafe fn(Reference, Visit<'_>);

impl Shape {
    const fn of<T>(debug: Option<Format<&T>>, fields: Option<List<&T>>) -> Self {
        // SAFETY: a thin reference and a pointer are passed alike.
        unsafe {
            let debug = transmute::<Option<Format<&T>>, Option<Format<*const ()>>>(debug);
            let fields = transmute::<Option<List<&T>>, Option<List<*const ()>>>(fields);
            Self { identify: identify::<T>, debug, fields }
        }
    }
}

pub(super) type Identify = fn() -> (TypeId, &'static str);

pub(super) fn identify<T>() -> (TypeId, &'static str) {
    (bytes::id_without_lifetimes::<T>(), std::any::type_name::<T>())
}

impl Variable<'_> {
    /// With its path.
    pub fn type_name(self) -> &'static str {
        (self.shape.identify)().1
    }

    /// Whether its type has [`Fields`].
    pub fn has_fields(self) -> bool {
        self.shape.fields.is_some()
    }

    /// Every call formats its arguments, so one without `Debug` gives only its type.
    pub(super) fn as_argument(&self, name: &'static str) -> Value<'_> {
        match self.shape.debug {
            Some(_) => Value::new(name, self),
            None => Value::of_type(name, self.type_name()),
        }
    }

    /// Visits nothing unless it [has fields](Self::has_fields).
    pub fn fields(self, visit: Visit<'_>) {
        // SAFETY: the shape is that of the value, which is borrowed.
        self.shape.fields.inspect(|fields| unsafe { fields(self.at, visit) });
    }
}

impl Debug for Variable<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (id, name) = (self.shape.identify)();
        // SAFETY: the shape is that of the value, which is borrowed.
        match (unsafe { bytes::of_type(id, self.at) }, self.shape.debug) {
            (Some(bytes), _) if bytes::are_text(bytes) => bytes::write_as_text(bytes, f),
            // SAFETY: as above.
            (_, Some(debug)) => unsafe { debug(self.at, f) },
            _ if self.has_fields() => {
                let own = name.split('<').next().and_then(|it| it.rsplit("::").next());
                let mut fields = f.debug_struct(own.unwrap_or(name));
                self.fields(&mut |name, field| _ = fields.field(name, &field));
                fields.finish()
            }
            _ => write!(f, "<{name}>"),
        }
    }
}

/// Generated code writes `Look(&variable).__probe_variable()`, or calls `__probe_lend`. Method look-up
/// passes over a method whose bounds fail, and tries them in the order of this file.
#[repr(transparent)]
pub struct Look<'a, T>(pub &'a T);

/// See [`Look`]. These names are ones that no method of the user's has.
pub trait Choose<'a> {
    /// The variable, with all that its type offers.
    fn __probe_variable(self) -> Variable<'a>;
    /// Shows it in a table for as long as the guard lives.
    extern "C" fn __probe_lend(self, table: &'a Linked<'a>, slot: usize) -> Lent<'a>;
}

/// The last resort of a [`Look`].
#[repr(transparent)]
pub struct Opaque<'a, T>(pub &'a T);

/// A [`Look`] for a type that is still being inferred, and so would seem to have fields.
#[repr(transparent)]
pub struct ByDebug<'a, T>(pub &'a T);

/// Neither method calls the other, which would be one more function for each type. Unoptimised code
/// compiles far faster if a call cannot unwind, and passes only single words.
macro_rules! methods {
    ($visibility:vis $receiver:ty, $debug:expr, $fields:expr) => {
        /// See [`Choose`].
        $visibility fn __probe_variable(self: $receiver) -> Variable<'a> {
            let shape = &const { Shape::of::<T>($debug, $fields) };
            Variable { at: self.0 as *const T as *const (), shape, borrow: PhantomData }
        }

        /// See [`Choose`].
        $visibility extern "C" fn __probe_lend(self: $receiver, table: &'a Linked<'a>, slot: usize) -> Lent<'a> {
            let shape = &const { Shape::of::<T>($debug, $fields) };
            table.lend(slot, self.0 as *const T as *const (), shape)
        }
    };
}

impl<'a, T: Debug + Fields<Shown>> Look<'a, T> {
    methods!(pub Self, Some(T::fmt), Some(T::__probe_fields));
}

impl<'a, T: Debug> Choose<'a> for Look<'a, T> {
    methods!(Self, Some(T::fmt), None);
}

impl<'a, T: Fields<Shown>> Choose<'a> for &Look<'a, T> {
    methods!(Self, None, Some(T::__probe_fields));
}

impl<'a, T: Fields<Bare>> Choose<'a> for &mut Look<'a, T> {
    methods!(Self, None, Some(T::__probe_fields));
}

impl<'a, T> Deref for Look<'a, T> {
    type Target = Opaque<'a, T>;

    fn deref(&self) -> &Self::Target {
        // SAFETY: both are a reference.
        unsafe { &*(self as *const Self as *const Self::Target) }
    }
}

impl<'a, T> Opaque<'a, T> {
    methods!(pub &Self, None, None);
}

impl<'a, T: Debug> ByDebug<'a, T> {
    methods!(pub Self, Some(T::fmt), None);
}
