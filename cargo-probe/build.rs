//! Embeds the runtime: its sources, and the usual kit as this compiler builds it.
//!
//! Each crate tells where its own sources are. That holds for a package from a registry too, and
//! unlike a `links` key it costs the library's users no build script.

#[path = "src/runtime/workshop.rs"]
mod workshop;

use probe_core::__private::SOURCE_FOLDER as CORE_FOLDER;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};
use workshop::{CORE, Form, LISTER, Workshop};

fn main() -> io::Result<()> {
    let variable = |name| PathBuf::from(env::var_os(name).expect("Cargo sets it"));
    let (package, out) = (variable("CARGO_MANIFEST_DIR"), variable("OUT_DIR"));
    let crates = [
        ("AGENT", vec![(probe_agent::SOURCE_FOLDER.into(), "src")]),
        ("ATTRIBUTE", ["attribute", "src/relay"].map(|it| (package.join(it), it)).into()),
        ("CORE", vec![(CORE_FOLDER.into(), "src")]),
        ("MODEL", vec![(probe_core::__private::model::SOURCE_FOLDER.into(), "src")]),
        // A cache of compilations knows the runtime but not the rewriter, so that is in the key.
        ("_SYNTAX", vec![(probe_syntax::SOURCE_FOLDER.into(), "src")]),
        ("TOOLS", vec![(probe_tools::SOURCE_FOLDER.into(), "src")]),
    ];
    let (mut code, mut key) = (String::new(), DefaultHasher::new());
    include_str!("src/runtime/workshop.rs").hash(&mut key);
    for (name, folders) in crates {
        let mut files = Vec::new();
        for (folder, prefix) in folders {
            println!("cargo::rerun-if-changed={}", folder.display());
            list(&folder, prefix, &mut files)?;
        }
        files.sort();
        code += &format!("pub const {name}: &[(&str, &str)] = &[\n");
        for (relative, path) in files {
            (&relative, fs::read(&path)?).hash(&mut key);
            code += &format!("    ({relative:?}, include_str!({path:?})),\n");
        }
        code += "];\n";
    }
    let (folder, key) = (out.join("kit"), format!("{:016x}", key.finish()));
    let rustc = variable("RUSTC");
    code +=
        &embed_kit(&package, &Workshop { folder, key, rustc, flags: vec![], is_optimised: true })?;

    // A packaged crate has its own lock file; a checkout has the workspace's.
    let mut locks = package.ancestors().take(2).map(|folder| folder.join("Cargo.lock"));
    code += &match locks.find(|lock| lock.is_file()) {
        Some(lock) => format!("pub const LOCK: &str = include_str!({lock:?});\n"),
        None => "pub const LOCK: &str = \"\";\n".to_owned(),
    };
    fs::write(out.join("embedded.rs"), code)
}

/// Without a kit, the command builds one when it first runs.
fn embed_kit(package: &Path, workshop: &Workshop) -> io::Result<String> {
    let _ = fs::remove_dir_all(&workshop.folder);
    fs::create_dir_all(&workshop.folder)?;
    let is_built = env::var_os("HOST") == env::var_os("TARGET")
        && workshop.build_attribute(package).is_ok()
        && workshop.build_core(CORE_FOLDER.as_ref(), Form::USUAL).is_ok()
        && workshop.build_lister().is_ok();
    let (mut compiler, mut files) = (String::new(), String::new());
    if is_built {
        let about = Command::new(&workshop.rustc).arg("-vV").output()?.stdout;
        compiler = String::from_utf8_lossy(&about).into_owned();
        for path in [workshop.attribute(), workshop.library(CORE), workshop.library(LISTER)] {
            let name = path.file_name().unwrap_or_default();
            files += &format!("({name:?}, include_bytes!({path:?})),");
        }
    }
    Ok(format!(
        "pub const KIT_KEY: &str = {:?};\npub const KIT_COMPILER: &str = {compiler:?};\n\
         pub static KIT: &[(&str, &[u8])] = &[{files}];\n",
        workshop.key
    ))
}

fn list(folder: &Path, prefix: &str, files: &mut Vec<(String, PathBuf)>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        let relative = format!("{prefix}/{name}");
        if entry.path().is_dir() {
            list(&entry.path(), &relative, files)?;
        } else if !name.starts_with('.')
            && [".rs", ".md", ".py"].iter().any(|end| name.ends_with(end))
        {
            files.push((relative, entry.path()));
        }
    }
    Ok(())
}
