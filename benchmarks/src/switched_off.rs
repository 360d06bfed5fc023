//! The workloads' machine code without the attribute, and with it under `--cfg probe_off`.

use crate::counting;
use anyhow::{Context, Result};
use object::{Object, ObjectSection};

pub fn report() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    println!(
        "| Build | Bytes of code, plain | Under `probe_off` | Bytes that differ |\n|---|---|---|---|"
    );
    for profile in ["release", "dev"] {
        let code = |cfg| -> Result<Vec<u8>> {
            let bytes =
                std::fs::read(counting::build(profile, &[cfg], &scratch.path().join("program"))?)?;
            let program = object::File::parse(&*bytes)?;
            Ok(program.section_by_name(".text").context("no code")?.data()?.to_vec())
        };
        let (plain, off) = (code("--cfg=plain")?, code("--cfg=probe_off")?);
        let differing = plain.iter().zip(&off).filter(|(plain, off)| plain != off).count();
        println!("| {profile} | {} | {} | {differing} |", plain.len(), off.len());
    }
    Ok(())
}
