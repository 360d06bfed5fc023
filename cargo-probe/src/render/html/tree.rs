//! The rows of the index of files: each folder with its totals, followed by what it holds.

use super::FileRow;
use super::figures::{Figure, Ratios};
use serde::Serialize;

#[derive(Serialize)]
pub struct Row<'a> {
    depth: usize,
    /// The path of the folder that it is listed under, and the rest of its own path.
    parent: &'static str,
    name: &'static str,
    /// A folder has none.
    file: Option<&'a FileRow<'a>>,
    files: usize,
    figures: Vec<Figure>,
}

/// `files` are sorted by path, so those of one folder are neighbours.
pub fn rows<'a>(files: &'a [FileRow]) -> Vec<Row<'a>> {
    let mut rows = Vec::new();
    // The folder that holds everything would only repeat the report's totals.
    add(files, "", common_folder(files).len(), 0, &mut rows);
    rows
}

/// Adds `files`, whose paths share their first `shared` bytes.
fn add<'a>(
    files: &'a [FileRow],
    parent: &'static str,
    shared: usize,
    depth: usize,
    rows: &mut Vec<Row<'a>>,
) {
    let subfolder = |file: &FileRow| file.path[shared..].split_once('/').map(|(name, _)| name);
    for group in files.chunk_by(|a, b| subfolder(a).is_some() && subfolder(a) == subfolder(b)) {
        // A folder that holds only one file or one folder shares that one's row.
        let (path, file) = match group {
            [file] => (file.path, Some(file)),
            _ => (common_folder(group), None),
        };
        let has_mutants = group[0].ratios.mutants.is_some();
        let figures = Ratios::sum(group.iter().map(|file| file.ratios), has_mutants).figures();
        rows.push(Row {
            depth,
            parent,
            name: &path[parent.len()..],
            file,
            files: group.len(),
            figures,
        });
        if file.is_none() {
            add(group, path, path.len(), depth + 1, rows);
        }
    }
}

/// The innermost folder that holds all of `files`, with its slash.
fn common_folder(files: &[FileRow]) -> &'static str {
    let (Some(first), Some(last)) = (files.first(), files.last()) else { return "" };
    let mut folders = first.path.rmatch_indices('/').map(|(slash, _)| &first.path[..=slash]);
    folders.find(|folder| last.path.starts_with(folder)).unwrap_or("")
}
