//! What the running compiler was asked to do.

use std::path::Path;
use std::sync::OnceLock;

/// Whether this compilation has `--cfg probe_off`, or is Clippy's.
///
/// A `#[cfg(probe_off)]` in generated code would raise `unexpected_cfgs` in every user's crate, so
/// the compiler's own arguments are read instead. Clippy judges the shape of the code, so it is
/// shown the code as written: no lint is gained, and no `#[expect]` is left unmet.
pub fn wants_plain_items() -> bool {
    compiler().is_clippy || has_cfg("probe_off")
}

/// Whether the events of `category` are compiled out.
pub fn omits_category(category: &str) -> bool {
    wants_plain_items() || has_cfg(&format!("probe_off={category:?}"))
}

fn has_cfg(wanted: &str) -> bool {
    compiler().cfgs.iter().any(|cfg| cfg == wanted)
}

struct Compiler {
    is_clippy: bool,
    cfgs: Vec<String>,
}

fn compiler() -> &'static Compiler {
    static COMPILER: OnceLock<Compiler> = OnceLock::new();
    COMPILER.get_or_init(|| {
        let words: Vec<String> =
            std::env::args_os().map(|word| word.to_string_lossy().into()).collect();
        let program = words.first().and_then(|path| Path::new(path).file_stem());
        let cfgs = words.windows(2).filter_map(|pair| {
            if pair[0] == "--cfg" {
                Some(&pair[1][..])
            } else {
                pair[1].strip_prefix("--cfg=")
            }
        });
        Compiler {
            is_clippy: program.is_some_and(|name| name == "clippy-driver"),
            cfgs: cfgs.map(|cfg| cfg.replacen(" = ", "=", 1)).collect(),
        }
    })
}
