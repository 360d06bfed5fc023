//! What the running compiler was asked to do.

use probe_syntax::{Compilation, Mode, SPARED_CFG, WRAPPED_CFG};
use std::path::Path;
use std::sync::OnceLock;

/// Whether this compilation has `--cfg probe_off`, or is Clippy's or an editor's.
///
/// A `#[cfg(probe_off)]` in generated code would raise `unexpected_cfgs` in every user's crate, so
/// the compiler's own arguments are read instead. Clippy judges the shape of the code, so it is
/// shown the code as written: no lint is gained, and no `#[expect]` is left unmet. So is
/// rust-analyzer, whose arguments do not tell how to reach the runtime.
fn wants_plain_items() -> bool {
    compiler().only_analyses || has_cfg("probe_off")
}

pub fn mode() -> Mode {
    if wants_plain_items() {
        Mode::Off
    } else {
        Mode::On
    }
}

pub fn describe(counts_const: bool) -> Compilation {
    let value = |cfg: &String| {
        Some(cfg.strip_prefix(SPARED_CFG)?.strip_prefix("=r###\"")?.strip_suffix("\"###")?.into())
    };
    Compilation {
        externs: Some(compiler().externs.clone()),
        counts_const,
        spared: compiler().cfgs.iter().filter_map(value).collect(),
        spares_all: has_cfg(SPARED_CFG),
        is_wrapped: has_cfg(WRAPPED_CFG),
    }
}

/// Whether the events of `category` are compiled out.
pub fn omits_category(category: &str) -> bool {
    wants_plain_items() || has_cfg(&format!("probe_off={category:?}"))
}

/// Whether the crate depends on probe-tools, and can reach probe-core only through that.
pub fn has_only_tools() -> bool {
    let has = |wanted| compiler().externs.iter().any(|name| name == wanted);
    has("probe_tools") && !has("probe_core")
}

fn has_cfg(wanted: &str) -> bool {
    compiler().cfgs.iter().any(|cfg| cfg == wanted)
}

struct Compiler {
    only_analyses: bool,
    cfgs: Vec<String>,
    externs: Vec<String>,
}

fn compiler() -> &'static Compiler {
    static COMPILER: OnceLock<Compiler> = OnceLock::new();
    COMPILER.get_or_init(|| {
        let words = arguments();
        let program = words.first().and_then(|path| Path::new(path).file_stem()?.to_str());
        // An extern is `[OPTIONS:]NAME[=PATH]`.
        let name = |it: &str| Some(it.split('=').next()?.rsplit(':').next()?.to_owned());
        Compiler {
            only_analyses: program
                .is_some_and(|name| name == "clippy-driver" || name.starts_with("rust-analyzer")),
            cfgs: values(&words, "--cfg").map(|cfg| cfg.replacen(" = ", "=", 1)).collect(),
            externs: values(&words, "--extern").filter_map(name).collect(),
        }
    })
}

/// The command line, with each `@FILE` read. Rustdoc compiles doc tests that way.
fn arguments() -> Vec<String> {
    let expand = |word: String| match word.strip_prefix('@').map(std::fs::read_to_string) {
        Some(Ok(lines)) => lines.lines().map(str::to_owned).collect(),
        _ => vec![word],
    };
    std::env::args_os().flat_map(|word| expand(word.to_string_lossy().into())).collect()
}

/// Each value of `flag`, after a space or after `=`.
fn values<'a>(words: &'a [String], flag: &'a str) -> impl Iterator<Item = &'a str> {
    words.windows(2).filter_map(move |pair| {
        if pair[0] == flag {
            Some(&pair[1][..])
        } else {
            pair[1].strip_prefix(flag)?.strip_prefix('=')
        }
    })
}
