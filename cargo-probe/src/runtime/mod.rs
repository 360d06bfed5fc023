//! Builds what probed crates link, from the sources inside this binary. Cargo never sees it among
//! the user's packages, so it gets none of their flags and enters none of their files.

pub mod agent;
mod compiler;
mod kit;
mod platform;
mod supply;
mod workshop;

mod embedded {
    use super::kit::Embedded;
    include!(concat!(env!("OUT_DIR"), "/embedded.rs"));
}

pub use compiler::Compiler;
pub use kit::Kit;
pub use platform::Platform;
pub use supply::Supply;
pub use workshop::LISTER;

use crate::files;
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use workshop::{CORE, Form};

/// The name under which a workspace's own probe-core reaches the runtime.
pub const BEHIND_FACADE: &str = "probe_runtime";

/// What a workspace needs of the runtime.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recipe {
    /// The folder in which programs record their counts. Without one, they get the agent.
    pub recordings: Option<String>,
    /// Whether it depends on probe-core, and so may have tools of its own.
    pub uses_runtime: bool,
    pub counts_const: bool,
    pub has_dylib: bool,
}

impl Recipe {
    pub fn kit<'a>(&self, compiler: &'a Compiler, is_optimised: bool) -> Kit<'a> {
        let Self { counts_const, has_dylib, .. } = *self;
        let records = self.recordings.is_some();
        let form =
            Form { records, has_tools: self.uses_runtime || !records, counts_const, has_dylib };
        Kit { compiler, form, is_optimised }
    }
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
    /// The configuration of its target, which spares each crate a call of the compiler.
    cfgs: String,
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
            let kit = recipe.kit(compiler, is_optimised);
            let cfgs = kit.cfgs()?;
            let built = Platform::of(&cfgs).map(|_| {
                Self::set_up(folder.join("built"), &kit, cfgs, supply)
                    .context("cannot build the probes' runtime")
            });
            files::write_json(&description, &built.transpose()?)?;
        }
        files::read_json(&description)
    }

    pub fn platform(&self) -> Platform {
        Platform::of(&self.cfgs).expect("no other target gets a runtime")
    }

    pub fn is_linux(&self) -> bool {
        self.cfgs.lines().any(|line| line == r#"target_os="linux""#)
    }

    /// The crates that the compiler looks for when it loads a crate with probes.
    pub fn libraries(&self) -> Result<Vec<PathBuf>> {
        let is_ours =
            |name: &[u8]| name.strip_prefix(b"lib").unwrap_or(name).starts_with(b"probe_");
        let own = self
            .folder
            .read_dir()?
            .flatten()
            .filter(|it| is_ours(it.file_name().as_encoded_bytes()));
        Ok(own.map(|entry| entry.path()).collect())
    }

    fn set_up(folder: PathBuf, kit: &Kit, cfgs: String, supply: &Supply) -> Result<Self> {
        files::remove(&folder)?;
        files::create_folder(&folder)?;
        let workshop = kit.deliver(supply, &folder)?;
        let core = workshop.library(CORE);
        let dylib = Some(workshop.dylib(CORE)).filter(|file| file.exists());

        let facade = folder.join(format!("facade-{}.rs", files::key(SystemTime::now())));
        files::write_if_changed(&facade, &format!("#![no_std]\npub use {BEHIND_FACADE}::*;\n"))?;
        // Cargo would take a source that is newer than its own start for an edit.
        let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 30);
        File::options().write(true).open(&facade)?.set_modified(long_ago)?;
        Ok(Self {
            core: [core].into_iter().chain(dylib).collect(),
            companion: workshop.library(if kit.form.records { LISTER } else { agent::CRATE }),
            facade,
            cfgs,
            folder,
        })
    }
}

/// Writes the views for native debuggers that the embedded probe-core has, and returns the path.
pub fn write_views(folder: &Path) -> Result<PathBuf> {
    const NAME: &str = "probe_views.py";
    let script = embedded::SOURCES.iter().find(|(path, _)| path.ends_with(NAME));
    let path = folder.join(NAME);
    files::write_if_changed(&path, script.expect("build.rs embeds it").1)?;
    Ok(path)
}
