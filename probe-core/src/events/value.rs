//! Arguments, return values and the values of events, lent to listeners unformatted.

use super::bytes;
use std::fmt::{self, Debug};
use std::ops::Deref;

/// A value of the probed program, borrowed for the length of one event.
///
/// It displays through its `Debug`, which runs only then. A type without `Debug` displays as its
/// name in angle brackets, and a skipped value as `<skipped>`. A slice or a vector of bytes that
/// are text displays as `b"text"`.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    name: &'static str,
    content: Content<'a>,
}

#[derive(Clone, Copy)]
enum Content<'a> {
    Shown(&'a dyn Debug),
    Bytes(&'a dyn Debug, &'a [u8]),
    OfType(&'static str),
    Skipped,
}

impl<'a> Value<'a> {
    /// A value for [`Probe::enter_with`](crate::Probe::enter_with).
    pub fn new(name: &'static str, value: &'a dyn Debug) -> Self {
        Self { name, content: Content::Shown(value) }
    }

    pub(crate) fn skipped(name: &'static str) -> Self {
        Self { name, content: Content::Skipped }
    }

    pub(crate) fn of_type(name: &'static str, type_name: &'static str) -> Self {
        Self { name, content: Content::OfType(type_name) }
    }

    /// The argument's name. It is empty for other values.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The value itself, unless it is skipped or its type has no `Debug`.
    pub fn as_debug(&self) -> Option<&'a dyn Debug> {
        match self.content {
            Content::Shown(value) | Content::Bytes(value, _) => Some(value),
            Content::OfType(_) | Content::Skipped => None,
        }
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.content {
            Content::Bytes(_, bytes) if bytes::are_text(bytes) => bytes::write_as_text(bytes, f),
            Content::Shown(value) | Content::Bytes(value, _) => value.fmt(f),
            Content::OfType(name) => write!(f, "<{name}>"),
            Content::Skipped => f.write_str("<skipped>"),
        }
    }
}

impl Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} = {self}", self.name)
    }
}

/// Learns at compile time what a value's type can do. A method whose bounds fail is passed over,
/// and method look-up goes on through `Deref` to the one of the same name that always applies.
pub struct Peek<'a, T>(Fallback<'a, T>);

pub struct Fallback<'a, T>(&'a T);

impl<'a, T> Peek<'a, T> {
    pub(crate) fn new(value: &'a T) -> Self {
        Self(Fallback(value))
    }
}

impl<'a, T> Deref for Peek<'a, T> {
    type Target = Fallback<'a, T>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<'a, T: Debug> Peek<'a, T> {
    pub fn __probe_value(&self, name: &'static str) -> Value<'a> {
        let value = self.0.0;
        match bytes::of(value) {
            Some(bytes) => Value { name, content: Content::Bytes(value, bytes) },
            None => Value::new(name, value),
        }
    }
}

impl<T, E> Peek<'_, Result<T, E>> {
    pub fn __probe_is_error(&self) -> bool {
        self.0.0.is_err()
    }
}

impl<'a, T> Fallback<'a, T> {
    pub fn __probe_value(&self, name: &'static str) -> Value<'a> {
        Value::of_type(name, std::any::type_name::<T>())
    }

    pub fn __probe_is_error(&self) -> bool {
        false
    }
}
