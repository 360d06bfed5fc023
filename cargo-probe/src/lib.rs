//! The inside of `cargo probe`. It is a library only so that tests can reach it; its API changes
//! without notice.
#![doc(hidden)]

pub mod data;
pub mod render;
pub mod report;
pub mod source;
