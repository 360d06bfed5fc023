//! The calls that `#[probe(values)]` and the event macros generate.

use crate::EventKind;
use crate::counting::UnitRef;
use crate::events::{self, Call, CallId, Peek, Value};
use crate::locals::{self, Variable};

#[expect(missing_docs, reason = "only generated code calls these")]
impl UnitRef {
    #[inline]
    pub fn peek<T>(self, value: &T) -> Peek<'_, T> {
        Peek::new(value)
    }

    #[inline]
    pub fn skipped(self, name: &'static str) -> Value<'static> {
        Value::skipped(name)
    }

    #[inline]
    pub fn unheard(self) -> Call {
        Call::unheard()
    }

    // Inlined in the user's crate, these would make a call for each thread-local.
    #[inline(never)]
    pub fn announce_call(self, arguments: &[Value<'_>]) -> Call {
        events::begin(self, EventKind::Enter, arguments)
    }

    #[inline(never)]
    pub fn announce_lending(self, names: &'static str, arguments: &[Variable<'_>]) -> Call {
        locals::with_arguments(self, names, arguments, |values| self.announce_call(values))
    }

    #[inline(never)]
    pub fn announce_span(self, value: &[Value<'_>]) -> Call {
        events::begin(self, EventKind::Begin, value)
    }

    #[inline]
    pub fn announce_event(self, value: &[Value<'_>]) {
        events::occur(self, value);
    }

    #[inline]
    pub fn announce_return(self, call: &mut Call, value: Value<'_>, is_error: bool) {
        call.finish(value, is_error);
    }

    #[inline]
    pub fn is_heard(self, call: &Call) -> bool {
        call.is_heard()
    }

    #[inline]
    pub fn id_of(self, call: &Call) -> CallId {
        call.id()
    }

    /// Runs a function's body as a closure that may return borrows of what it captures.
    #[inline(always)]
    pub fn once<T>(self, body: impl FnOnce() -> T) -> T {
        body()
    }

    /// Gives an async block its type, from a branch that never runs.
    pub fn never<T>(self) -> T {
        unreachable!("generated code calls this only under `if false`")
    }
}
