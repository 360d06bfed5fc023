//! Builds the crate that puts a tracer, profiler or debugger into the user's programs.
//!
//! The build script includes this file too.

use super::workshop::{CORE, Workshop, run};
use serde_json::Value;
use std::env::consts::DLL_EXTENSION;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

/// Not the package's own name, which a dependency of the user's might have.
pub const CRATE: &str = "cargo_probe_agent";

/// Those of probe-agent and probe-tools, by the names of their crates.
pub const DEPENDENCIES: [(&str, &str); 9] = [
    ("allocator_api2", "{ package = 'allocator-api2', version = '0.4' }"),
    ("dashmap", "'6'"),
    ("globset", "{ version = '0.4', default-features = false }"),
    ("libc", "'0.2'"),
    ("postcard", "{ version = '1', default-features = false, features = ['use-std'] }"),
    ("regex", "{ version = '1', default-features = false, features = ['std', 'unicode'] }"),
    ("serde", "{ version = '1', features = ['derive'] }"),
    ("spin", "{ version = '0.12', default-features = false, features = ['spin_mutex'] }"),
    ("strsim", "'0.11'"),
];

/// A package through which Cargo gets and builds the agent's dependencies.
pub struct Dependencies<'a> {
    pub folder: PathBuf,
    /// A path that means the same compiler in any folder.
    pub rustc: PathBuf,
    pub triple: &'a str,
    /// As in a [`Workshop`], but for the target.
    pub flags: &'a [String],
}

impl Dependencies<'_> {
    /// An empty `lock` leaves the versions to Cargo.
    pub fn write(&self, lock: &str) -> io::Result<()> {
        let rust = env!("CARGO_PKG_RUST_VERSION");
        let list = DEPENDENCIES.map(|(name, keys)| format!("{name} = {keys}\n")).concat();
        // What of them runs at a probe is generic, and so is optimised with the tools.
        let quick = "opt-level = 0, debug = false, debug-assertions = false";
        let manifest = format!(
            "profile.quick = {{ inherits = 'dev', {quick}, build-override = {{ {quick} }}, \
             overflow-checks = false, incremental = false, lto = false, panic = 'unwind' }}\n\
             [package]\nname = 'agent-dependencies'\nedition = '2024'\nrust-version = '{rust}'\n\
             [lib]\npath = 'lib.rs'\n[workspace]\n[dependencies]\n{list}"
        );
        fs::create_dir_all(&self.folder)?;
        [("Cargo.toml", &*manifest), ("Cargo.lock", lock), ("lib.rs", "")]
            .iter()
            .try_for_each(|(name, text)| fs::write(self.folder.join(name), text))
    }

    /// Points `cargo`, which has its subcommand, at this package.
    pub fn aim<'c>(&self, cargo: &'c mut Command) -> &'c mut Command {
        // The user's flags and wrappers are meant for the user's code. The metadata keeps a crate
        // apart from the user's own copy of it, and the bitcode serves LTO.
        let own = ["-Cmetadata=probe", "-Cembed-bitcode=yes"].map(String::from);
        cargo.env("CARGO_ENCODED_RUSTFLAGS", [&own[..], self.flags].concat().join("\x1f"));
        cargo.env("RUSTC", &self.rustc).env("RUSTC_WRAPPER", "").env("RUSTC_WORKSPACE_WRAPPER", "");
        cargo.env("CARGO_TARGET_DIR", self.target()).env("CARGO_BUILD_BUILD_DIR", self.target());
        cargo.arg("--manifest-path").arg(self.folder.join("Cargo.toml"));
        cargo.args(["--target", self.triple])
    }

    /// Builds them, and returns Cargo's messages.
    pub fn build(&self, mut cargo: Command) -> io::Result<String> {
        self.aim(cargo.arg("build")).args(["--offline", "--profile=quick"]);
        run(cargo.arg("--message-format=json-render-diagnostics"))
    }

    /// Builds the agent over them and the workshop's probe-core. `sources` has `tools` and `agent`.
    pub fn build_agent(
        &self,
        messages: &str,
        workshop: &Workshop,
        sources: &Path,
    ) -> io::Result<()> {
        let attempt =
            |extensions| compile(workshop, sources, self.take(messages, extensions, workshop)?);
        // A newer Cargo may keep the metadata out of the libraries. Otherwise it is only weight.
        attempt(&["rlib", DLL_EXTENSION]).or_else(|_| attempt(&["rmeta", "rlib", DLL_EXTENSION]))
    }

    /// Copies the built files that have `extensions`, and returns those of [`DEPENDENCIES`].
    fn take(
        &self,
        messages: &str,
        extensions: &[&str],
        workshop: &Workshop,
    ) -> io::Result<Externs> {
        let mut externs = Vec::new();
        for line in messages.lines() {
            let message: Value = serde_json::from_str(line)?;
            let name =
                DEPENDENCIES.iter().map(|it| it.0).find(|it| message["target"]["name"] == *it);
            let is_macro = message["target"]["kind"][0] == "proc-macro";
            let files = message["filenames"].as_array().into_iter().flatten();
            for file in files.filter_map(Value::as_str).map(Path::new) {
                let extension = file.extension().unwrap_or_default();
                // With `--target`, what only macros and build scripts use is in another folder.
                let is_linked = is_macro || file.starts_with(self.target().join(self.triple));
                if is_linked && extensions.iter().any(|it| extension == *it) {
                    // Some end up among the user's libraries, which may have the same names.
                    let stem = file.file_stem().unwrap_or_default().display();
                    let own = format!("{stem}-{}.{}", workshop.key, extension.display());
                    fs::copy(file, workshop.folder.join(&own))?;
                    externs.extend(name.map(|name| (name, workshop.folder.join(own))));
                }
            }
        }
        Ok(externs)
    }

    fn target(&self) -> PathBuf {
        self.folder.join("target")
    }
}

type Externs = Vec<(&'static str, PathBuf)>;

fn compile(workshop: &Workshop, sources: &Path, mut externs: Externs) -> io::Result<()> {
    externs.push((CORE, workshop.library(CORE)));
    for (name, folder) in [("probe_tools", "tools"), (CRATE, "agent")] {
        workshop.build(name, &sources.join(folder).join("lib.rs"), &externs, |rustc| {
            rustc.args([r#"--cfg=feature="serde""#, "--cfg=probe_in_program"]);
        })?;
        externs.push((name, workshop.library(name)));
    }
    Ok(())
}
