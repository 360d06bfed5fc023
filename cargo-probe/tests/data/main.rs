//! The stored counts: their format, their sums, and what is left of them after a mishap.
#![cfg(unix)]

#[path = "../common/mod.rs"]
mod common;
mod damage;
mod format_1;
#[cfg(target_os = "linux")]
mod growth;
mod limits;
mod merging;
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
mod stress;
