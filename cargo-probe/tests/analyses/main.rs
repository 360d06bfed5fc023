//! Tests of lines, affected tests, changed lines, shards and MC/DC, through `cargo probe` itself.
#![cfg(unix)]

mod affected;
mod affected_rules;
mod bank;
#[path = "../common/mod.rs"]
mod common;
mod diff;
mod diff_of_ways;
mod expressions;
mod line_rule;
mod mcdc;
#[cfg(target_os = "linux")]
mod owners;
mod pull_request;
mod shards;
mod unmeasured;
mod who;
