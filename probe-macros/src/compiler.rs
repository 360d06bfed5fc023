//! What the running compiler was asked to do.

use std::ffi::OsString;
use std::path::Path;
use std::sync::OnceLock;

/// Whether this compilation has `--cfg probe_off`, or is Clippy's.
///
/// A `#[cfg(probe_off)]` in generated code would raise `unexpected_cfgs` in every user's crate, so
/// the compiler's own arguments are read instead. Clippy judges the shape of the code, so it is
/// shown the code as written: no lint is gained, and no `#[expect]` is left unmet.
pub fn wants_plain_items() -> bool {
    static ANSWER: OnceLock<bool> = OnceLock::new();
    *ANSWER.get_or_init(|| {
        let arguments: Vec<OsString> = std::env::args_os().collect();
        let program = arguments.first().and_then(|path| Path::new(path).file_stem());
        program.is_some_and(|name| name == "clippy-driver")
            || arguments.iter().any(|argument| argument == "--cfg=probe_off")
            || arguments.windows(2).any(|pair| pair == ["--cfg", "probe_off"])
    })
}
