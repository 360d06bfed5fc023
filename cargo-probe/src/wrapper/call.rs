//! Runs the compiler, and holds its messages back while the run may still be thrown away.

use super::dep_info;
use super::invocation::Invocation;
use crate::runtime::Runtime;
use crate::{cargo, files, memo};
use anyhow::{Context, Result, ensure};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use serde::Deserialize;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use tempfile::{NamedTempFile, TempDir};

#[derive(Clone)]
pub struct Call {
    /// The user's wrappers, and last the compiler.
    pub programs: Vec<OsString>,
    pub invocation: Invocation,
    pub variables: Vec<(String, String)>,
    /// For the file that holds a long command line.
    pub folder: PathBuf,
}

/// A compiler at work. Dropping it stops it.
pub struct Started {
    child: Child,
    _file: Option<NamedTempFile>,
}

/// A compiler whose outputs nobody will keep. Dropping it stops it.
pub struct Check {
    started: Started,
    folder: TempDir,
}

pub struct Attempt {
    pub status: ExitStatus,
    /// What the compiler has printed, unless Cargo has been given it.
    pub held: Option<Messages>,
}

/// The lines of the compiler's standard error.
#[derive(Default)]
pub struct Messages(pub Vec<Vec<u8>>);

impl Call {
    pub fn run(&self) -> Result<ExitStatus> {
        let (mut command, _file) = self.command()?;
        command.status().with_context(|| cargo::cannot_start(&command))
    }

    /// See [`Started::finish`].
    pub fn attempt(&self, may_stand: impl FnOnce(&mut Messages) -> bool) -> Result<Attempt> {
        self.start()?.finish(may_stand)
    }

    pub fn start(&self) -> Result<Started> {
        let (mut command, _file) = self.command()?;
        let child = command.stderr(Stdio::piped()).spawn();
        Ok(Started { child: child.with_context(|| cargo::cannot_start(&command))?, _file })
    }

    /// Generated code may leave an `#[expect]` unmet, or trip a lint.
    pub fn silence_lints(&mut self) {
        self.invocation.remove("--cap-lints", |_| true);
        self.invocation.add("--cap-lints", "allow");
    }

    /// The errors that the compiler finds as it expands `source` with this call's flags.
    pub fn errors_in_expanding(&self, source: &Path, as_test: bool) -> Result<Vec<Diagnostic>> {
        let mut call = self.clone();
        call.invocation.replace_source(files::utf8(source)?);
        call.invocation.remove("--test", |_| true);
        call.invocation.remove("--cfg", |cfg| cfg == "test");
        if as_test {
            call.invocation.add("--cfg", "test");
        }
        call.make_only("dep-info")?.errors()
    }

    /// Starts a compiler that stops before it would generate code.
    pub fn check(&self) -> Result<Check> {
        self.make_only("metadata")
    }

    /// The files that the compiler reads to expand the crate, unless an error stops it.
    pub fn files_read(&self) -> Result<Option<Vec<PathBuf>>> {
        let Check { started, folder } = self.make_only("dep-info")?;
        started.finish(|_| false)?;
        let list = folder.path().read_dir()?.flatten().next();
        list.map(|list| Ok(dep_info::sources(&files::read(&list.path())?))).transpose()
    }

    fn make_only(&self, output: &str) -> Result<Check> {
        let (mut call, folder) = (self.clone(), tempfile::tempdir_in(&self.folder)?);
        // The user's wrappers have no use for this.
        call.programs.drain(..call.programs.len() - 1);
        call.invocation.only_emit(output, files::utf8(folder.path())?);
        Ok(Check { started: call.start()?, folder })
    }

    /// Whether `predicate` holds in the test program that this call builds with `runtime`. A
    /// malformed one does not, and is for the build to report.
    pub fn test_has_cfg(&self, predicate: &str, runtime: &Runtime) -> Result<bool> {
        const MARK: &str = "cargo probe has found that the cfg holds";
        let ask = || {
            let mut source = NamedTempFile::new_in(&self.folder)?;
            // The last error tells a compiler that has answered from one that was killed.
            write!(
                source,
                "#[cfg({predicate})] compile_error! {{ {MARK:?} }} compile_error! {{ \"\" }}"
            )?;
            let errors = self.errors_in_expanding(source.path(), true)?;
            ensure!(!errors.is_empty(), "the compiler has not said whether cfg({predicate}) holds");
            Ok(errors.iter().any(|it| it.message == MARK))
        };
        // The tests of a package mostly have the same flags and the same few predicates.
        let subject = ("cfg", predicate, self.invocation.for_any_crate());
        // Each compiler has its own folder for the runtime.
        memo::try_recall(subject, &runtime.folder, ask)
    }

    /// The file must outlast the command's run.
    fn command(&self) -> Result<(Command, Option<NamedTempFile>)> {
        let mut command = Command::new(&self.programs[0]);
        command.args(&self.programs[1..]).envs(self.variables.iter().cloned());
        if !self.invocation.is_long {
            command.args(self.invocation.words());
            return Ok((command, None));
        }
        let mut file = NamedTempFile::new_in(&self.folder)?;
        self.invocation.words().try_for_each(|word| writeln!(file, "{word}"))?;
        command.arg(format!("@{}", files::utf8(file.path())?));
        Ok((command, Some(file)))
    }
}

impl Started {
    /// Cargo starts on the crate's dependents once it hears of an output. `may_stand` is asked then,
    /// and may edit the messages so far.
    pub fn finish(mut self, may_stand: impl FnOnce(&mut Messages) -> bool) -> Result<Attempt> {
        let child = &mut self.child;
        let mut printed = BufReader::new(child.stderr.take().expect("it is piped"));
        let (mut messages, mut may_stand) = (Messages::default(), Some(may_stand));
        while let Some(line) = (&mut printed).split(b'\n').next().transpose()? {
            let is_output = announces_output(&line);
            messages.0.push(line);
            if may_stand.take_if(|_| is_output).is_some_and(|ask| ask(&mut messages)) {
                messages.print()?;
                io::copy(&mut printed, &mut io::stderr())?;
                return Ok(Attempt { status: child.wait()?, held: None });
            }
        }
        Ok(Attempt { status: child.wait()?, held: Some(messages) })
    }
}

impl Check {
    pub fn has_ended(&mut self) -> Result<bool> {
        Ok(self.started.child.try_wait()?.is_some())
    }

    pub fn errors(self) -> Result<Vec<Diagnostic>> {
        Ok(self.started.finish(|_| false)?.held.unwrap_or_default().errors())
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

impl Messages {
    pub fn errors(&self) -> Vec<Diagnostic> {
        let all = self.0.iter().filter_map(|line| serde_json::from_slice::<Diagnostic>(line).ok());
        all.filter(|it| matches!(it.level, DiagnosticLevel::Error | DiagnosticLevel::Ice)).collect()
    }

    pub fn print(&self) -> io::Result<()> {
        self.0.iter().try_for_each(|line| io::stderr().write_all(&[line, &b"\n"[..]].concat()))
    }
}

fn announces_output(line: &[u8]) -> bool {
    #[derive(Deserialize)]
    struct Artifact {
        emit: String,
    }
    serde_json::from_slice::<Artifact>(line).is_ok_and(|artifact| artifact.emit != "dep-info")
}
