//! The report's folder, which may also hold files that are not ours to replace.

use anyhow::{Context, Result, bail};
use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{Read, Write};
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
            let is_needed = entry.file_name().to_str().is_some_and(|name| names.contains(name));
            let is_file = entry.file_type().is_ok_and(|kind| kind.is_file());
            match if is_file { Mark::of(&path) } else { Mark::Absent } {
                Mark::Whole => ours.push(path),
                Mark::CutShort if is_needed => ours.push(path),
                Mark::Absent if is_needed => bail!(
                    "{} was not written by cargo-probe; remove it or choose another --output-dir",
                    path.display()
                ),
                Mark::CutShort | Mark::Absent => {}
            }
        }
        for path in ours {
            fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
        }
        Ok(Self(dir))
    }

    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        let path = self.0.join(name);
        // Where case does not matter, another's `Index.html` has passed `claim`.
        let written = File::create_new(&path).and_then(|mut file| {
            // Half a page would pass for a file with fewer misses.
            let discard = |_: &_| drop(fs::remove_file(&path));
            file.write_all((first_line(&path) + text).as_bytes()).inspect_err(discard)
        });
        written.with_context(|| format!("cannot write {}", path.display()))
    }
}

fn first_line(path: &Path) -> String {
    if path.extension().is_some_and(|extension| extension == "html") {
        format!("<!-- {MARK} -->\n")
    } else {
        format!("/* {MARK} */\n")
    }
}

/// How much of our first line a file has.
enum Mark {
    Whole,
    /// The file ends before the mark does, as after a full disk or a crash. It holds nothing to
    /// lose, but an empty file such as `.nojekyll` can mean something, so it goes only if in the way.
    CutShort,
    Absent,
}

impl Mark {
    fn of(path: &Path) -> Self {
        let line = first_line(path);
        let expected = line.trim_end().as_bytes();
        let mut start = Vec::new();
        match File::open(path)
            .and_then(|file| file.take(expected.len() as u64).read_to_end(&mut start))
        {
            Ok(_) if start == expected => Self::Whole,
            Ok(_) if expected.starts_with(&start) => Self::CutShort,
            _ => Self::Absent,
        }
    }
}
