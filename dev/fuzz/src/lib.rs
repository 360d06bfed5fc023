//! What the fuzz targets share. docs/data-format.md says how to run them.

use cargo_probe::data::{Data, Selection, Store};
use cargo_probe::render::Output;
use cargo_probe::source::{self, Survey, Target, Wanted};
use clap::{Args, FromArgMatches};
use std::alloc::{GlobalAlloc, Layout, System};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{fs, io};

/// Without a sanitizer, libFuzzer cannot see a huge allocation that is never touched.
struct Bounded;

#[global_allocator]
static ALLOCATOR: Bounded = Bounded;

// SAFETY: it passes each request on, or refuses it.
unsafe impl GlobalAlloc for Bounded {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() > 64 << 20 {
            std::process::abort();
        }
        // SAFETY: the caller's promises are those that `System` needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(start, layout) }
    }
}

/// A workspace with the sources of the format's fixture.
pub static ROOT: LazyLock<PathBuf> = LazyLock::new(|| {
    let top = tempfile::tempdir().unwrap().keep();
    let sources = include_str!("../../../cargo-probe/tests/fixtures/format-1/sources.txt");
    for file in sources.split("\n//- ").skip(1) {
        let (path, text) = file.split_once('\n').unwrap();
        fs::create_dir_all(top.join(path).parent().unwrap()).unwrap();
        fs::write(top.join(path), format!("{}\n", text.trim_end())).unwrap();
    }
    top.join("app")
});

pub fn store() -> Store {
    Store::new(&ROOT.join("target"), &ROOT)
}

/// The crate whose root is the file `path` in [`ROOT`].
pub fn survey(path: &str) -> Survey {
    let target = Target {
        package: "app".to_owned(),
        name: "app".to_owned(),
        root_file: ROOT.join(path),
        runtime: "::probe_core".to_owned(),
        is_selected: true,
        ..Target::default()
    };
    source::survey(&ROOT, &[target], &Wanted::default()).unwrap()
}

/// Data that is accepted must render. `choice` picks the format.
pub fn render(data: &Data, choice: usize) {
    const FORMATS: [&str; 6] = ["--lcov", "--json", "--text", "--cobertura", "--codecov", "--html"];
    if let Ok(report) = data.report(&ROOT, &Selection::default()) {
        let command = Output::augment_args(clap::Command::new("report"));
        let flags = command.get_matches_from(["report", FORMATS[choice % FORMATS.len()]]);
        let folder: &Path = &ROOT.join("target");
        let output = Output::from_arg_matches(&flags).unwrap();
        output.emit_to(&report, folder, &mut io::sink(), &mut io::sink()).unwrap();
    }
    // Otherwise the text of every input is kept.
    proc_macro2::extra::invalidate_current_thread_spans();
}
