//! Compiles our own crates by calling the compiler directly.
//!
//! The build script includes this file too, so it uses nothing of this crate.

use super::platform::Platform;
use std::env::consts::{DLL_EXTENSION, DLL_PREFIX};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

pub const ATTRIBUTE: &str = "probe_macros";
pub const CORE: &str = "probe_core";
/// The crate through which a test program lists its own tests.
pub const LISTER: &str = "cargo_probe_lister";

/// It names the C function `main`. The program's crate cannot, because the compiler refuses a second
/// declaration there, and probe-core cannot, because libraries link it too.
const LISTER_SOURCE: &str = r#"
use std::ffi::{c_char, c_int};

unsafe extern "C" {
    fn main(count: c_int, arguments: *const *const c_char) -> c_int;
}

#[inline(never)]
pub fn start_tests() {
    // SAFETY: the wrapper has only programs with libtest's harness call this, before `main`.
    unsafe { probe_core::__private::start_tests(main) }
}
"#;

/// How probe-core is compiled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Form {
    /// Whether programs record their counts.
    pub records: bool,
    /// Whether it has all its layers, or only those that count.
    pub has_tools: bool,
    /// Whether to try for probes in code that the compiler may evaluate.
    pub counts_const: bool,
    /// Whether it is built as a dylib too, which lets several dylibs share it.
    pub has_dylib: bool,
}

impl Form {
    /// What most workspaces need for their coverage.
    pub const COVERAGE: Self =
        Self { records: true, has_tools: false, counts_const: true, has_dylib: false };
    /// What most need for `trace`, `profile` and `debug`.
    pub const EVENTS: Self =
        Self { records: false, has_tools: true, counts_const: false, has_dylib: false };
}

/// A folder of crates that are compiled to work together.
pub struct Workshop {
    pub folder: PathBuf,
    /// Tells its libraries from others, because they end up side by side among the user's.
    pub key: String,
    pub rustc: PathBuf,
    /// The target, and the other flags on which a library must agree with the user's crates.
    pub flags: Vec<String>,
    pub is_optimised: bool,
}

impl Workshop {
    pub fn library(&self, name: &str) -> PathBuf {
        self.folder.join(format!("lib{name}-{}.rlib", self.key))
    }

    /// Every library that has been built.
    pub fn products(&self) -> io::Result<Vec<PathBuf>> {
        let is_built = |path: &PathBuf| {
            let endings = ["rlib", "rmeta", "lib", "a", DLL_EXTENSION];
            path.extension().is_some_and(|own| endings.iter().any(|it| own == *it))
        };
        Ok(self.folder.read_dir()?.flatten().map(|entry| entry.path()).filter(is_built).collect())
    }

    /// A dynamic library, as this machine names it.
    pub fn dylib(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{DLL_PREFIX}{name}-{}.{DLL_EXTENSION}", self.key))
    }

    /// `package` has the sources as cargo-probe's own folder does.
    pub fn build_attribute(&self, package: &Path) -> io::Result<()> {
        let mut rustc = self.command(ATTRIBUTE, &package.join("attribute/lib.rs"));
        rustc.args(["--crate-type=proc-macro", "--edition=2021", "-Cstrip=debuginfo"]);
        rustc.env("PROBE_PLATFORM", format!("{:?}", self.platform()?));
        run(rustc.arg(if self.is_optimised { "-Copt-level=2" } else { "-Cdebug-assertions=off" }))
            .map(drop)
    }

    /// `sources` has `core` and `model`. The attribute must be built.
    pub fn build_core(&self, sources: &Path, form: Form) -> io::Result<()> {
        let mut externs = vec![(ATTRIBUTE, self.dylib(ATTRIBUTE))];
        if self.platform()? != Platform::Hosted {
            return self.build_standalone(&sources.join("core/standalone/lib.rs"), &externs, form);
        }
        if form.has_tools {
            self.build("probe_model", &sources.join("model/lib.rs"), &[], |_| ())?;
            externs.push(("probe_model", self.library("probe_model")));
        }
        let root = sources.join(if form.has_tools { "core/lib.rs" } else { "core/counts_only.rs" });
        let target = self.ask("--print=cfg")?;
        let has = |cfg| target.lines().any(|line| line.replace('"', "") == cfg);
        let is_linux = has("target_os=linux");
        // Before that, `#[used]` did not keep the linker from dropping a unit.
        let gathers = is_linux && !form.has_dylib && self.is_at_least(89)?;
        let is_x86_64 = has("target_arch=x86_64") && has("target_pointer_width=64");
        let is_inlinable = gathers && is_x86_64 && self.is_optimised && !form.has_tools;
        let built = self.build(CORE, &root, &externs, |rustc| {
            rustc.arg("--cfg=probe_relayed").args(gathers.then_some("--cfg=probe_gathered"));
            rustc.args(form.records.then_some("--cfg=probe_recording"));
            rustc.args((!form.has_tools).then_some("--cfg=probe_counts_only"));
            if form.has_dylib {
                rustc.args(["--crate-type=dylib", "-Cprefer-dynamic"]);
            }
            if form.counts_const {
                rustc.arg("--cfg=probe_const").env("RUSTC_BOOTSTRAP", CORE);
                rustc.args(is_inlinable.then_some("--cfg=probe_inlinable"));
            }
        });
        match built {
            // Any release of the compiler may change what is unstable.
            Err(_) if form.counts_const => {
                self.build_core(sources, Form { counts_const: false, ..form })
            }
            other => other,
        }
    }

    /// It is always optimised, since even a build for debugging must fit a small memory.
    fn build_standalone(
        &self,
        root: &Path,
        externs: &[(&str, PathBuf)],
        form: Form,
    ) -> io::Result<()> {
        let build = |counts_const: bool| {
            self.build(CORE, root, externs, |rustc| {
                rustc.args(["-Copt-level=s", "-Cdebug-assertions=off"]);
                if counts_const {
                    rustc.arg("--cfg=probe_const").env("RUSTC_BOOTSTRAP", CORE);
                }
            })
        };
        build(form.counts_const).or_else(|_| build(false))
    }

    fn platform(&self) -> io::Result<Platform> {
        let platform = Platform::of(&self.ask("--print=cfg")?);
        platform.ok_or_else(|| io::Error::other("there is no runtime for this target"))
    }

    fn ask(&self, question: &str) -> io::Result<String> {
        run(Command::new(&self.rustc).args(&self.flags).arg(question))
    }

    /// Whether the compiler is Rust 1.`minor` or later.
    fn is_at_least(&self, minor: u32) -> io::Result<bool> {
        let about = self.ask("-vV")?;
        let release = about.lines().find_map(|line| line.strip_prefix("release: 1."));
        let own = release.and_then(|rest| rest.split('.').next()?.parse::<u32>().ok());
        Ok(own.is_some_and(|own| own >= minor))
    }

    pub fn build_lister(&self) -> io::Result<()> {
        if self.platform()? != Platform::Hosted {
            return Ok(());
        }
        let root = self.folder.join("lister.rs");
        std::fs::write(&root, LISTER_SOURCE)?;
        self.build(LISTER, &root, &[(CORE, self.library(CORE))], |_| ())
    }

    /// Like std, the library unwinds and has bitcode, so it links with either panic strategy and
    /// under LTO.
    pub fn build(
        &self,
        name: &str,
        root: &Path,
        externs: &[(&str, PathBuf)],
        adjust: impl FnOnce(&mut Command),
    ) -> io::Result<()> {
        let mut rustc = self.command(name, root);
        rustc.args(&self.flags).args(["--crate-type=rlib", "--edition=2024"]);
        rustc.env("CARGO_MANIFEST_DIR", &self.folder).arg("-L").arg(&self.folder);
        // probe-core fits its hot path to the caller by its own debug assertions.
        rustc.arg(if self.is_optimised { "-Copt-level=3" } else { "-Cdebug-assertions" });
        for (name, file) in externs {
            rustc
                .arg(OsString::from_iter([format!("--extern={name}=").as_ref(), file.as_os_str()]));
        }
        adjust(&mut rustc);
        run(&mut rustc).map(drop)
    }

    fn command(&self, name: &str, root: &Path) -> Command {
        let (mut rustc, key) = (Command::new(&self.rustc), &self.key);
        rustc.arg(root).args(["--crate-name", name, "--cap-lints=allow"]);
        rustc.args([format!("-Cmetadata={key}"), format!("-Cextra-filename=-{key}")]);
        rustc.arg("--out-dir").arg(&self.folder);
        rustc
    }
}

/// Returns its output, or fails with its complaint.
pub fn run(command: &mut Command) -> io::Result<String> {
    let Output { status, stdout, stderr } = command.output()?;
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    if status.success() { Ok(text(&stdout)) } else { Err(io::Error::other(text(&stderr))) }
}
