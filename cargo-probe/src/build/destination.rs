//! Finds out what kind of target Cargo will build for.

use crate::runtime::{Compiler, Platform};
use crate::source::Purpose;
use crate::workspace::Compilers;
use anyhow::{Result, bail, ensure};

/// Fails unless every target has a runtime that serves `purpose`.
pub fn platform(compilers: &Compilers, purpose: &Purpose) -> Result<Platform> {
    let mut found = None;
    for target in &compilers.targets {
        let compiler = Compiler::new(&compilers.rustc, Some(target.clone()), Vec::new())?;
        // A target that the compiler does not know is for Cargo to explain.
        let Ok(platform) = compiler.platform() else { continue };
        let Some(platform) = platform else {
            bail!("cannot put probes into programs for {target}: there is no runtime for it")
        };
        ensure!(
            platform == Platform::Hosted || matches!(purpose, Purpose::Counts),
            "only coverage can be measured on {target}"
        );
        ensure!(
            found.replace(platform).is_none_or(|other| other == platform),
            "{target} needs another runtime than the other targets; measure it in a run of its own"
        );
    }
    Ok(found.unwrap_or(Platform::Hosted))
}
