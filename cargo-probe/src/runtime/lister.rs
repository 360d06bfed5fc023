//! Builds the crate through which a test program lists its own tests.
//!
//! It names the C function `main`. The program's crate cannot, because the compiler refuses a
//! second declaration there, and probe-core cannot, because libraries link it too.

use super::Workshop;
use anyhow::Result;
use std::path::{Path, PathBuf};

pub const CRATE: &str = "cargo_probe_lister";

const ROOT: &str = r#"
use std::ffi::{c_char, c_int};

unsafe extern "C" {
    fn main(count: c_int, arguments: *const *const c_char) -> c_int;
}

#[inline(never)]
pub fn start_tests() {
    // SAFETY: the wrapper has only programs with libtest's harness call this, before `main`.
    unsafe { probe_core::__private::start_tests(main) }
}
"#;

pub(super) fn build(workshop: &Workshop, core: &Path) -> Result<PathBuf> {
    workshop.compile(CRATE, &[("src/lib.rs", ROOT)], &[("probe_core", core.to_owned())], |_| ())
}
