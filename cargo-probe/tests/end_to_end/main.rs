//! `cargo probe` from the outside. Each workspace costs a build, so a test checks several things.

#[path = "../common/mod.rs"]
mod common;

mod dependencies;
mod edits;
mod failures;
mod firmware;
mod generated;
mod hidden;
mod in_place;
mod optimised;
mod overrides;
mod places;
mod platforms;
mod products;
mod runs;
mod runtime;
mod settings;
mod shell;
mod switching;
mod transparent;
mod wasm;
mod windows;
mod workspaces;

const COUNTS: &str = include_str!("../fixtures/counts.txt");
const ENDINGS: &str = include_str!("../fixtures/endings.txt");
