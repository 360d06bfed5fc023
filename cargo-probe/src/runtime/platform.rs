//! The kinds of target, each of which has its own runtime.
//!
//! The build script includes this file too.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Platform {
    /// Its programs record in files of their own, and can talk to the command.
    Hosted,
    /// It has no operating system.
    Firmware,
    Wasm,
}

impl Platform {
    /// `cfgs` is what the compiler prints for `--print=cfg`. `None` if there is no runtime for it.
    pub fn of(cfgs: &str) -> Option<Self> {
        let has = |wanted| cfgs.lines().any(|line| line == wanted);
        if has("unix") || has("windows") {
            Some(Self::Hosted)
        } else if has(r#"target_family="wasm""#) {
            Some(Self::Wasm)
        } else {
            has(r#"target_os="none""#).then_some(Self::Firmware)
        }
    }
}
