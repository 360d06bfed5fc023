//! Provides the compiled runtime and attribute. They name no workspace, so all can share them.

use super::workshop::{Form, Workshop};
use super::{Compiler, Supply, embedded};
use crate::{files, status};
use anyhow::{Context, Result};
use std::path::Path;
use std::time::Duration;

/// The cache forgets a kit that nobody has asked for in so long.
const LIFE: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// In a kit's folder once it is whole. Each use renews it.
const MARK: &str = "used";

/// A key, and files by name.
pub type Embedded = (&'static str, &'static [(&'static str, &'static [u8])]);

pub struct Kit<'a> {
    pub compiler: &'a Compiler,
    pub form: Form,
    pub is_optimised: bool,
}

impl Kit<'_> {
    /// Its key and its files, if it comes with this program, which the same compiler has built.
    fn embedded(&self) -> Option<Embedded> {
        let kits = [(Form::COVERAGE, embedded::COVERAGE), (Form::EVENTS, embedded::EVENTS)];
        let (_, kit) = kits.into_iter().find(|(form, _)| *form == self.form)?;
        kit.filter(|_| self.compiler.is_plain_host(embedded::COMPILER))
    }

    pub fn is_embedded(&self) -> bool {
        self.embedded().is_some()
    }

    /// The configuration of its target.
    pub fn cfgs(&self) -> Result<String> {
        if self.is_embedded() { Ok(embedded::CFGS.to_owned()) } else { self.compiler.cfgs() }
    }

    /// Puts its libraries into `folder`.
    pub fn deliver(&self, supply: &Supply, folder: &Path) -> Result<Workshop> {
        if let Some((key, libraries)) = self.embedded() {
            libraries
                .iter()
                .try_for_each(|(name, bytes)| files::replace(&folder.join(name), bytes))?;
            return Ok(self.workshop(folder, key.to_owned()));
        }
        let stocked = self.stock(supply)?;
        for file in stocked.products()? {
            files::duplicate(&file, &folder.join(file.file_name().unwrap_or_default()))?;
        }
        Ok(self.workshop(folder, stocked.key))
    }

    /// Builds it ahead, while Cargo builds the dependencies.
    pub fn prefetch(&self, supply: &Supply) {
        // Whoever needs it tries again, and reports the failure.
        let _ = self.stock(supply);
    }

    fn workshop(&self, folder: &Path, key: String) -> Workshop {
        let (rustc, flags) = (self.compiler.program.clone(), self.compiler.arguments());
        Workshop { folder: folder.to_owned(), key, rustc, flags, is_optimised: self.is_optimised }
    }

    fn stock(&self, supply: &Supply) -> Result<Workshop> {
        let facts = (self.compiler.identity(), self.form, self.is_optimised, embedded::KEY);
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
        let package = workshop.folder.join("sources");
        for (path, text) in embedded::SOURCES {
            files::write_if_changed(&package.join(path), text)?;
        }
        // Optimised, it takes longer to build than it saves.
        let host = self.workshop(&workshop.folder, workshop.key.clone());
        let host = Workshop { is_optimised: false, ..host };
        let sources = package.join("embedded");
        let own = || {
            host.build_attribute(&package).context("cannot build the #[probe] attribute")?;
            anyhow::Ok(workshop.build_core(&sources, self.form)?)
        };
        if self.form.records {
            own().and_then(|()| Ok(workshop.build_lister()?))
        } else {
            supply.build_agent(self.compiler, (workshop, &sources), own)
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
