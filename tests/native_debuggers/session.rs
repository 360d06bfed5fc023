//! Drives GDB or LLDB in batch mode, with the same steps for both.

use crate::attribute_support::{Folder, runtime, succeed, text};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Debugger {
    Gdb,
    RustGdb,
    Lldb,
    /// With the formatters that `rust-lldb` loads.
    RustLldb,
}

pub struct Session {
    debugger: Debugger,
    folder: Folder,
    commands: Vec<String>,
    is_running: bool,
}

impl Session {
    /// Builds `source` as the crate `app`.
    pub fn new(debugger: Debugger, source: &str, flags: &[&str]) -> Self {
        let folder = Folder::new();
        let tools = runtime().with_file_name("libprobe_tools.rlib");
        let mut rustc = folder.rustc("app", "2024", source);
        succeed(
            rustc.arg(format!("--extern=probe_tools={}", tools.display())).arg("-g").args(flags),
        );
        Self { debugger, folder, commands: Vec::new(), is_running: false }
    }

    fn is_gdb(&self) -> bool {
        matches!(self.debugger, Debugger::Gdb | Debugger::RustGdb)
    }

    pub fn either(&mut self, gdb: &str, lldb: &str) -> &mut Self {
        self.commands.push(if self.is_gdb() { gdb } else { lldb }.to_owned());
        self
    }

    /// Files the output of the next commands under `label`.
    pub fn label(&mut self, label: &str) -> &mut Self {
        self.either(&format!("echo @@{label}\\n"), &format!("script print('@@{label}')"))
    }

    pub fn resume(&mut self) -> &mut Self {
        let command = if self.is_running { "continue" } else { "run" };
        self.is_running = true;
        self.either(command, command)
    }

    pub fn run_to(&mut self, function: &str) -> &mut Self {
        self.label(function);
        self.either(
            &format!("break {function}"),
            &format!("breakpoint set -r ^{function}(::h.*)?$"),
        );
        self.resume().either("delete", "breakpoint delete --force")
    }

    pub fn up(&mut self) -> &mut Self {
        self.either("up", "up")
    }

    /// Prints a variable, under its own name as a label.
    pub fn print(&mut self, path: &str) -> &mut Self {
        self.print_as(path, path)
    }

    pub fn print_as(&mut self, label: &str, path: &str) -> &mut Self {
        self.label(label).either(&format!("print {path}"), &format!("frame variable {path}"))
    }

    /// Prints the memory that the variable `address` points at, as a value of `type_name`.
    pub fn print_memory(&mut self, label: &str, type_name: &str, address: &str) -> &mut Self {
        self.label(label).either(
            &format!("print *({address} as *mut {type_name})"),
            &format!(
                "script at = lldb.frame.FindVariable('{address}'); print(at.CreateValueFromAddress(\
                 'junk', at.unsigned, lldb.target.FindFirstType('{type_name}')))"
            ),
        )
    }

    pub fn finish(&mut self) -> Transcript {
        // GDB's status is that of its last command.
        self.label("end");
        let mut command = if self.is_gdb() { self.gdb() } else { self.lldb() };
        // One pipe keeps errors beside the commands that caused them.
        let log = self.folder.path().join("log");
        let file = fs::File::options().create(true).append(true).open(&log).unwrap();
        command.current_dir(self.folder.path()).env_remove("DEBUGINFOD_URLS");
        command.env("PYTHONUNBUFFERED", "1").stdout(file.try_clone().unwrap()).stderr(file);
        let status = command.status().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let all = text(&fs::read(log).unwrap());
        assert!(status.success(), "{command:?}: {status}\n{all}");
        for sign in ["Traceback", "Python Exception", "<unknown layout", "<unreadable"] {
            assert!(!all.contains(sign), "found {sign:?} in:\n{all}");
        }
        let program = fs::read_to_string(self.folder.path().join("output")).unwrap();
        Transcript { all, program }
    }

    /// No script is named: GDB must find it in the program.
    fn gdb(&self) -> Command {
        let mut gdb = Command::new(if self.debugger == Debugger::Gdb { "gdb" } else { "rust-gdb" });
        let trust = format!("add-auto-load-safe-path {}", self.folder.path().display());
        gdb.args(["-nx", "-batch", "-iex", &trust, "-ex", "set args > output"]);
        gdb.args(["-ex", "set disable-randomization off"]);
        gdb.args(self.commands.iter().flat_map(|command| ["-ex", command])).arg("./app");
        gdb
    }

    fn lldb(&self) -> Command {
        let mut lines = vec![
            "settings set target.output-path output".to_owned(),
            // Containers forbid turning it off.
            "settings set target.disable-aslr false".to_owned(),
            "settings set stop-line-count-before 0".to_owned(),
            "settings set stop-line-count-after 0".to_owned(),
        ];
        if self.debugger == Debugger::RustLldb {
            let sysroot = text(&succeed(Command::new("rustc").arg("--print=sysroot")).stdout);
            let folder = PathBuf::from(sysroot.trim()).join("lib/rustlib/etc");
            lines.push(format!("command script import {}/lldb_lookup.py", folder.display()));
            lines.push(format!("command source -s true {}/lldb_commands", folder.display()));
        }
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("probe-core/src/probe_views.py");
        lines.push(format!("command script import {}", script.display()));
        lines.push("target create app".to_owned());
        lines.extend(self.commands.iter().cloned());
        fs::write(self.folder.path().join("commands"), lines.join("\n") + "\n").unwrap();
        let mut lldb = Command::new("lldb-19");
        lldb.args(["--no-lldbinit", "--batch", "-o", "command source -e false -c false commands"]);
        lldb.env("PYTHONDONTWRITEBYTECODE", "1");
        lldb
    }
}

pub struct Transcript {
    all: String,
    /// What the program itself printed.
    pub program: String,
}

impl Transcript {
    #[track_caller]
    pub fn under(&self, label: &str) -> &str {
        let start = self.all.split_once(&format!("\n@@{label}\n"));
        let (_, rest) = start.unwrap_or_else(|| panic!("no {label} in:\n{}", self.all));
        rest.split("@@").next().unwrap()
    }

    /// The program's line `fact NAME=TEXT`.
    #[track_caller]
    pub fn fact(&self, name: &str) -> &str {
        let start = format!("fact {name}=");
        let fact = self.program.lines().find_map(|line| line.strip_prefix(&start));
        fact.unwrap_or_else(|| panic!("no {name} in:\n{}", self.program))
    }

    /// Asserts that the output under `label` has all of `parts`, in order.
    #[track_caller]
    pub fn shows(&self, label: &str, parts: &[&str]) {
        let whole = self.under(label);
        let mut rest = whole;
        for part in parts {
            let found = rest.split_once(part);
            rest = found.unwrap_or_else(|| panic!("{label} lacks {part:?}:\n{whole}")).1;
        }
    }
}
