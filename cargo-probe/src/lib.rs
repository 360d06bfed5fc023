//! The inside of `cargo probe`. It is a library only so that tests can reach it; its API changes
//! without notice.
#![doc(hidden)]

pub mod build;
mod cargo;
mod cargo_args;
pub mod cli;
pub mod commands;
pub mod data;
mod files;
mod filter_flags;
pub mod git;
mod imprint;
mod memo;
mod parallel;
mod relay;
pub mod render;
pub mod report;
mod runtime;
pub mod source;
pub mod status;
mod workspace;
pub mod wrapper;
