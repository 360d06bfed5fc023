//! The probe-core that the mirror's packages depend on: the workspace's own, or the one embedded.

pub mod agent;
mod existing;
mod macros;
pub mod platform;

mod embedded {
    include!(concat!(env!("OUT_DIR"), "/embedded.rs"));
}

use crate::cargo_args::CargoArgs;
use crate::files;
use crate::workspace::{Resolved, Workspace};
use anyhow::Result;
use std::path::{Path, PathBuf};
use toml_edit::InlineTable;

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub struct Runtime {
    /// The keys of a dependency on it. A `path` is absolute.
    pub source: InlineTable,
    /// The folder of the agent's package, if programs are to link it.
    pub agent: Option<PathBuf>,
}

impl Runtime {
    pub fn provide(workspace: &Workspace, resolved: &Resolved, args: &CargoArgs) -> Result<Self> {
        platform::check(args)?;
        let folder = workspace.folder.join("runtime");
        let agent = (!workspace.records).then(|| folder.join(agent::PACKAGE));
        if resolved.has_runtime {
            return Ok(Self { source: existing::source(args)?, agent });
        }
        write_stand_in(&folder.join("probe-macros"), &macros::build(workspace, args)?)?;
        let core = folder.join("probe-core");
        let rest = "[dependencies]\nprobe-macros = { path = \"../probe-macros\" }\n[workspace]\n";
        write_package(&core, &manifest("probe-core", "2024", rest), embedded::CORE)?;
        Ok(Self { source: InlineTable::from_iter([("path", files::utf8(&core)?)]), agent })
    }
}

/// Writes the views for native debuggers that the embedded probe-core has, and returns the path.
pub fn write_views(workspace: &Workspace) -> Result<PathBuf> {
    const NAME: &str = "probe_views.py";
    let script = embedded::CORE.iter().find(|(path, _)| path.ends_with(NAME));
    let path = workspace.folder.join(NAME);
    files::write_if_changed(&path, script.expect("build.rs embeds it").1)?;
    Ok(path)
}

/// A plain library that passes on the macro built in `library_folder`.
///
/// The real probe-macros would bring syn, quote and proc-macro2 into the user's dependency graph,
/// where a lock file may pin them, a vendor folder may lack them, and their features would unify.
fn write_stand_in(folder: &Path, library_folder: &Path) -> Result<()> {
    let search = format!("cargo:rustc-link-search={}", files::utf8(library_folder)?);
    let script = format!(
        "fn main() {{\n    println!(\"cargo:rerun-if-changed=build.rs\");\n    \
         println!(\"{{}}\", {search:?});\n}}\n"
    );
    let name = macros::LIBRARY;
    let library = format!("#![no_std]\nextern crate {name};\npub use {name}::*;\n");
    let sources = [("build.rs", &*script), ("src/lib.rs", &*library)];
    write_package(folder, &manifest("probe-macros", "2021", "[workspace]\n"), &sources)
}

/// Cargo does not cap the lints of a path dependency, and ours are not the user's concern.
fn manifest(name: &str, edition: &str, rest: &str) -> String {
    let rust_version = env!("CARGO_PKG_RUST_VERSION");
    format!(
        "[package]\nname = \"{name}\"\nversion = \"{VERSION}\"\nedition = \"{edition}\"\n\
         rust-version = \"{rust_version}\"\n\
         [lints.rust]\nunexpected_cfgs = \"allow\"\nwarnings = \"allow\"\n{rest}"
    )
}

fn write_package(folder: &Path, manifest: &str, sources: &[(&str, &str)]) -> Result<()> {
    // After an upgrade, a leftover `name.rs` would clash with a new `name/mod.rs`.
    let names: String = sources.iter().flat_map(|(path, _)| [path, "\n"]).collect();
    let list = folder.join("files.txt");
    if files::read(&list).ok().as_ref() != Some(&names) {
        files::remove(folder)?;
    }
    files::write_if_changed(&list, &names)?;
    files::write_if_changed(&folder.join("Cargo.toml"), manifest)?;
    sources.iter().try_for_each(|(path, text)| files::write_if_changed(&folder.join(path), text))
}
