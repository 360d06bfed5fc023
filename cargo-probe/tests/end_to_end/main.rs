//! `cargo probe` from the outside. Each workspace costs a build, so a test checks several things.

#[path = "../common/mod.rs"]
mod common;

mod failures;
mod mirror;
mod overrides;
mod platforms;
mod runs;
mod workspaces;

const COUNTS: &str = include_str!("../fixtures/counts.txt");
const ENDINGS: &str = include_str!("../fixtures/endings.txt");
