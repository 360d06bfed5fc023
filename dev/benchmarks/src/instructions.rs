//! The instructions that probes add on each processor. An emulator counts them, since its times mean nothing.

use crate::programs::{cargo, succeed, target};
use anyhow::{Context, Result};
use std::path::Path;
use std::process::Command;

/// A name, a processor, and the flags for rustc.
const PATHS: [(&str, &str, &str); 3] = [
    ("x86-64", "x86_64", ""),
    ("AArch64", "aarch64", ""),
    ("AArch64, portable", "aarch64", "--cfg=probe_portable"),
];
/// Two runs differ by so many calls, and by nothing else.
const CALLS: usize = 1000;

pub fn report() -> Result<()> {
    println!(
        "| Counting path | Build | Each statement | A call with three statements |\n|---|---|---|---|"
    );
    for (name, processor, flags) in PATHS {
        for (profile, folder) in [("release", "release"), ("dev", "debug")] {
            let triple = format!("{processor}-unknown-linux-gnu");
            let mut build = cargo("build");
            build.args(["--package=instructions", "--target", &triple, "--profile", profile]);
            build.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", "aarch64-linux-gnu-gcc");
            succeed(build.env("RUSTFLAGS", flags))?;
            let program = target().join(triple).join(folder).join("instructions");
            let each = |function| {
                let count = |calls| executed(processor, &program, [function, calls]);
                anyhow::Ok(((count(2 * CALLS)? - count(CALLS)?) / CALLS as f64).round())
            };
            let (call, with_statement) = (each(2)? - each(0)?, each(3)? - each(1)?);
            println!("| {name} | {profile} | {} | {call} |", with_statement - call);
        }
    }
    Ok(())
}

fn executed(processor: &str, program: &Path, arguments: [usize; 2]) -> Result<f64> {
    let log = tempfile::NamedTempFile::new()?;
    let mut qemu = Command::new(format!("qemu-{processor}"));
    // The setting has had two names. With it, the log has a line for each instruction.
    qemu.env("QEMU_SINGLESTEP", "1").env("QEMU_ONE_INSN_PER_TB", "1");
    qemu.args(["-L", &format!("/usr/{processor}-linux-gnu"), "-d", "exec,nochain", "-D"])
        .arg(log.path());
    succeed(qemu.arg(program).args(arguments.map(|it| it.to_string())))
        .context("this benchmark needs qemu-user")?;
    Ok(std::fs::read_to_string(log.path())?.lines().count() as f64)
}
