//! Writes the packages that put a tracer, profiler or debugger into the user's programs.

use super::{embedded, manifest, write_package};
use crate::files;
use crate::workspace::Workspace;
use anyhow::Result;
use std::path::{Path, PathBuf};
use toml_edit::InlineTable;

pub const PACKAGE: &str = "cargo-probe-agent";
pub const CRATE: &str = "cargo_probe_agent";
/// The workspace may have a probe-tools of its own, and a lock file cannot hold two from paths.
const TOOLS_PACKAGE: &str = "cargo-probe-tools";

/// Loose, so that whatever the user's lock file pins will do.
const TOOLS_DEPENDENCIES: &str = r#"
dashmap = "6"
globset = { version = "0.4", default-features = false }
once_cell = "1"
regex = { version = "1", default-features = false, features = ["std", "unicode"] }
strsim = "0.11"
"#;
pub const NEEDS: &str = "regex, globset, dashmap, once_cell and strsim";

/// Without a priority, the constructor runs after those that register the probes.
const ROOT: &str = r#"
#[cfg(unix)]
mod debug;
mod request;
mod session;
mod signals;

hide_signal_handler!();

#[used]
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs"))]
#[cfg_attr(windows, unsafe(link_section = ".CRT$XCU"))]
#[cfg_attr(not(any(target_vendor = "apple", windows)), unsafe(link_section = ".init_array"))]
static START: extern "C" fn() = start;

extern "C" fn start() {
    session::start(EXCHANGE);
}
"#;

/// The folder of the request and the answers. It is compiled in, so that a child process with an
/// empty environment finds it too.
pub fn exchange(workspace: &Workspace) -> PathBuf {
    workspace.folder.join("exchange")
}

/// `core` has the keys of a dependency on the probe-core that the mirror's packages use.
pub fn write(folder: &Path, core: &InlineTable, workspace: &Workspace) -> Result<()> {
    let start = format!("[workspace]\n[dependencies]\nprobe-core = {core}\n");
    let tools = manifest(TOOLS_PACKAGE, "2024", &format!("{start}{TOOLS_DEPENDENCIES}"));
    write_package(&folder.with_file_name(TOOLS_PACKAGE), &tools, embedded::TOOLS)?;

    let rest = format!(
        "{start}probe-tools = {{ package = \"{TOOLS_PACKAGE}\", path = \"../{TOOLS_PACKAGE}\" }}\n"
    );
    let root =
        format!("{ROOT}\nconst EXCHANGE: &str = {:?};\n", files::utf8(&exchange(workspace))?);
    let sources = [
        ("src/lib.rs", &*root),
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
    write_package(folder, &manifest(PACKAGE, "2024", &rest), &sources)
}
