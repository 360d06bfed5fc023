//! The report's folder, which may also hold files that are not ours to replace.

use anyhow::{Context, Result, bail};
use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

/// Every file that we write starts with this, in a comment. Unlike a list of our files, it stays
/// true when a run is interrupted or a user puts a file in the place of one.
const MARK: &str = "Written by cargo-probe, which replaces or removes this file.";

pub struct OutputDir<'a>(&'a Path);

impl<'a> OutputDir<'a> {
    /// Removes the last report from `dir`. Changes nothing if another's file has one of `names`.
    pub fn claim(dir: &'a Path, names: HashSet<&str>) -> Result<Self> {
        let cannot = || format!("cannot write the HTML report to {}", dir.display());
        fs::create_dir_all(dir).with_context(cannot)?;
        let mut ours = Vec::new();
        for entry in fs::read_dir(dir).with_context(cannot)? {
            let entry = entry.with_context(cannot)?;
            let path = entry.path();
            if entry.file_type().is_ok_and(|kind| kind.is_file()) && is_marked(&path) {
                ours.push(path);
            } else if entry.file_name().to_str().is_some_and(|name| names.contains(name)) {
                bail!(
                    "{} was not written by cargo-probe; remove it or choose another --output-dir",
                    path.display()
                );
            }
        }
        for path in ours {
            fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
        }
        Ok(Self(dir))
    }

    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        let path = self.0.join(name);
        fs::write(&path, first_line(&path) + text)
            .with_context(|| format!("cannot write {}", path.display()))
    }
}

fn first_line(path: &Path) -> String {
    if path.extension().is_some_and(|extension| extension == "html") {
        format!("<!-- {MARK} -->\n")
    } else {
        format!("/* {MARK} */\n")
    }
}

fn is_marked(path: &Path) -> bool {
    let expected = first_line(path);
    let mut start = vec![0; expected.trim_end().len()];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && expected.as_bytes().starts_with(&start)
}
