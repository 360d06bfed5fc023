//! The files that the compiler has read, by the lists that it left in the target folder.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

/// By each file that was read, the root files of the crates that read it.
pub fn find(root: &Path, target_folder: &Path) -> HashMap<PathBuf, BTreeSet<PathBuf>> {
    let (mut readers, mut folders) =
        (HashMap::<_, BTreeSet<_>>::new(), vec![target_folder.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let path = entry.path();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push(path);
            } else if path.extension().is_some_and(|extension| extension == "d") {
                let sources = sources_in(&crate::source::read(&path).unwrap_or_default());
                let sources = Vec::from_iter(
                    sources.iter().map(|it| crate::files::normalize(&root.join(it))),
                );
                for source in sources.iter().filter(|it| !it.starts_with(target_folder)) {
                    readers.entry(source.clone()).or_default().insert(sources[0].clone());
                }
            }
        }
    }
    readers
}

/// The sources of a list that rustc wrote, whose first rule is for the list itself. Cargo's own
/// lists join those of several crates, and are passed over.
fn sources_in(list: &str) -> Vec<String> {
    let rule = list.lines().next().and_then(|line| line.split_once(".d: "));
    let sources = rule.map_or("", |(_, sources)| sources).replace("\\ ", "\0");
    sources.split(' ').filter(|it| !it.is_empty()).map(|it| it.replace('\0', " ")).collect()
}
