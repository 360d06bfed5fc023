//! Writes workspaces into temporary folders, and runs `cargo probe` on them as a user would.
// Each test program uses its own share of these.
#![allow(dead_code)]

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The code of a program that aborts.
pub const ABORTED: i32 = if cfg!(windows) { 0xc000_0409_u32.cast_signed() } else { 128 + 6 };

/// `text` with the separator that the compiler puts into paths here.
pub fn native(text: &str) -> String {
    text.replace('/', std::path::MAIN_SEPARATOR_STR)
}

/// The root of this repository.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The name, edition and source of each program in `tests/transparent`, without our attribute.
pub fn unannotated_programs() -> Vec<(String, String, String)> {
    let read = |entry: std::io::Result<fs::DirEntry>| {
        let path = entry.unwrap().path();
        let source = fs::read_to_string(&path).unwrap();
        let edition = &source.strip_prefix("//! edition: ").unwrap()[..4];
        let mut ours = vec!["#[probe]", "use probe_core::probe;", "extern crate probe_core;"];
        // As docs/limits.md says, the attribute cannot be named there.
        ours.extend((edition == "2015").then_some("#![no_implicit_prelude]"));
        let plain = source.lines().map(|line| if ours.contains(&line.trim()) { "" } else { line });
        let name = path.file_stem().unwrap().to_str().unwrap();
        (name.to_owned(), edition.to_owned(), Vec::from_iter(plain).join("\n"))
    };
    repository().join("tests/transparent").read_dir().unwrap().map(read).collect()
}

/// The Cargo that runs these tests. It need not be the one that built them.
pub fn cargo() -> String {
    std::env::var("CARGO").unwrap_or_else(|_| env!("CARGO").to_owned())
}

pub struct Project {
    /// Holds the fixture's files. Its name has a space and an accent.
    pub top: PathBuf,
    /// The root of the workspace, where commands start.
    pub root: PathBuf,
    _folder: tempfile::TempDir,
}

impl Project {
    /// Unpacks `fixture`, in which a line `//- PATH` starts each file, `$TOP` stands for
    /// [`Self::top`] and `$REPOSITORY` for [`repository`]. The workspace is in the folder `root`.
    pub fn new(root: &str, fixture: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let real = if cfg!(windows) {
            folder.path().into()
        } else {
            folder.path().canonicalize().unwrap()
        };
        let top = real.join("mon café");
        let project = Self { root: top.join(root).components().collect(), top, _folder: folder };
        let slashed = |path: &Path| path.to_str().unwrap().replace('\\', "/");
        let fixture = format!("\n{fixture}\n")
            .replace("$TOP", &slashed(&project.top))
            .replace("$REPOSITORY", &slashed(repository()));
        for file in fixture.split("\n//- ").skip(1) {
            let (path, text) = file.split_once('\n').unwrap_or((file, ""));
            project.write(project.top.join(path), format!("{}\n", text.trim_end()));
        }
        project
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        let path = self.root.join(path);
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
    }

    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    #[cfg(unix)]
    pub fn write_script(&self, path: &str, body: &str) {
        // A file that this process writes may be open in a child that another test is starting,
        // and could not be run.
        let text = format!("#!/bin/sh\n{body}\n");
        let script = r#"printf %s "$1" > "$0"; chmod +x "$0""#;
        Outcome::of(self.start("sh").args(["-ec", script, path, &text])).succeeds();
    }

    #[track_caller]
    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} has no `{old}`");
        self.write(path, text.replace(old, new));
    }

    /// `cargo probe` with `words`, which are split at spaces. All tests share one cache.
    pub fn command(&self, words: &str) -> Command {
        let mut command = self.start(env!("CARGO_BIN_EXE_cargo-probe"));
        command.arg("probe").args(words.split_whitespace()).env("CARGO", cargo());
        command
            .env("CARGO_PROBE_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("attribute"));
        command
    }

    pub fn probe(&self, words: &str) -> Outcome {
        Outcome::of(&mut self.command(words))
    }

    pub fn cargo(&self, words: &str) -> Outcome {
        Outcome::of(self.start(&cargo()).args(words.split_whitespace()))
    }

    /// `program` in the root, without the settings of the Cargo that runs these tests.
    pub fn start(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        for name in [
            "CARGO_TARGET_DIR",
            "CARGO_BUILD_TARGET_DIR",
            "CARGO_TERM_COLOR",
            "CLICOLOR_FORCE",
            "RUSTFLAGS",
            "RUSTDOCFLAGS",
            "RUST_BACKTRACE",
        ] {
            command.env_remove(name);
        }
        command.current_dir(&self.root).env("CARGO_PROFILE_DEV_DEBUG", "false");
        command
    }

    #[track_caller]
    pub fn git(&self, words: &str) {
        let mut git = self.start("git");
        // A hook that runs these tests has variables that point at its own repository.
        git.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.invalid"]);
        Outcome::of(git.args(words.split(' '))).succeeds();
    }

    pub fn commit(&self) {
        self.git("add --all");
        self.git("commit --allow-empty --message=step");
    }

    /// The stored runs.
    #[track_caller]
    pub fn coverage(&self) -> Lcov {
        Lcov::parse(&self.probe("report --lcov").succeeds().stdout)
    }

    /// Every file outside a `target` folder.
    pub fn snapshot(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let (mut files, mut folders) = (BTreeMap::new(), vec![self.top.clone()]);
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                if let Ok(to) = fs::read_link(&path) {
                    files.insert(path, to.into_os_string().into_encoded_bytes());
                } else if path.is_file() {
                    files.insert(path.clone(), fs::read(path).unwrap());
                } else if !path.ends_with("target") {
                    folders.push(path);
                }
            }
        }
        files
    }

    /// Checks that `found` has just `files`, with the counts that their lines end in: `//= 3`, or
    /// `//= 3 [1 2]` with the branch outcomes in any order. Other lines must have no count.
    #[track_caller]
    pub fn assert_counts(&self, found: &Lcov, files: &[&str]) {
        let mut sorted = files.to_vec();
        sorted.sort_unstable();
        assert_eq!(found.files(), sorted);
        for file in files {
            let mut expected = BTreeMap::new();
            for (number, line) in (1..).zip(self.read(file).lines()) {
                let Some((_, note)) = line.split_once("//= ") else { continue };
                let numbers = note.split([' ', '[', ']']).filter(|word| !word.is_empty());
                let mut numbers = numbers.map(|word| word.parse::<u64>().unwrap());
                let (count, mut outcomes) = (numbers.next().unwrap(), numbers.collect::<Vec<_>>());
                outcomes.sort_unstable();
                expected.insert(number, (count, outcomes));
            }
            assert_eq!(found.0[*file], expected, "in {file}");
        }
    }
}

pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        self
    }

    /// Checks that stdout holds `text`.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no `{text}` in:\n{}", self.stdout);
        self
    }

    /// Checks that stderr holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no `{text}` in:\n{}", self.stderr);
        self
    }

    /// Checks that neither stream holds `text`.
    #[track_caller]
    pub fn omits(self, text: &str) -> Self {
        let both = format!("{}{}", self.stdout, self.stderr);
        assert!(!both.contains(text), "`{text}` in:\n{both}");
        self
    }

    /// The packages that Cargo compiled, sorted.
    pub fn compiled(&self) -> Vec<&str> {
        let lines = self.stderr.lines().filter_map(|line| line.trim().strip_prefix("Compiling "));
        let mut names: Vec<_> = lines.filter_map(|line| line.split(' ').next()).collect();
        names.sort_unstable();
        names
    }
}

/// By file and line: the line's count, and its branch outcomes, sorted.
#[derive(Debug, Default, PartialEq)]
pub struct Lcov(pub BTreeMap<String, BTreeMap<u32, (u64, Vec<u64>)>>);

impl Lcov {
    /// Panics if anything but LCOV is mixed in.
    #[track_caller]
    pub fn parse(text: &str) -> Self {
        let (mut lcov, mut file) = (Self::default(), "");
        for record in text.lines() {
            let (kind, value) = record.split_once(':').unwrap_or((record, ""));
            match kind {
                "SF" => file = value,
                "DA" | "BRDA" => {
                    let fields: Vec<_> = value.split(',').collect();
                    let count = fields[fields.len() - 1].replace('-', "0").parse().unwrap();
                    let lines = lcov.0.entry(file.to_owned()).or_default();
                    let line = lines.entry(fields[0].parse().unwrap()).or_default();
                    if kind == "DA" {
                        line.0 = count;
                    } else {
                        line.1.push(count);
                        line.1.sort_unstable();
                    }
                }
                "TN" | "FN" | "FNDA" | "FNF" | "FNH" | "BRF" | "BRH" | "LF" | "LH"
                | "end_of_record" => {}
                _ => panic!("not LCOV: {record}"),
            }
        }
        lcov
    }

    pub fn files(&self) -> Vec<&str> {
        self.0.keys().map(String::as_str).collect()
    }

    #[track_caller]
    pub fn count(&self, file: &str, line: u32) -> u64 {
        self.0[file][&line].0
    }
}
