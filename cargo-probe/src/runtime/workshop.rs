//! Compiles our own crates by calling the compiler directly.

use super::{Compiler, write_sources};
use crate::{cargo, files};
use anyhow::Result;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

/// A folder of crates that are compiled to work together.
pub struct Workshop<'a> {
    pub folder: PathBuf,
    pub compiler: &'a Compiler,
    pub is_optimised: bool,
}

impl<'a> Workshop<'a> {
    pub fn new(folder: PathBuf, compiler: &'a Compiler, is_optimised: bool) -> Self {
        Self { folder, compiler, is_optimised }
    }

    /// Returns the path of the library. Like std, it unwinds and has bitcode, so it links with
    /// either panic strategy and under LTO.
    pub fn compile(
        &self,
        name: &str,
        sources: &[(&str, &str)],
        externs: &[(&str, PathBuf)],
        adjust: impl FnOnce(&mut Command),
    ) -> Result<PathBuf> {
        let package = self.folder.join(name);
        write_sources(&package, sources)?;
        // The libraries of several folders end up side by side among the user's.
        let key = files::key(&self.folder);
        let mut rustc = self.compiler.command();
        rustc.arg(package.join("src/lib.rs")).env("CARGO_MANIFEST_DIR", &package);
        rustc.args([
            "--crate-name",
            name,
            "--crate-type=rlib",
            "--edition=2024",
            "--cap-lints=allow",
        ]);
        rustc.args([format!("-Cmetadata={key}"), format!("-Cextra-filename=-{key}")]);
        // probe-core fits its hot path to the caller by its own debug assertions.
        rustc.arg(if self.is_optimised { "-Copt-level=3" } else { "-Cdebug-assertions" });
        rustc.arg("--out-dir").arg(&self.folder).arg("-L").arg(&self.folder);
        for (name, file) in externs {
            rustc
                .arg(OsString::from_iter([format!("--extern={name}=").as_ref(), file.as_os_str()]));
        }
        adjust(&mut rustc);
        cargo::stdout(&mut rustc)?;
        Ok(self.folder.join(format!("lib{name}-{key}.rlib")))
    }
}
