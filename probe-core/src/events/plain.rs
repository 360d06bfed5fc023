//! The calls of plain functions: compiled, not `async`, and without values. They nest on their
//! thread, so a tape can hold them without ids.

use super::{Call, CallId, Event, EventKind, Taping, attachment, call, delivering};
use crate::Probe;
use crate::counting::UnitRef;
use crate::tape::Step;
use crate::tape::writer::{self, Route};
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

/// The guard of a call that was announced. It always takes the cold path, so the compiler's drop
/// flag is the only test on the way out of a function.
pub struct Announced(Entry);

/// How the entry was announced.
enum Entry {
    Unheard,
    /// Straight to the tape of the function's only listener.
    Taped(UnitRef, Route),
    Delivered {
        probe: Probe,
        id: CallId,
        newest_listener: u32,
        began_in_panic: bool,
    },
}

/// Announces the function of `unit`, and whatever shares its slot.
#[inline(always)]
pub(crate) fn enter_plain(unit: Option<UnitRef>) -> Announced {
    let Some(unit) = unit else { return Announced(Entry::Unheard) };
    let route = Route(unit.tape_route.load(Relaxed));
    if route.0 != Route::NONE.0
        && !thread::panicking()
        && writer::try_write(route, Step::Enter, None)
    {
        return Announced(Entry::Taped(unit, route));
    }
    deliver_entry(unit)
}

#[inline(never)]
fn deliver_entry(unit: UnitRef) -> Announced {
    Announced(match call::announce(unit, EventKind::Enter, &[], Taping::Plain) {
        (Some(probe), id, newest_listener) => {
            Entry::Delivered { probe, id, newest_listener, began_in_panic: thread::panicking() }
        }
        _ => Entry::Unheard,
    })
}

impl Announced {
    #[cold]
    #[inline(never)]
    extern "C" fn end(&self) {
        match self.0 {
            Entry::Taped(_, route)
                if !thread::panicking() && writer::try_write(route, Step::Return, None) => {}
            _ => self.deliver_exit(),
        }
    }

    #[inline(never)]
    fn deliver_exit(&self) {
        let event = |probe, call, began_in_panic| {
            let kind = Call::exit_kind(began_in_panic);
            Event { kind, probe, call, values: &[], taping: Taping::Plain }
        };
        delivering(|| match self.0 {
            Entry::Unheard => {}
            Entry::Taped(unit, route) => {
                let event = event(unit.probes_in(0)[0], None, false);
                attachment::deliver_to(&event, route.listener());
            }
            Entry::Delivered { probe, id, newest_listener, began_in_panic } => {
                attachment::deliver(&event(probe, Some(id), began_in_panic), newest_listener);
            }
        });
    }
}

impl Drop for Announced {
    #[inline]
    fn drop(&mut self) {
        self.end();
    }
}
