//! Lists the runtime's sources, so that the binary carries them.
//!
//! Each crate tells where its own sources are. That holds for a package from a registry too, and
//! unlike a `links` key it costs the library's users no build script.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let crates = [
        ("AGENT", probe_agent::SOURCE_FOLDER),
        ("CORE", probe_core::__private::SOURCE_FOLDER),
        ("MACROS", probe_macros::source_folder!()),
        ("MODEL", probe_core::__private::model::SOURCE_FOLDER),
        ("SYNTAX", probe_syntax::SOURCE_FOLDER),
        ("TOOLS", probe_tools::SOURCE_FOLDER),
    ];
    let mut code = String::new();
    for (name, folder) in crates {
        println!("cargo::rerun-if-changed={folder}");
        let mut files = Vec::new();
        list(Path::new(folder), "src", &mut files)?;
        files.sort();
        code += &format!("pub const {name}: &[(&str, &str)] = &[\n");
        for (relative, path) in files {
            code += &format!("    ({relative:?}, include_str!({path:?})),\n");
        }
        code += "];\n";
    }

    // A packaged crate has its own lock file; a checkout has the workspace's.
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("Cargo sets it"));
    let mut locks = package.ancestors().take(2).map(|folder| folder.join("Cargo.lock"));
    code += &match locks.find(|lock| lock.is_file()) {
        Some(lock) => format!("pub const LOCK: &str = include_str!({lock:?});\n"),
        None => "pub const LOCK: &str = \"\";\n".to_owned(),
    };
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets it"));
    fs::write(out.join("embedded.rs"), code)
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
