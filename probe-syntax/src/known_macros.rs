//! The macros whose arguments the rewriter can read, and how a call of one is recognised.

use crate::options::Options;
use syn::Path;
use syn::ext::IdentExt;

/// The form of a macro's arguments, and what the macro does with them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grammar {
    /// Nothing that should ever run: text, constants, or the message of `unreachable!`.
    Inert,
    /// Expressions, which may have names: `format!("{n}", n = 1)`, `vec![0; 3]`.
    List,
    /// The same with fields, as in `info!(target: "db", rows = ?n, "done")`. The first `constants`
    /// arguments without a name go into a static.
    Fields {
        constants: usize,
    },
    Json,
    /// `operands` expressions, and a message.
    Assert {
        operands: usize,
        is_debug: bool,
    },
    Ensure,
    Dbg,
    Matches,
    Select,
    Stream,
    /// Statics whose values are computed at their first use.
    LazyStatics,
    CfgIf,
}

/// The standard crates, and those of their modules that hold macros.
const STD: &str = "std core alloc pin ptr task";
const FUTURES: &str = "tokio futures futures_util futures_core futures_lite";
const ERRORS: &str = "anyhow eyre";

/// The crates, the names of their macros, and the grammar of those.
const KNOWN: &[(&str, &str, Grammar)] = &[
    (
        STD,
        "cfg column compile_error concat env file include_bytes include_str line module_path \
         option_env stringify unreachable",
        Grammar::Inert,
    ),
    (
        STD,
        "addr_of addr_of_mut eprint eprintln format format_args panic pin print println ready \
         todo try unimplemented vec write writeln",
        Grammar::List,
    ),
    (STD, "assert", Grammar::Assert { operands: 1, is_debug: false }),
    (STD, "assert_eq assert_ne", Grammar::Assert { operands: 2, is_debug: false }),
    (STD, "debug_assert", Grammar::Assert { operands: 1, is_debug: true }),
    (STD, "debug_assert_eq debug_assert_ne", Grammar::Assert { operands: 2, is_debug: true }),
    (STD, "dbg", Grammar::Dbg),
    (STD, "matches", Grammar::Matches),
    (STD, "thread_local", Grammar::LazyStatics),
    (FUTURES, "join pin poll ready try_join", Grammar::List),
    (FUTURES, "select select_biased", Grammar::Select),
    (ERRORS, "anyhow bail eyre format_err", Grammar::List),
    (ERRORS, "ensure", Grammar::Ensure),
    ("log tracing", "debug error info log trace warn", Grammar::Fields { constants: 0 }),
    (
        "tracing",
        "debug_span error_span event info_span trace_span warn_span",
        Grammar::Fields { constants: 1 },
    ),
    ("tracing", "span", Grammar::Fields { constants: 2 }),
    ("probe_core probe_tools", "event event_span", Grammar::List),
    ("serde_json", "json", Grammar::Json),
    ("async_stream", "stream try_stream", Grammar::Stream),
    ("lazy_static", "lazy_static", Grammar::LazyStatics),
    ("cfg_if", "cfg_if", Grammar::CfgIf),
];

/// Whether the rewriter knows the grammar of a macro of this name. In a function it then probes the
/// arguments or notes that it could not, unless the workspace defines the name itself.
pub fn is_known_macro(name: &str) -> bool {
    let name = name.trim_start_matches("r#");
    KNOWN.iter().any(|(_, names, _)| has_word(names, name))
}

/// Whether the well-known macro of this name has arguments that run.
pub fn takes_code(name: &str) -> bool {
    KNOWN.iter().any(|(_, names, grammar)| has_word(names, name) && *grammar != Grammar::Inert)
}

/// Whether it does, and can only stand where an expression can.
pub fn is_expression_macro(name: &str) -> bool {
    let for_items = [Grammar::Inert, Grammar::LazyStatics, Grammar::CfgIf];
    KNOWN.iter().any(|(_, names, grammar)| has_word(names, name) && !for_items.contains(grammar))
}

/// Whether `path` names a macro that declares no item and makes no closure that could be returned.
pub fn declares_nothing(path: &Path, options: &Options) -> bool {
    let name = name_of(path);
    KNOWN.iter().any(|(crates, names, grammar)| {
        [STD, ERRORS, "serde_json"].contains(crates)
            && *grammar != Grammar::LazyStatics
            && has_word(names, &name)
            && may_come_from(path, crates, options)
    })
}

/// The last word of a macro's path.
pub fn name_of(path: &Path) -> String {
    path.segments.last().map(|last| last.ident.unraw().to_string()).unwrap_or_default()
}

/// Whether `path` may name one of the workspace's own macros.
pub fn is_own(path: &Path, options: &Options) -> bool {
    let name = name_of(path);
    options.own_macros.iter().any(|own| own.unraw() == name)
        && !["std", "core", "alloc"].iter().any(|root| path.segments[0].ident == root)
}

/// The grammar of the macro that `path` names, as far as that can be told without resolving it.
pub fn grammar_of(path: &Path, options: &Options) -> Option<Grammar> {
    let name = name_of(path);
    let found = KNOWN
        .iter()
        .find(|(crates, names, _)| has_word(names, &name) && may_come_from(path, crates, options));
    found.map(|(.., grammar)| *grammar)
}

/// Whether the macro may be that of one of `crates`: its path says so, or it has a bare name and
/// one of them is a dependency.
pub fn may_come_from(path: &Path, crates: &str, options: &Options) -> bool {
    let mut modules = path.segments.iter().rev().skip(1).peekable();
    if modules.peek().is_some() {
        return modules.any(|module| has_word(crates, &module.ident.to_string()));
    }
    let externs = options.compilation.externs.as_ref();
    crates == STD || externs.is_none_or(|all| all.iter().any(|name| has_word(crates, name)))
}

fn has_word(words: &str, wanted: &str) -> bool {
    words.split(' ').any(|word| word == wanted)
}
