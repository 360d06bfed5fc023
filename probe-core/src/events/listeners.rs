//! The listeners of one probe, readable without a lock and without writing shared memory.
//!
//! A list never changes: an editor swaps in a new one and retires the old. A thread shows in its
//! block which list it is reading (a hazard pointer), and a retired list is freed once no thread
//! shows it. One pointer a thread is enough, because events do not nest.

use super::attachment::Attachment;
use super::fence;
use crate::counting::{UnitRef, Word, arming};
use crate::guarded::{Guard, Guarded};
use crate::probe::Listeners;
use crate::tape::writer::Route;
use crate::threads::{self, Block};
use crate::{Probe, binding};
use std::ptr::{self, NonNull};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::Duration;

type List = Vec<Entry>;

#[derive(Clone)]
pub(super) struct Entry {
    /// Higher than that of any listener that joined this probe earlier.
    pub(super) serial: u32,
    pub(super) attachment: Arc<Attachment>,
}

impl Listeners {
    #[inline(always)]
    pub(super) fn read(&self, visit: impl FnOnce(&[Entry])) {
        let mut list = self.list.load(Relaxed);
        if list.is_null() {
            return;
        }
        let Some(block) = threads::block() else { return };
        let mut showed_retired = false;
        loop {
            fence::store(&block.listeners_in_use, list);
            let shown = std::mem::replace(&mut list, self.list.load(SeqCst));
            if shown == list {
                break;
            }
            showed_retired = true;
        }
        // SAFETY: the list was still current after this thread showed it, so it is not freed.
        if let Some(entries) = unsafe { list.cast::<List>().as_ref() } {
            visit(entries);
        }
        // Fenced, so that either the editor sees this or this sees the edit.
        fence::store(&block.listeners_in_use, ptr::null_mut());
        if showed_retired || self.list.load(SeqCst) != list {
            free_retired();
        }
    }
}

/// The editor that retired a list may have had to leave it for a reader to free.
#[cold]
#[inline(never)]
fn free_retired() {
    drop(Editor::new());
}

/// Disarms the slot of `probe`, if its only listener is the one that `is_own`. The list stays, for
/// the ends of running calls, and its next change arms the slot again.
pub(super) fn try_disarm(probe: Probe, is_own: impl Fn(&Attachment) -> bool) -> bool {
    // Not an `Editor`, which may allocate when it is dropped.
    let Some(retired) = RETIRED.try_lock() else { return false };
    let (unit, slot) = (probe.0.unit, probe.0.slot);
    let listeners = unit.probes_in(slot).iter().map(|&it| entries(it, &retired).len());
    let is_alone = listeners.sum::<usize>() == 1
        && entries(probe, &retired).first().is_some_and(|only| is_own(&only.attachment));
    if is_alone {
        unit.armed(slot).store(false, SeqCst);
    }
    is_alone
}

fn entries(probe: Probe, _lock: &Guard<Vec<Retired>>) -> &[Entry] {
    // SAFETY: a list is retired only under the lock.
    unsafe { probe.0.listeners.list.load(Relaxed).cast::<List>().as_ref() }
        .map_or(&[], Vec::as_slice)
}

struct Retired(NonNull<List>);

// SAFETY: it owns its list, whose attachments are `Send` and `Sync`.
unsafe impl Send for Retired {}

static RETIRED: Guarded<Vec<Retired>> = Guarded::new(Vec::new());

/// The sole right to change lists. Dropping it arms the slots that have gained a listener, and
/// frees the retired lists that nobody reads.
pub(super) struct Editor {
    retired: Option<Guard<Vec<Retired>>>,
    newly_armed: Vec<(UnitRef, u32)>,
}

impl Editor {
    pub(super) fn new() -> Self {
        Self { retired: Some(RETIRED.lock()), newly_armed: Vec::new() }
    }

    pub(super) fn add(&mut self, probe: Probe, attachment: Arc<Attachment>) {
        fence::prepare();
        let serial = probe.0.listeners.next_serial.fetch_add(1, Relaxed);
        self.change(probe, |list| list.push(Entry { serial, attachment }));
    }

    pub(super) fn remove(&mut self, probe: Probe, attachment: &Arc<Attachment>) {
        self.change(probe, |list| list.retain(|entry| !Arc::ptr_eq(&entry.attachment, attachment)));
    }

    fn change(&mut self, probe: Probe, edit: impl FnOnce(&mut List)) {
        let current = &probe.0.listeners.list;
        let mut list = self.entries(probe).to_vec();
        edit(&mut list);
        let new = if list.is_empty() { ptr::null_mut() } else { Box::into_raw(Box::new(list)) };
        let old = NonNull::new(current.swap(new.cast(), SeqCst).cast());
        if let Some(retired) = &mut self.retired {
            retired.extend(old.map(Retired));
        }

        let (unit, slot) = (probe.0.unit, probe.0.slot);
        let probes = unit.probes_in(slot);
        let listeners = probes.iter().map(|&probe| self.entries(probe).len()).sum::<usize>();
        if slot == 0 {
            let route = match self.entries(probes[0]) {
                [only] if listeners == 1 => only.attachment.route(probes[0]),
                _ => Route::NONE,
            };
            unit.tape_route.store(route.0, SeqCst);
        }
        if !unit.armed(slot).swap(listeners > 0, SeqCst) && listeners > 0 {
            self.newly_armed.push((unit, slot));
        }
    }

    fn entries(&self, probe: Probe) -> &[Entry] {
        self.retired.as_ref().map_or(&[], |lock| entries(probe, lock))
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let counters = |&(unit, slot)| Block::all().filter_map(move |it| it.counter(unit, slot));
        let counters: Vec<&Word> = self.newly_armed.iter().flat_map(counters).collect();
        arming::arm(&counters, || {
            // An increment that is under way ends within microseconds, fenced or not.
            if !fence::interrupt_every_thread() {
                std::thread::sleep(Duration::from_millis(1));
            }
        });
        let Some(mut retired) = self.retired.take().filter(|retired| !retired.is_empty()) else {
            return;
        };
        if !fence::on_every_thread() {
            return;
        }
        let shown = Block::all().map(|block| block.listeners_in_use.load(SeqCst));
        let shown: Vec<*mut ()> = shown.filter(|list| !list.is_null()).collect();
        let unread: Vec<Retired> =
            retired.extract_if(.., |list| !shown.contains(&list.0.as_ptr().cast())).collect();
        // A listener's destructor is user code: it runs unlocked, and its panic stays here.
        drop(retired);
        for list in unread {
            // SAFETY: the list came from a box, is no longer current, and no thread shows it.
            let list = unsafe { Box::from_raw(list.0.as_ptr()) };
            binding::panics(|| drop(list));
        }
    }
}
