//! Builds what probed crates link, from the sources inside this binary. Cargo never sees it among
//! the user's packages, so it gets none of their flags and enters none of their files.

pub mod agent;
pub mod attribute;
mod compiler;
mod libraries;
pub mod lister;
pub mod platform;
mod workshop;

mod embedded {
    include!(concat!(env!("OUT_DIR"), "/embedded.rs"));
}

pub use compiler::Compiler;
pub use libraries::Supply;

use crate::files;
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::env::consts::DLL_EXTENSION;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use workshop::Workshop;

/// The name under which a workspace's own probe-core reaches the runtime.
pub const BEHIND_FACADE: &str = "probe_runtime";

/// The variable that tells probe-core, when it is compiled, where to record.
const RECORD_VARIABLE: &str = "PROBE_RECORD_DIR";

/// What a workspace needs of the runtime.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recipe {
    /// The folder in which programs record their counts. Without one, they get the agent.
    pub recordings: Option<PathBuf>,
    /// Whether to try for probes in code that the compiler may evaluate.
    pub counts_const: bool,
    /// Whether it is built as a dylib too, which lets several dylibs share it.
    pub has_dylib: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Runtime {
    pub folder: PathBuf,
    /// The forms of probe-core.
    pub core: Vec<PathBuf>,
    /// The crate that only programs link: the lister if they record, and else the agent.
    pub companion: PathBuf,
    /// The root of a crate that passes probe-core on. Each build of the runtime gives it a new
    /// name, so a crate that lists it among its sources is rebuilt with the runtime.
    pub facade: PathBuf,
    pub is_linux: bool,
}

impl Runtime {
    /// The runtime in a folder of `parent`, or `None` for a target that cannot have one.
    ///
    /// A program must have one runtime, so the first caller's `is_optimised` holds for all.
    pub fn provide(
        parent: &Path,
        compiler: &Compiler,
        recipe: &Recipe,
        supply: &Supply,
        is_optimised: bool,
    ) -> Result<Option<Self>> {
        let folder = parent.join(files::key((&compiler.identity(), recipe)));
        let _lock = files::lock(&folder)?;
        let description = folder.join("runtime.json");
        if !description.exists() {
            // Elsewhere programs can neither record nor talk to the command.
            let built = compiler.has_cfg("unix")?.then(|| {
                let workshop = Workshop::new(folder.join("built"), compiler, is_optimised);
                Self::build(workshop, recipe, supply).context("cannot build the probes' runtime")
            });
            files::write_json(&description, &built.transpose()?)?;
        }
        files::read_json(&description)
    }

    /// The crates that the compiler looks for when it loads a crate with probes.
    pub fn libraries(&self) -> Result<Vec<PathBuf>> {
        let entries = self.folder.read_dir()?.flatten();
        let own = entries.filter(|it| it.file_name().as_encoded_bytes().starts_with(b"libprobe_"));
        Ok(own.map(|entry| entry.path()).collect())
    }

    fn build(workshop: Workshop, recipe: &Recipe, supply: &Supply) -> Result<Self> {
        let attribute = attribute::provide(supply, workshop.compiler)?;
        let folder = workshop.folder.clone();
        files::remove(&folder)?;
        files::create_folder(&folder)?;
        let here = |file: &Path| folder.join(file.file_name().unwrap_or_default());
        files::duplicate(&attribute, &here(&attribute))?;
        let (core, companion) = if recipe.recordings.is_some() {
            let core = build_core(&workshop, &attribute, recipe)?;
            let lister = lister::build(&workshop, &core)?;
            (core, lister)
        } else {
            build_with_agent(&workshop, &attribute, recipe, supply)?
        };
        let dylib = Some(core.with_extension(DLL_EXTENSION)).filter(|file| file.exists());

        let facade = folder.join(format!("facade-{}.rs", files::key(SystemTime::now())));
        files::write_if_changed(&facade, &format!("pub use {BEHIND_FACADE}::*;\n"))?;
        // Cargo would take a source that is newer than its own start for an edit.
        let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 30);
        File::options().write(true).open(&facade)?.set_modified(long_ago)?;
        Ok(Self {
            core: [core].iter().chain(&dylib).map(|file| here(file)).collect(),
            companion: here(&companion),
            facade,
            is_linux: workshop.compiler.has_cfg("target_os=\"linux\"")?,
            folder,
        })
    }
}

fn build_core(workshop: &Workshop, attribute: &Path, recipe: &Recipe) -> Result<PathBuf> {
    let model = workshop.compile("probe_model", embedded::MODEL, &[], |_| ())?;
    let externs = [(attribute::CRATE, attribute.to_owned()), ("probe_model", model)];
    let compile = |counts_const| {
        workshop.compile("probe_core", embedded::CORE, &externs, |rustc| {
            rustc.env_remove(RECORD_VARIABLE);
            rustc.envs(recipe.recordings.iter().map(|folder| (RECORD_VARIABLE, folder)));
            if recipe.has_dylib {
                rustc.args(["--crate-type=dylib", "-Cprefer-dynamic"]);
            }
            if counts_const {
                rustc.arg("--cfg=probe_const").env("RUSTC_BOOTSTRAP", "probe_core");
            }
        })
    };
    // Any release of the compiler may change what is unstable.
    recipe.counts_const.then(|| compile(true).ok()).flatten().map_or_else(|| compile(false), Ok)
}

/// Nothing in these names a workspace, so they are built in the cache and copied from there.
fn build_with_agent(
    own: &Workshop,
    attribute: &Path,
    recipe: &Recipe,
    supply: &Supply,
) -> Result<(PathBuf, PathBuf)> {
    let sources = (embedded::MODEL, embedded::CORE, embedded::TOOLS, embedded::AGENT, attribute);
    let key = files::key((own.compiler.identity(), own.is_optimised, recipe, sources));
    let shared = Workshop::new(supply.cache.join(&key), own.compiler, own.is_optimised);
    let description = shared.folder.with_extension("json");
    let _lock = files::lock(&supply.cache)?;
    if !description.exists() {
        files::remove(&shared.folder)?;
        files::create_folder(&shared.folder)?;
        files::duplicate(
            attribute,
            &shared.folder.join(attribute.file_name().unwrap_or_default()),
        )?;
        let core = build_core(&shared, attribute, recipe)?;
        files::write_json(&description, &(&core, agent::build(&shared, supply, &core)?))?;
    }
    for entry in shared.folder.read_dir()?.flatten().filter(|entry| entry.path().is_file()) {
        files::duplicate(&entry.path(), &own.folder.join(entry.file_name()))?;
    }
    files::read_json(&description)
}

/// Writes the views for native debuggers that the embedded probe-core has, and returns the path.
pub fn write_views(folder: &Path) -> Result<PathBuf> {
    const NAME: &str = "probe_views.py";
    let script = embedded::CORE.iter().find(|(path, _)| path.ends_with(NAME));
    let path = folder.join(NAME);
    files::write_if_changed(&path, script.expect("build.rs embeds it").1)?;
    Ok(path)
}

fn write_sources(folder: &Path, sources: &[(&str, &str)]) -> Result<()> {
    sources.iter().try_for_each(|(path, text)| files::write_if_changed(&folder.join(path), text))
}
