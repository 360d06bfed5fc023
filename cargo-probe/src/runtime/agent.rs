//! Builds the crate that puts a tracer, profiler or debugger into the user's programs.

use super::libraries::{self, Package, Supply, manifest};
use super::{Compiler, Workshop, embedded};
use crate::files;
use anyhow::Result;
use std::path::{Path, PathBuf};

pub const CRATE: &str = "cargo_probe_agent";

/// Those of probe-tools, by the names of their crates.
const DEPENDENCIES: [(&str, &str); 5] = [
    ("dashmap", "'6'"),
    ("globset", "{ version = '0.4', default-features = false }"),
    ("once_cell", "'1'"),
    ("regex", "{ version = '1', default-features = false, features = ['std', 'unicode'] }"),
    ("strsim", "'0.11'"),
];

const ROOT: &str = r#"
mod debug;
mod request;
mod session;
mod signals;

pub use session::answer_question;

hide_signal_handler!();

// Without a priority, it runs after the constructors of the program's own crate.
#[used]
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs"))]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
static START: extern "C" fn() = session::start;
"#;

pub const SOURCES: [(&str, &str); 10] = [
    ("src/lib.rs", ROOT),
    ("src/debug/mod.rs", include_str!("../agent/debug/mod.rs")),
    ("src/debug/condition.rs", include_str!("../agent/debug/condition.rs")),
    ("src/debug/protocol.rs", include_str!("../agent/debug/protocol.rs")),
    ("src/debug/snapshot.rs", include_str!("../agent/debug/snapshot.rs")),
    ("src/debug/table.rs", include_str!("../agent/debug/table.rs")),
    ("src/request.rs", include_str!("../agent/request.rs")),
    ("src/session.rs", include_str!("../agent/session.rs")),
    ("src/signals/mod.rs", include_str!("../agent/signals/mod.rs")),
    ("src/signals/glibc.rs", include_str!("../agent/signals/glibc.rs")),
];

/// Gets the dependencies without building them.
pub fn fetch(supply: &Supply, compiler: &Compiler) -> Result<()> {
    let _lock = files::lock(&supply.cache)?;
    dependencies(supply, compiler)?.fetch(supply).map(drop)
}

/// Builds the agent over the probe-core in the file `core`, and returns its own file. The caller
/// holds the lock of the cache.
pub(super) fn build(
    workshop: &Workshop,
    model: &Path,
    core: &Path,
    supply: &Supply,
) -> Result<PathBuf> {
    let core = ("probe_core", core.to_owned());
    let mut externs = vec![core.clone(), ("probe_model", model.to_owned())];
    let package = dependencies(supply, workshop.compiler)?;
    for artifact in package.build(supply, workshop.is_optimised)? {
        let Ok(built) = libraries::file_of(&artifact, "rlib") else { continue };
        // A newer Cargo may keep the metadata out of the library.
        for file in libraries::file_of(&artifact, "rmeta").into_iter().chain([built]) {
            let own = workshop.folder.join(file.file_name().unwrap_or_default());
            files::replace(&own, &std::fs::read(file)?)?;
            let name = DEPENDENCIES.iter().find(|(name, _)| *name == artifact.target.name);
            externs.extend(name.map(|(name, _)| (*name, own)));
        }
    }
    let tools = workshop.compile("probe_tools", embedded::TOOLS, &externs, |_| ())?;
    workshop.compile(CRATE, &SOURCES, &[core, ("probe_tools", tools)], |_| ())
}

fn dependencies<'a>(supply: &Supply, compiler: &'a Compiler) -> Result<Package<'a>> {
    let folder = supply.cache.join("agent-dependencies");
    let list: String =
        DEPENDENCIES.iter().map(|(name, keys)| format!("{name} = {keys}\n")).collect();
    let manifest = manifest("agent-dependencies", "2024", &format!("[dependencies]\n{list}"));
    files::write_if_changed(&folder.join("Cargo.toml"), &manifest)?;
    files::write_if_changed(&folder.join("src/lib.rs"), "")?;
    Ok(Package { folder, needs: "regex, globset, dashmap, once_cell and strsim", compiler })
}
