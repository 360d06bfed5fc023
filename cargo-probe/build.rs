//! Embeds the runtime: its sources, and the usual kits as this compiler builds them.
//!
//! `embedded/` has links to the other crates' sources, and in an archive their copies.

#[path = "src/runtime/agent.rs"]
mod agent;
#[path = "src/runtime/platform.rs"]
mod platform;
#[path = "src/runtime/workshop.rs"]
mod workshop;

use agent::Dependencies;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};
use workshop::{Form, Workshop, run};

fn variable(name: &str) -> String {
    env::var(name).expect("Cargo sets it")
}

fn main() -> io::Result<()> {
    let (package, out) = (PathBuf::from(variable("CARGO_MANIFEST_DIR")), variable("OUT_DIR"));
    let mut sources = Vec::new();
    for folder in ["attribute", "embedded", "src/relay"] {
        println!("cargo::rerun-if-changed={folder}");
        list(folder, &package.join(folder), &mut sources)?;
    }
    sources.sort();
    let (mut code, mut key) =
        ("pub static SOURCES: &[(&str, &str)] = &[\n".to_owned(), DefaultHasher::new());
    [include_str!("src/runtime/agent.rs"), include_str!("src/runtime/workshop.rs")].hash(&mut key);
    let staged = Path::new(&out).join("sources");
    let _ = fs::remove_dir_all(&staged);
    for (source, path) in sources {
        let (text, copy) = (fs::read(&path)?, staged.join(&source));
        (&source, &text).hash(&mut key);
        fs::create_dir_all(copy.parent().unwrap_or(&staged))
            .and_then(|()| fs::write(copy, text))?;
        // A cache of compilations knows the runtime but not the rewriter, so that is in the key.
        if !source.starts_with("embedded/syntax/") {
            code += &format!("    ({source:?}, include_str!({path:?})),\n");
        }
    }
    // A packaged crate has its own lock file; a checkout has the workspace's.
    let mut locks = package.ancestors().take(2).map(|folder| folder.join("Cargo.lock"));
    let lock = locks.find_map(|lock| fs::read_to_string(lock).ok()).unwrap_or_default();
    let ask = |question| run(Command::new(variable("RUSTC")).arg(question));
    let (key, compiler, cfgs) = (key.finish(), ask("-vV")?, ask("--print=cfg")?);
    code += &format!(
        "];\npub const KEY: u64 = {key};\npub const LOCK: &str = {lock:?};\n\
         pub const COMPILER: &str = {compiler:?};\npub const CFGS: &str = {cfgs:?};\n"
    );

    let is_native = variable("HOST") == variable("TARGET");
    // The agent takes too long to build for each edit.
    let kits = [
        ("COVERAGE", Form::COVERAGE, is_native),
        ("EVENTS", Form::EVENTS, is_native && variable("PROFILE") == "release"),
    ];
    for (number, (name, form, is_wanted)) in (0..).zip(kits) {
        let (folder, key) = (Path::new(&out).join(name), format!("{:016x}", key ^ number));
        let rustc = variable("RUSTC").into();
        let workshop = Workshop { folder, key, rustc, flags: Vec::new(), is_optimised: true };
        // Without a kit, the command builds one when it needs it.
        let kit = match is_wanted.then(|| build_kit(&workshop, form, &staged, &lock)) {
            Some(Ok(files)) => format!("Some(({:?}, &[{files}]))", workshop.key),
            Some(Err(error)) => {
                let reason = error.to_string().replace('\n', " ");
                println!(
                    "cargo::warning=the command will build its runtime when it first runs: {reason}"
                );
                "None".to_owned()
            }
            None => "None".to_owned(),
        };
        code += &format!("pub static {name}: Option<Embedded> = {kit};\n");
    }
    fs::write(Path::new(&out).join("embedded.rs"), code)
}

/// Returns the code that embeds its files.
fn build_kit(workshop: &Workshop, form: Form, package: &Path, lock: &str) -> io::Result<String> {
    let _ = fs::remove_dir_all(&workshop.folder);
    fs::create_dir_all(&workshop.folder)?;
    let sources = package.join("embedded");
    workshop.build_attribute(package)?;
    workshop.build_core(&sources, form)?;
    if form.records {
        workshop.build_lister()?;
    } else {
        let (folder, rustc) =
            (workshop.folder.with_extension("dependencies"), variable("RUSTC").into());
        let dependencies = Dependencies { folder, rustc, triple: &variable("TARGET"), flags: &[] };
        // They are among the command's own, so Cargo has them, if perhaps not as the lock says.
        let build = |lock| {
            dependencies.write(lock)?;
            dependencies.build(Command::new(variable("CARGO")))
        };
        dependencies.build_agent(&build(lock).or_else(|_| build(""))?, workshop, &sources)?;
    }
    let embed = |path: &PathBuf| {
        format!("({:?}, include_bytes!({path:?})),", path.file_name().unwrap_or_default())
    };
    Ok(workshop.products()?.iter().map(embed).collect())
}

/// Adds the sources in `folder`, each with its name, which starts with `name`.
fn list(name: &str, folder: &Path, sources: &mut Vec<(String, PathBuf)>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let own = entry?.file_name().to_string_lossy().into_owned();
        let (mut path, is_hidden) = (folder.join(&own), own.starts_with('.'));
        // Where Git may not make links, as on Windows, each is a file that holds its target.
        if name == "embedded" && path.is_file() && !is_hidden {
            path = folder.join(fs::read_to_string(path)?);
            println!("cargo::rerun-if-changed={}", path.display());
        }
        if path.is_dir() {
            list(&format!("{name}/{own}"), &path, sources)?;
        } else if !is_hidden && [".rs", ".md", ".py"].iter().any(|end| own.ends_with(end)) {
            sources.push((format!("{name}/{own}"), path));
        }
    }
    Ok(())
}
