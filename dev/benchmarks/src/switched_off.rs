//! The workloads' machine code without the attribute, and with it under `--cfg probe_off`.

use crate::programs::{cargo, succeed};
use anyhow::{Result, ensure};
use object::{Object, ObjectSection, SectionKind};

pub fn report() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    println!("| Build | Bytes of code, plain | Under `probe_off` | Identical |\n|---|---|---|---|");
    for profile in ["release", "dev"] {
        // Each function is a section of the object file, where no address is filled in yet.
        let functions = |cfg: &str| -> Result<Vec<Vec<u8>>> {
            let path = scratch.path().join(format!("{profile}-{cfg}.o"));
            let mut build = cargo("rustc");
            build.args(["--package=workloads", "--profile", profile, "--", "--cfg", cfg]);
            succeed(build.arg("-Ccodegen-units=1").arg(format!("--emit=obj={}", path.display())))?;
            let bytes = std::fs::read(path)?;
            let file = object::File::parse(&*bytes)?;
            let code = file.sections().filter(|section| section.kind() == SectionKind::Text);
            let mut code =
                code.map(|section| Ok(section.data()?.to_vec())).collect::<Result<Vec<_>>>()?;
            code.sort();
            Ok(code)
        };
        let (plain, off) = (functions("plain")?, functions("probe_off")?);
        ensure!(!plain.is_empty(), "the object file has no code");
        println!(
            "| {profile} | {} | {} | {} |",
            plain.concat().len(),
            off.concat().len(),
            plain == off
        );
    }
    Ok(())
}
