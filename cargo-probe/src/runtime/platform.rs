//! Refuses a platform where the runtime can neither record nor talk to the command.

use super::Compiler;
use crate::cargo_args::CargoArgs;
use anyhow::{Error, Result, anyhow};
use std::path::Path;

/// Fails unless this system and each `--target` is a Unix.
pub fn check(rustc: &Path, args: &CargoArgs) -> Result<()> {
    if !cfg!(unix) {
        return Err(refusal(std::env::consts::OS));
    }
    let configured = std::env::var_os("CARGO_BUILD_TARGET").filter(|_| !args.has("--target"));
    for target in args.values("--target").chain(configured.as_deref()) {
        let target = target.to_string_lossy();
        let compiler = Compiler::new(rustc, Some(target.to_string()), Vec::new())?;
        // A target that the compiler does not know is for Cargo to explain.
        if compiler.has_cfg("unix").is_ok_and(|is_unix| !is_unix) {
            return Err(refusal(&target));
        }
    }
    Ok(())
}

pub fn refusal(platform: &str) -> Error {
    anyhow!(
        "cannot run probed programs on {platform}: `cargo probe` needs Linux or another Unix, \
         such as WSL"
    )
}
