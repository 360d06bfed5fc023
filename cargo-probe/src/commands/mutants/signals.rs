//! Turns Ctrl-C and its like into an error, so that the tests are ended before this process is.

use crate::cargo;
use anyhow::{Context, Result, ensure};
use signal_hook::consts as signals;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

#[cfg(unix)]
const ENDING: [i32; 4] = [signals::SIGHUP, signals::SIGINT, signals::SIGQUIT, signals::SIGTERM];
#[cfg(windows)]
const ENDING: [i32; 2] = [signals::SIGBREAK, signals::SIGINT];

pub fn catch() -> Result<()> {
    for signal in ENDING.into_iter().filter(|&it| !cargo::ignores(it)) {
        signal_hook::flag::register_usize(signal, RECEIVED.clone(), signal as usize)
            .context("cannot handle Ctrl-C")?;
    }
    Ok(())
}

pub fn check() -> Result<()> {
    ensure!(RECEIVED.load(SeqCst) == 0, "interrupted; the same command goes on from here");
    Ok(())
}

/// Dies of the signal that was caught, if one was.
pub fn follow() {
    if let signal @ 1.. = RECEIVED.load(SeqCst) {
        let _ = signal_hook::low_level::emulate_default_handler(signal as i32);
    }
}
