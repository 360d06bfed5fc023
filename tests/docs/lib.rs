//! Runs the Rust examples of the manual as doc tests.
//!
//! They are included here because a published crate cannot reach files outside its own folder.

#![cfg(doctest)]

#[doc = include_str!("../../README.md")]
mod readme {}

#[doc = include_str!("../../docs/tools.md")]
mod tools {}

#[doc = include_str!("../../docs/writing-a-tool.md")]
mod writing_a_tool {}

#[doc = include_str!("../../docs/attribute.md")]
mod attribute {}

#[doc = include_str!("../../docs/macros.md")]
mod macros {}

#[doc = include_str!("../../docs/mcdc.md")]
mod mcdc {}

#[doc = include_str!("../../docs/tracing.md")]
mod tracing {}

#[doc = include_str!("../../docs/profiling.md")]
mod profiling {}

#[doc = include_str!("../../docs/debugging.md")]
mod debugging {}
