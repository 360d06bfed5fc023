//! Compiles small programs against probe-core with the compiler alone, which is far quicker than a
//! Cargo package for each.

#![allow(dead_code, reason = "each test crate uses a part")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::OnceLock;
use tempfile::TempDir;

/// probe-core, built apart from the tests so that there is exactly one copy to name. probe-tools
/// lies beside it.
pub fn runtime() -> &'static Path {
    static LIBRARY: OnceLock<PathBuf> = OnceLock::new();
    LIBRARY.get_or_init(|| {
        let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("runtime");
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(env!("CARGO_MANIFEST_DIR")).env_remove("CARGO_BUILD_TARGET");
        // Link-time optimisation needs the bitcode, which Cargo leaves out.
        let flags = std::env::var("RUSTFLAGS").unwrap_or_default();
        cargo.env("RUSTFLAGS", flags + " -Cembed-bitcode=yes");
        // Native debuggers need probe's types, whatever the tests themselves are built with.
        cargo.env("CARGO_PROFILE_DEV_DEBUG", "true");
        cargo
            .args(["build", "--package=probe-core", "--package=probe-tools", "--target-dir"])
            .arg(&target);
        succeed(&mut cargo);
        target.join("debug/libprobe_core.rlib")
    })
}

/// A temporary folder of sources and of what they compile to.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Writes `source` to `name.rs`, and returns the command that compiles it.
    pub fn rustc(&self, name: &str, edition: &str, source: &str) -> Command {
        self.compiler("rustc", name, edition, source)
    }

    /// The same for any `program` that takes rustc's arguments.
    pub fn compiler(&self, program: &str, name: &str, edition: &str, source: &str) -> Command {
        let mut command = self.without_runtime(program, name, edition, source);
        command.arg(format!("--extern=probe_core={}", runtime().display()));
        command
    }

    /// The same without a name for probe-core.
    pub fn without_runtime(
        &self,
        program: &str,
        name: &str,
        edition: &str,
        source: &str,
    ) -> Command {
        let file = format!("{name}.rs");
        fs::write(self.path().join(&file), source).unwrap();
        let mut command = Command::new(program);
        command.current_dir(self.path()).args([&file, "--edition", edition, "-L."]);
        command.arg(format!("-Ldependency={}", runtime().with_file_name("deps").display()));
        command
    }

    /// The command that runs the program built from `name.rs`.
    pub fn program(&self, name: &str) -> Command {
        Command::new(self.path().join(name))
    }
}

#[track_caller]
pub fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}\n{}", output.status, text(&output.stderr));
    output
}

/// Runs `command`, which must succeed without a word on stderr, and returns its stdout.
#[track_caller]
pub fn silently(command: &mut Command) -> String {
    let output = succeed(command);
    assert!(output.stderr.is_empty(), "{command:?}\n{}", text(&output.stderr));
    text(&output.stdout)
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// `source` with its `#[probe]` lines blanked, so that everything else stays in place.
pub fn without_probes(source: &str) -> String {
    let is_probe = |line: &str| matches!(line.trim(), "#[probe]" | "use probe_core::probe;");
    source.lines().flat_map(|line| [if is_probe(line) { "" } else { line }, "\n"]).collect()
}

/// The edition that a case names in its first line.
pub fn edition_of(source: &str) -> &str {
    &source.strip_prefix("//! edition: ").expect("a case starts with its edition")[..4]
}

/// The name and source of each program in `tests/transparent`.
pub fn transparent_cases() -> Vec<(String, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/transparent");
    let read = |path: PathBuf| {
        (path.file_stem().unwrap().to_str().unwrap().to_owned(), fs::read_to_string(path).unwrap())
    };
    let mut cases: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| read(entry.unwrap().path())).collect();
    assert!(!cases.is_empty());
    cases.sort();
    cases
}

/// Runs `check` on every case, on all cores, and fails with the names of those that panicked.
pub fn check_each(cases: Vec<(String, String)>, check: impl Fn(&str, &str) + Sync) {
    let queue = std::sync::Mutex::new(cases.iter());
    let next = || queue.lock().unwrap().next();
    let failed: Vec<&String> = std::thread::scope(|threads| {
        let work = || {
            let fails = |(name, source): &&(String, String)| {
                let check = std::panic::AssertUnwindSafe(|| check(name, source));
                std::panic::catch_unwind(check).is_err()
            };
            std::iter::from_fn(next).filter(fails).map(|(name, _)| name).collect::<Vec<_>>()
        };
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let workers: Vec<_> = (0..cores).map(|_| threads.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    assert!(failed.is_empty(), "these cases failed: {failed:?}");
}
