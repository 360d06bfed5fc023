//! insta keeps a snapshot in `snapshots` beside the file that asserts it, under the name of that
//! module.

use super::code::{Entry, Id};
use super::impact::{Depth, Impact};
use crate::source::PieceKind;
use std::path::Path;

/// Returns whether the file is such a snapshot.
pub fn follow(impact: &mut Impact, file: &Path, cause: &str) -> bool {
    let (code, name) = (impact.code, file.file_name().unwrap_or_default().to_string_lossy());
    let folder = file.parent().filter(|it| it.ends_with("snapshots")).and_then(Path::parent);
    let is_moved = |it: &Entry| {
        ["snapshot_path", "prepend_module_to_snapshot"]
            .iter()
            .any(|word| it.has_name(word) || it.has_method(&format!("set_{word}")))
    };
    let is_read_otherwise =
        |it: &Entry| it.strings().any(|text| text.contains("snapshots") || text.contains(".snap"));
    if !(name.ends_with(".snap") || name.ends_with(".snap.new"))
        || code.entries.iter().any(|it| is_moved(it) || is_read_otherwise(it))
    {
        return false;
    }
    let asserts = |&(id, entry): &(Id, &Entry)| {
        let is_in_module = name.starts_with(&format!("{}__", entry.module.replace("::", "__")))
            || code.ambiguous.contains(entry.path);
        is_in_module
            && entry.kind != PieceKind::Macro
            && impact.macros.anywhere_in(id).unknown.is_some()
            && code.checkout.root.join(entry.path).parent() == folder
            && code.is_foreign_crate(&code.entries[id], "insta")
    };
    let found = Vec::from_iter(code.all().filter(asserts).map(|(id, _)| id));
    found.iter().for_each(|&id| impact.touch(id, Depth::Running, cause));
    !found.is_empty()
}
