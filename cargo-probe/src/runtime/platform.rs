//! Refuses a platform where the runtime can neither record nor talk to the command.

use super::macros::rustc;
use crate::cargo_args::CargoArgs;
use anyhow::{Error, Result, anyhow};

/// Fails unless this system and each `--target` is a Unix.
pub fn check(args: &CargoArgs) -> Result<()> {
    if !cfg!(unix) {
        return Err(refusal(std::env::consts::OS));
    }
    let configured = std::env::var_os("CARGO_BUILD_TARGET").filter(|_| !args.has("--target"));
    for target in args.only(&["--target"]).filter(|word| word != "--target").chain(configured) {
        let target = target.to_string_lossy();
        // A target that the compiler does not know is for Cargo to explain.
        let options = rustc(&["--print=cfg", "--target", &target]);
        if options.is_ok_and(|options| !options.lines().any(|option| option == "unix")) {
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
