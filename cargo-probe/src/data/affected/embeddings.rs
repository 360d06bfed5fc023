//! The files that the compiler reads through `include_str!` and its like.

use super::code::{Entry, Id};
use super::impact::{Depth, Impact};
use crate::source::Embedded;
use std::path::{Path, PathBuf};

/// Returns the pieces that embed the file.
pub fn follow(impact: &mut Impact, file: &Path, cause: &str) -> Vec<Id> {
    let mut found = Vec::new();
    for (id, entry) in impact.code.all() {
        let [in_head, in_body, in_remarks] = [&entry.in_head, &entry.in_body, &entry.in_remarks]
            .map(|it| it.embedded.iter().any(|embedded| may_be(impact, entry, embedded, file)));
        impact.select.affected.includes_doc_tests |= in_remarks;
        if in_head || in_remarks && impact.macros.in_head(id).unknown.is_some() {
            impact.touch(id, Depth::Whole, cause);
        } else if in_body {
            impact.touch_body(id, cause);
        }
        found.extend((in_head || in_body || in_remarks).then_some(id));
    }
    found
}

fn may_be(impact: &Impact, entry: &Entry, embedded: &Embedded, file: &Path) -> bool {
    let checkout = impact.code.checkout;
    let is_file = |path: PathBuf| crate::files::resolve(&path) == file;
    match embedded {
        Embedded::Beside(path) => {
            is_file(checkout.root.join(entry.path).with_file_name("").join(path))
        }
        Embedded::InPackage(path) => {
            let packages =
                entry.file.crates.iter().map(|&index| &impact.code.inventory.crates[index].package);
            packages
                .filter_map(|it| checkout.members.get(it))
                .any(|it| is_file(it.folder.join(path.trim_start_matches('/'))))
        }
        Embedded::Computed(parts) => {
            let (path, stem) =
                (file.to_string_lossy(), file.file_stem().unwrap_or_default().to_string_lossy());
            let steps = Vec::from_iter(
                parts
                    .iter()
                    .flat_map(|it| it.split('/'))
                    .filter(|it| !matches!(*it, "" | "." | "..")),
            );
            // Otherwise the whole path comes from a call.
            let is_passed =
                |it: &Entry| it.has_name(&stem) || it.strings().any(|text| text.contains(&*stem));
            steps.iter().all(|step| path.contains(step))
                && (!steps.is_empty() || impact.code.entries.iter().any(is_passed))
        }
    }
}
