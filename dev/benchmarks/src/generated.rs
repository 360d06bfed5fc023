//! Crates with as many probes as a benchmark wants.

use anyhow::Result;
use std::fmt::Write;
use std::fs;
use std::path::Path;

const BODY: &str = "(n: u32) -> u32 {
    let a = n ^ SALT;
    let b = a ^ 2;
    let mut c = b ^ 4;
    if n % 2 == 0 {
        c ^= 8;
    }
    c ^= 16;
    c
}";
/// The function, seven statements and the two outcomes of an `if`.
pub const PROBES_IN_FUNCTION: usize = 10;
const FUNCTIONS_IN_MODULE: usize = 100;

pub fn write_manifest(root: &Path, dependencies: &str) -> Result<()> {
    let start =
        "[workspace]\n[package]\nname = \"generated\"\nedition = \"2024\"\n[dependencies]\n";
    Ok(fs::write(root.join("Cargo.toml"), format!("{start}{dependencies}"))?)
}

/// Writes modules whose functions each have `attribute`. Returns the start of the crate's root,
/// which declares them and lists the functions in `ALL`.
pub fn write_modules(root: &Path, functions: usize, attribute: &str) -> Result<String> {
    let source = root.join("src");
    fs::create_dir_all(&source)?;
    let (mut start, mut table) = (String::new(), String::new());
    for module in 0..functions / FUNCTIONS_IN_MODULE {
        let mut text = String::new();
        for function in 0..FUNCTIONS_IN_MODULE {
            // Equal functions would be merged.
            let salt = module * FUNCTIONS_IN_MODULE + function;
            writeln!(
                text,
                "{attribute}\npub fn f{function}{}\n",
                BODY.replace("SALT", &salt.to_string())
            )?;
            write!(table, "m{module}::f{function}, ")?;
        }
        fs::write(source.join(format!("m{module}.rs")), text)?;
        writeln!(start, "pub mod m{module};")?;
    }
    writeln!(start, "pub static ALL: [fn(u32) -> u32; {functions}] = [{table}];")?;
    Ok(start)
}
