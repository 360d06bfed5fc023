//! The compiler for which a runtime is built.

use crate::cargo;
use anyhow::Result;
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Compiler {
    program: PathBuf,
    /// What it says of its version.
    pub about: String,
    pub target: Option<String>,
    /// The other flags on which the runtime must agree with the user's crates.
    pub flags: Vec<String>,
}

impl Compiler {
    pub fn new(program: &Path, target: Option<String>, flags: Vec<String>) -> Result<Self> {
        let about = cargo::stdout(Command::new(program).arg("-vV"))?;
        Ok(Self { program: program.to_owned(), about, target, flags })
    }

    /// The same compiler, for the code that it runs itself.
    pub fn for_host(&self) -> Self {
        let (program, about) = (self.program.clone(), self.about.clone());
        Self { program, about, target: None, flags: Vec::new() }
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

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(self.target.iter().flat_map(|target| ["--target", target])).args(&self.flags);
        command
    }

    /// Whether its target has the configuration `option`, such as `unix`.
    pub fn has_cfg(&self, option: &str) -> Result<bool> {
        let options = cargo::stdout(self.command().arg("--print=cfg"))?;
        Ok(options.lines().any(|line| line == option))
    }

    /// A path that means this compiler in any folder. rustup chooses one by the folder.
    pub fn real_program(&self) -> Result<PathBuf> {
        let sysroot = cargo::stdout(Command::new(&self.program).arg("--print=sysroot"))?;
        let real = Path::new(sysroot.trim_end()).join("bin/rustc");
        Ok(if real.is_file() { real } else { self.program.clone() })
    }
}
