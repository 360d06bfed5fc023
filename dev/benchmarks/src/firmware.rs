//! The flash and the RAM that probes take on a Cortex-M3.

use crate::generated::{PROBES_IN_FUNCTION, write_modules};
use crate::programs::{cargo_probe, in_fresh_workspace, project, succeed};
use anyhow::Result;
use object::elf::{SHF_ALLOC, SHF_WRITE};
use object::{Object, ObjectSection, SectionFlags};
use std::fs;
use std::path::Path;

/// Two programs differ by so many functions, and by nothing else.
const FUNCTIONS: usize = 100;

pub fn report() -> Result<()> {
    let (command, folder) = (cargo_probe()?, tempfile::tempdir()?);
    let (root, example) = (folder.path(), project().join("examples/firmware"));
    fs::create_dir(root.join(".cargo"))?;
    for file in [".cargo/config.toml", "memory.x"] {
        fs::copy(example.join(file), root.join(file))?;
    }
    let manifest = fs::read_to_string(example.join("Cargo.toml"))?;
    fs::write(root.join("Cargo.toml"), manifest.replace("../..", &project().to_string_lossy()))?;
    let main = fs::read_to_string(example.join("src/main.rs"))?;

    println!(
        "| Build | Flash, each probe | RAM, each probe | Flash, the example | RAM, the example |"
    );
    println!("|---|---|---|---|---|");
    for (profile, built) in [("release", "release"), ("dev", "debug")] {
        let added = |functions| {
            let modules = write_modules(root, functions, "")?;
            let uses = "fn main() -> ! {\n    core::hint::black_box(&ALL);";
            let source = match functions {
                0 => main.clone(),
                _ => main.replace("fn main() -> ! {", uses) + &modules,
            };
            fs::write(root.join("src/main.rs"), source)?;
            let build = |program: &Path| {
                let mut build = in_fresh_workspace(program, root);
                build.env("RUSTC_BOOTSTRAP", "1").env("CARGO_UNSTABLE_BUILD_STD", "core");
                succeed(build.args(["build", "--profile", profile]))
            };
            build(env!("CARGO").as_ref())?;
            let plain = sizes(&root.join(format!("target/thumbv7m-none-eabi/{built}/thermostat")))?;
            let probed = sizes(build(&command)?.trim_end().as_ref())?;
            anyhow::Ok([0, 1].map(|kind| probed[kind] - plain[kind]))
        };
        let ([flash, ram], small, large) = (added(0)?, added(FUNCTIONS)?, added(2 * FUNCTIONS)?);
        let each =
            |kind: usize| (large[kind] - small[kind]) / (FUNCTIONS * PROBES_IN_FUNCTION) as f64;
        println!("| {profile} | {:.1} | {:.1} | {flash} | {ram} |", each(0), each(1));
    }
    Ok(())
}

/// The bytes of flash and of RAM.
fn sizes(program: &Path) -> Result<[f64; 2]> {
    let (bytes, mut sizes) = (fs::read(program)?, [0.0; 2]);
    for section in object::File::parse(&*bytes)?.sections() {
        if let SectionFlags::Elf { sh_flags } = section.flags()
            && sh_flags & u64::from(SHF_ALLOC) != 0
        {
            sizes[0] += section.file_range().map_or(0, |(_, size)| size) as f64;
            sizes[1] += (section.size() * u64::from(sh_flags & u64::from(SHF_WRITE) != 0)) as f64;
        }
    }
    Ok(sizes)
}
