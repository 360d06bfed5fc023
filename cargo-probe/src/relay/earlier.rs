//! Keeps a crate's expansions for its next compilation, in which most calls are the same again.

use crate::memo::Memo;
use probe_syntax::Compiler;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

/// Names the crate, in the same way for each of its compilations. Without it, nothing is kept.
pub const VARIABLE: &str = "PROBE_CRATE_KEY";

/// All that passed between the rewriter and the attribute after a call.
#[derive(Serialize, Deserialize)]
pub struct Exchange {
    /// Each message that asked for a text, and that text.
    pub questions: Vec<(Vec<u8>, String)>,
    #[serde(with = "serde_bytes")]
    pub result: Vec<u8>,
}

/// Exchanges by the hash of their call, which has each token and its place.
type Exchanges = HashMap<u128, Exchange>;

pub struct Earlier {
    memo: Option<Memo>,
    old: Exchanges,
    /// Only these are kept, so the memo does not grow with each edit.
    used: Exchanges,
}

impl Earlier {
    pub fn of_this_crate(compiler: &Compiler) -> Self {
        // Each trial for the debugger has other lessons.
        let key = std::env::var_os(VARIABLE).filter(|_| compiler.lessons.is_none());
        let memo = key.and_then(|key| Memo::new(("expansions", key), compiler));
        let old = memo.as_ref().and_then(Memo::read).unwrap_or_default();
        Self { memo, old, used: Exchanges::new() }
    }

    pub fn take(&mut self, call: u128) -> Option<Exchange> {
        self.old.remove(&call)
    }

    pub fn keep(&mut self, call: u128, exchange: Exchange) {
        self.used.extend(self.memo.is_some().then_some((call, exchange)));
    }

    pub fn save(&self) {
        self.memo.iter().for_each(|memo| memo.write(&self.used));
    }
}
