//! Seeded random cases, each compared with a model that shares no code with the runtime.

#[path = "../attribute_support/mod.rs"]
mod attribute_support;
mod life_cycles;
mod merging;
mod programs;
