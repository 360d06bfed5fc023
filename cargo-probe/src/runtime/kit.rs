//! Provides the compiled runtime and attribute. They name no workspace, so all can share them.

use super::workshop::{Form, Workshop};
use super::{Compiler, Supply, agent, embedded, write_sources};
use crate::{files, status};
use anyhow::{Context, Result};
use std::path::Path;
use std::time::Duration;

/// The cache forgets a kit that nobody has asked for in so long.
const LIFE: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// In a kit's folder once it is whole. Each use renews it.
const MARK: &str = "used";

pub struct Kit<'a> {
    pub compiler: &'a Compiler,
    pub form: Form,
    pub is_optimised: bool,
}

impl Kit<'_> {
    /// Whether it comes with this program, which the same compiler has built.
    fn is_embedded(&self) -> bool {
        self.form == Form::USUAL && self.compiler.is_plain_host(embedded::KIT_COMPILER)
    }

    /// Puts its libraries into `folder`.
    pub fn deliver(&self, supply: &Supply, folder: &Path) -> Result<Workshop> {
        if self.is_embedded() {
            for (name, bytes) in embedded::KIT {
                files::replace(&folder.join(name), bytes)?;
            }
            return Ok(self.workshop(folder, embedded::KIT_KEY.to_owned()));
        }
        let stocked = self.stock(supply)?;
        for entry in stocked.folder.read_dir()?.flatten() {
            if entry.file_name().as_encoded_bytes().starts_with(b"lib") {
                files::duplicate(&entry.path(), &folder.join(entry.file_name()))?;
            }
        }
        Ok(self.workshop(folder, stocked.key))
    }

    /// Starts to build it, if that is needed, so that Cargo can build the dependencies meanwhile.
    pub fn prefetch(&self, supply: &Supply) {
        if !self.is_embedded() {
            // Whoever needs it tries again, and reports the failure.
            let _ = self.stock(supply);
        }
    }

    fn workshop(&self, folder: &Path, key: String) -> Workshop {
        let (rustc, flags) = (self.compiler.program.clone(), self.compiler.arguments());
        Workshop { folder: folder.to_owned(), key, rustc, flags, is_optimised: self.is_optimised }
    }

    fn stock(&self, supply: &Supply) -> Result<Workshop> {
        let facts = (self.compiler.identity(), self.form, self.is_optimised, embedded::KIT_KEY);
        let (kits, key) = (supply.cache.join("kits"), files::key(facts));
        let top = kits.join(&key);
        let _lock = files::lock(&top)?;
        let workshop = self.workshop(&top.join("built"), key);
        if !top.join(MARK).exists() {
            status::step("Preparing", "the probes' runtime, once for this compiler");
            files::remove(&workshop.folder)?;
            self.build(&workshop, supply)?;
            forget_old(&kits);
        }
        files::replace(&top.join(MARK), &[])?;
        Ok(workshop)
    }

    fn build(&self, workshop: &Workshop, supply: &Supply) -> Result<()> {
        let unpack = |name, sources| {
            let package = workshop.folder.join(name);
            write_sources(&package, sources).map(|()| package)
        };
        // Optimised, it takes longer to build than it saves.
        let host = Workshop {
            is_optimised: false,
            ..self.workshop(&workshop.folder, workshop.key.clone())
        };
        host.build_attribute(&unpack("attribute", embedded::ATTRIBUTE)?)
            .context("cannot build the #[probe] attribute")?;
        if self.form.has_tools {
            let root = unpack("model", embedded::MODEL)?.join("src/lib.rs");
            workshop.build("probe_model", &root, &[], |_| ())?;
        }
        workshop.build_core(&unpack("core", embedded::CORE)?.join("src"), self.form)?;
        if self.form.records {
            Ok(workshop.build_lister()?)
        } else {
            agent::build(workshop, self.compiler, supply)
        }
    }
}

fn forget_old(kits: &Path) {
    for kit in kits.read_dir().into_iter().flatten().flatten() {
        let used = kit.path().join(MARK).metadata().and_then(|mark| mark.modified());
        if used.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > LIFE)) {
            let _ = files::discard(&kit.path());
        }
    }
}
