//! The compiler for which a runtime is built.

use super::Platform;
use crate::{cargo, files, memo};
use anyhow::Result;
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Compiler {
    pub program: PathBuf,
    /// What it says of its version.
    pub about: String,
    pub target: Option<String>,
    /// The other flags on which the runtime must agree with the user's crates.
    pub flags: Vec<String>,
}

impl Compiler {
    pub fn new(program: &Path, target: Option<String>, flags: Vec<String>) -> Result<Self> {
        Ok(Self { program: program.to_owned(), about: about(program)?, target, flags })
    }

    /// Whether it says `about` of its version, and compiles for its own machine with no flags.
    pub fn is_plain_host(&self, about: &str) -> bool {
        let is_host =
            |target| self.about.lines().any(|line| line.strip_prefix("host: ") == Some(target));
        self.about == about && self.flags.is_empty() && self.target.as_deref().is_none_or(is_host)
    }

    /// All that decides what it makes. Its path does not.
    pub fn identity(&self) -> impl std::fmt::Debug {
        (&self.about, &self.target, &self.flags)
    }

    pub fn is_nightly(&self) -> bool {
        let release = self.about.lines().find_map(|line| line.strip_prefix("release: "));
        release.is_some_and(|release| release.ends_with("-nightly") || release.ends_with("-dev"))
    }

    pub fn triple(&self) -> &str {
        let host = || self.about.lines().find_map(|line| line.strip_prefix("host: "));
        self.target.as_deref().or_else(host).unwrap_or_default()
    }

    /// The target and the other flags.
    pub fn arguments(&self) -> Vec<String> {
        let target = self.target.iter().map(|target| format!("--target={target}"));
        target.chain(self.flags.clone()).collect()
    }

    /// `None` for a target that no runtime serves.
    pub fn platform(&self) -> Result<Option<Platform>> {
        Ok(Platform::of(&self.cfgs()?))
    }

    /// The configuration of its target, with an option on each line.
    pub fn cfgs(&self) -> Result<String> {
        cargo::stdout(Command::new(&self.program).args(self.arguments()).arg("--print=cfg"))
    }

    /// A path that means this compiler in any folder. rustup chooses one by the folder.
    pub fn real_program(&self) -> Result<PathBuf> {
        let real = in_sysroot(&self.program)?;
        Ok(if real.is_file() { real } else { self.program.clone() })
    }
}

fn about(program: &Path) -> Result<String> {
    let ask = || cargo::stdout(Command::new(program).arg("-vV"));
    let Some(stamp) = files::stamp(program).filter(|_| program.is_absolute() && memo::is_kept())
    else {
        return ask();
    };
    // A proxy or a script can start another compiler each time, while its own file stays the same.
    let lasting = memo::try_recall(("about", program), stamp, || {
        (in_sysroot(program)? == program).then(ask).transpose()
    });
    lasting.ok().flatten().map_or_else(ask, Ok)
}

/// Where the compiler is that `program` starts, if it was installed as usual.
fn in_sysroot(program: &Path) -> Result<PathBuf> {
    let sysroot = cargo::stdout(Command::new(program).arg("--print=sysroot"))?;
    Ok(Path::new(sysroot.trim_end()).join("bin").join(files::program_name!("rustc")))
}
