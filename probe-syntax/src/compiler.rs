//! What the running compiler was asked to do.

use crate::{Compilation, Lessons, SPARED_CFG, UNBUILT_CFG, WRAPPED_CFG};
use probe_model::{Presence, Variant};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

#[derive(Debug)]
pub struct Compiler {
    only_analyses: bool,
    is_optimised: bool,
    cfgs: Vec<String>,
    externs: Vec<String>,
    unbuilt: Arc<BTreeMap<u64, Presence>>,
    /// The folder in which the compiled code records its counts, if `cargo probe` wants that.
    pub recordings: Option<String>,
    /// Set if functions with values are to lend their variables to a debugger.
    pub lessons: Option<Arc<Lessons>>,
}

impl Compiler {
    /// `words` are its command line, with its own path first.
    pub fn new(words: impl Iterator<Item = String>) -> Self {
        // Rustdoc compiles doc tests with an `@FILE`.
        let expand = |word: String| match word.strip_prefix('@').map(std::fs::read_to_string) {
            Some(Ok(lines)) => lines.lines().map(str::to_owned).collect(),
            _ => vec![word],
        };
        let words: Vec<String> = words.flat_map(expand).collect();
        let program = words.first().and_then(|path| Path::new(path).file_stem()?.to_str());
        // An extern is `[OPTIONS:]NAME[=PATH]`.
        let name = |it: &str| Some(it.split('=').next()?.rsplit(':').next()?.to_owned());
        let unbuilt = values(&words, "--cfg").filter_map(|cfg| {
            let mut fields = cfg.strip_prefix(UNBUILT_CFG)?.split(['"', ',']).skip(1);
            let presence = Presence::named(fields.next()?)?;
            Some(fields.flat_map(str::parse).map(move |key| (key, presence)))
        });
        Self {
            unbuilt: Arc::new(unbuilt.flatten().collect()),
            only_analyses: program
                .is_some_and(|name| name == "clippy-driver" || name.starts_with("rust-analyzer")),
            is_optimised: words.iter().rev().find_map(|word| optimises(word)).unwrap_or(false),
            cfgs: values(&words, "--cfg").map(|cfg| cfg.replacen(" = ", "=", 1)).collect(),
            externs: values(&words, "--extern").filter_map(name).collect(),
            recordings: None,
            lessons: None,
        }
    }

    /// Whether this compilation has `--cfg probe_off`, or is Clippy's or an editor's.
    ///
    /// A `#[cfg(probe_off)]` in generated code would raise `unexpected_cfgs` in every user's crate,
    /// so the compiler's own arguments are read instead. Clippy judges the shape of the code, so it
    /// is shown the code as written: no lint is gained, and no `#[expect]` is left unmet. So is
    /// rust-analyzer, whose arguments do not tell how to reach the runtime.
    pub(crate) fn wants_plain_items(&self) -> bool {
        self.only_analyses || self.has_cfg("probe_off")
    }

    pub(crate) fn describe(&self, counts_const: bool) -> Compilation {
        let value = |cfg: &String| {
            let quoted = cfg.strip_prefix(SPARED_CFG)?.strip_prefix("=r###\"")?;
            Some(quoted.strip_suffix("\"###")?.into())
        };
        Compilation {
            externs: Some(self.externs.clone()),
            counts_const,
            spared: self.cfgs.iter().filter_map(value).collect(),
            spares_all: self.has_cfg(SPARED_CFG),
            unbuilt: self.unbuilt.clone(),
            is_wrapped: self.has_cfg(WRAPPED_CFG),
            is_optimised: self.is_optimised,
            is_standalone: self.has_cfg("probe_platform=Firmware")
                || self.has_cfg("probe_platform=Wasm"),
            is_firmware: self.has_cfg("probe_platform=Firmware"),
            recordings: self.recordings.clone(),
            lessons: self.lessons.clone(),
        }
    }

    /// Whether the events of `category` are compiled out.
    pub(crate) fn omits_category(&self, category: &str) -> bool {
        self.has_cfg(&format!("probe_off={category:?}"))
    }

    /// Whether the crate depends on probe-tools, and can reach probe-core only through that.
    pub(crate) fn has_only_tools(&self) -> bool {
        let has = |wanted| self.externs.iter().any(|name| name == wanted);
        has("probe_tools") && !has("probe_core")
    }

    fn has_cfg(&self, wanted: &str) -> bool {
        self.cfgs.iter().any(|cfg| cfg == wanted)
    }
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

/// Whether this argument turns optimisation on, if it says anything of that.
fn optimises(word: &str) -> Option<bool> {
    let level = word.trim_start_matches("-C").strip_prefix("opt-level=");
    level.map(|level| level != "0").or((word == "-O").then_some(true))
}
