//! Builds the attribute in a workspace of its own, once for each compiler.

use super::{embedded, manifest, write_package};
use crate::cargo_args::CargoArgs;
use crate::workspace::Workspace;
use crate::{cargo, files, status};
use anyhow::{Context, Result, bail};
use cargo_metadata::Message;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX, EXE_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::Command;

/// The name of the built library. The stand-in has taken `probe_macros`.
pub const LIBRARY: &str = "probe_attribute";

/// Names a folder in which several workspaces share the built attribute.
const CACHE_VARIABLE: &str = "CARGO_PROBE_CACHE_DIR";

/// Optimised, the attribute takes five times as long to build, and saves no time that shows.
const MACROS_MANIFEST: &str = r#"
[lib]
name = "probe_attribute"
proc-macro = true
[dependencies]
probe-syntax = { path = "../probe-syntax" }
[workspace]
[profile.dev.build-override]
opt-level = 0
debug = false
debug-assertions = false
incremental = false
"#;

const SYNTAX_MANIFEST: &str = r#"
[dependencies]
proc-macro2 = { version = "1.0.103", features = ["span-locations"] }
quote = "1.0.40"
syn = { version = "3", features = ["full", "visit-mut"] }
"#;

/// Returns a folder that holds the built attribute and nothing else.
pub fn build(workspace: &Workspace, args: &CargoArgs) -> Result<PathBuf> {
    let cache = match std::env::var_os(CACHE_VARIABLE).filter(|folder| !folder.is_empty()) {
        Some(folder) => std::path::absolute(folder)?,
        None => workspace.target.join("probe").join("attribute"),
    };
    let compiler = rustc(&["-vV"])?;
    let inputs = (&compiler, embedded::MACROS, embedded::SYNTAX, MACROS_MANIFEST, SYNTAX_MANIFEST);
    let key = xxhash_rust::xxh3::xxh3_64(format!("{inputs:?}").as_bytes());
    let library =
        cache.join(format!("{key:016x}")).join(format!("{DLL_PREFIX}{LIBRARY}{DLL_SUFFIX}"));
    let folder = library.parent().expect("it was just joined").to_owned();
    let _lock = files::lock(&cache)?;
    if library.exists() {
        return Ok(folder);
    }

    status::step("Preparing", "the #[probe] attribute, once for this compiler");
    let package = cache.join("probe-macros");
    let syntax = manifest("probe-syntax", "2024", SYNTAX_MANIFEST) + "[workspace]\n";
    write_package(&cache.join("probe-syntax"), &syntax, embedded::SYNTAX)?;
    write_package(&package, &manifest("probe-macros", "2021", MACROS_MANIFEST), embedded::MACROS)?;
    let built = compile(&package, args).context("cannot build the #[probe] attribute")?;
    // Renamed into place, so that an interrupted copy is never taken for the library.
    let partial = cache.join("partial");
    files::create_folder(&folder)?;
    std::fs::copy(&built, &partial)
        .and_then(|_| std::fs::rename(&partial, &library))
        .with_context(|| format!("cannot write {}", library.display()))?;
    Ok(folder)
}

fn compile(package: &Path, args: &CargoArgs) -> Result<PathBuf> {
    let place = fetch(package, args)?;
    let mut build = command(
        &["build", "--offline", "--message-format=json-render-diagnostics"],
        package,
        &place,
    )?;
    let messages = cargo::stdout(build.arg("--target-dir").arg(package.with_file_name("build")))?;
    let files =
        Message::parse_stream(messages.as_bytes()).flatten().flat_map(|message| match message {
            Message::CompilerArtifact(artifact) if artifact.target.name == LIBRARY => {
                artifact.filenames
            }
            _ => Vec::new(),
        });
    let mut libraries = files.filter(|file| file.as_str().ends_with(DLL_SUFFIX));
    Ok(libraries.next().context("Cargo named no library")?.into())
}

/// Gets the attribute's dependencies, and returns the folder from which Cargo found them.
fn fetch(package: &Path, args: &CargoArgs) -> Result<PathBuf> {
    // From outside the project, its source replacement does not apply: a vendor folder need not
    // have our dependencies. But the project may also name the only registry within reach.
    let inside = std::env::current_dir().context("cannot read the current folder")?;
    let outside = inside.ancestors().last().unwrap_or(&inside);
    let attempts = [
        (outside, true, embedded::LOCK),
        (outside, true, ""),
        (&inside, true, ""),
        (outside, false, embedded::LOCK),
        (&inside, false, ""),
    ];
    let mut complaint = String::new();
    for (place, offline, lock) in attempts {
        if !offline && args.is_offline() {
            break;
        }
        let lock_file = package.join("Cargo.lock");
        files::remove(&lock_file)?;
        if !lock.is_empty() {
            files::write_if_changed(&lock_file, lock)?;
        }
        let output = cargo::capture(
            command(&["fetch"], package, place)?.args(offline.then_some("--offline")),
        )?;
        if output.status.success() {
            return Ok(place.to_owned());
        }
        if place == outside {
            complaint = cargo::complaint(&output);
        }
    }
    bail!(
        "it needs syn, quote and proc-macro2; run once with the network and without --offline\n{complaint}"
    )
}

fn command(words: &[&str], package: &Path, place: &Path) -> Result<Command> {
    let mut command = cargo::command(words);
    command.arg("--manifest-path").arg(package.join("Cargo.toml")).current_dir(place);
    // The user's flags are meant for the user's code.
    command.env("CARGO_ENCODED_RUSTFLAGS", "").env_remove("CARGO_BUILD_TARGET");
    // Only the compiler that built a macro can load it, and rustup chooses one by the folder.
    let sysroot = PathBuf::from(rustc(&["--print=sysroot"])?.trim_end());
    let compiler = sysroot.join("bin").join(format!("rustc{EXE_SUFFIX}"));
    if compiler.is_file() {
        command.env("RUSTC", compiler);
    }
    Ok(command)
}

/// The triple of the compiler's own platform.
pub fn host() -> Result<String> {
    let about = rustc(&["-vV"])?;
    let host = about.lines().find_map(|line| line.strip_prefix("host: "));
    Ok(host.context("`rustc -vV` names no host")?.to_owned())
}

pub fn rustc(words: &[&str]) -> Result<String> {
    let program = ["RUSTC", "CARGO_BUILD_RUSTC"].iter().find_map(std::env::var_os);
    cargo::stdout(Command::new(program.unwrap_or_else(|| "rustc".into())).args(words))
}
