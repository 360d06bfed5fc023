//! Whether any tool is at work, which a dormant function asks at each call.

use crate::counting::Word;
use crate::counting::machine::is_set;

/// How many there are of [`Awake`]. A recording never ends.
static TOOLS: Word = Word::with(crate::recording::IS_ON as u64);

/// While one exists, every call that begins runs its probes.
#[derive(Debug)]
pub(crate) struct Awake(());

impl Awake {
    pub(crate) fn new() -> Self {
        TOOLS.add(1);
        Self(())
    }
}

impl Drop for Awake {
    fn drop(&mut self) {
        TOOLS.add(1u64.wrapping_neg());
    }
}

#[inline(always)]
pub(crate) extern "C" fn is_awake() -> bool {
    is_set!(TOOLS)
}
