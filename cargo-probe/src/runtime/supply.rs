//! Has Cargo get the agent's dependencies from a registry, apart from the user's workspace.

use super::agent::{DEPENDENCIES, Dependencies};
use super::workshop::Workshop;
use super::{Compiler, embedded};
use crate::{cargo, files};
use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// Where crates come from, and where what is built of them is kept.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Supply {
    pub cache: PathBuf,
    /// The user's folder, whose configuration may name the only registry within reach.
    pub project: PathBuf,
    pub is_offline: bool,
}

impl Supply {
    /// Gets the dependencies without building them.
    pub fn fetch(&self, compiler: &Compiler) -> Result<()> {
        let _lock = files::lock(&self.cache)?;
        self.find(&self.package(compiler)?).map(drop)
    }

    /// Builds the agent, after `build_core`, which runs while Cargo builds the dependencies.
    pub(super) fn build_agent(
        &self,
        compiler: &Compiler,
        (workshop, sources): (&Workshop, &Path),
        build_core: impl FnOnce() -> Result<()> + Send,
    ) -> Result<()> {
        let _lock = files::lock(&self.cache)?;
        let (package, mut cargo) = (self.package(compiler)?, cargo::command(&[]));
        cargo.current_dir(self.find(&package)?);
        let messages = std::thread::scope(|threads| {
            let (core, messages) = (threads.spawn(build_core), package.build(cargo));
            core.join().expect("it does not panic").and(Ok(messages?))
        })?;
        Ok(package.build_agent(&messages, workshop, sources)?)
    }

    fn package<'a>(&self, compiler: &'a Compiler) -> Result<Dependencies<'a>> {
        let (folder, rustc) = (self.cache.join("agent-dependencies"), compiler.real_program()?);
        Ok(Dependencies { folder, rustc, triple: compiler.triple(), flags: &compiler.flags })
    }

    /// Fetches, and returns the folder from which Cargo found the crates.
    fn find(&self, package: &Dependencies) -> Result<&Path> {
        // From outside the project, its source replacement does not apply: a vendor folder need not
        // have our dependencies.
        let inside = &*self.project;
        let outside = inside.ancestors().last().unwrap_or(inside);
        let attempts = [
            (outside, true, embedded::LOCK),
            (outside, true, ""),
            (inside, true, ""),
            (outside, false, embedded::LOCK),
            (inside, false, ""),
        ];
        let mut complaint = String::new();
        for (place, offline, lock) in attempts {
            if !offline && self.is_offline {
                break;
            }
            package.write(lock)?;
            let mut fetch = cargo::command(&["fetch"]);
            package.aim(&mut fetch).current_dir(place).args(offline.then_some("--offline"));
            let output = cargo::capture(&mut fetch)?;
            if output.status.success() {
                return Ok(place);
            }
            if place == outside {
                complaint = cargo::complaint(&output);
            }
        }
        let needs = DEPENDENCIES.map(|it| it.0).join(", ");
        bail!("it needs {needs}; run once with the network and without --offline\n{complaint}")
    }
}
