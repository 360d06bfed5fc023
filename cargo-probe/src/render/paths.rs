//! Where the paths in the output start.

use crate::files::normalize;
use crate::report::Report;
use crate::source::display_path;
use anyhow::{Result, ensure};
use probe_tools::stored::intern;
use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{MAIN_SEPARATOR, Path};

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Paths {
    /// Where the paths in the report start
    #[arg(long, value_name = "FROM")]
    paths: Option<Base>,
    /// The same as --paths workspace
    #[arg(long, conflicts_with = "paths")]
    remap_path_prefix: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Base {
    /// The folder in which the command started if that is above the workspace, or else the
    /// workspace's root.
    #[value(skip)]
    Start,
    Workspace,
    Repository,
    Absolute,
}

impl Paths {
    pub fn check(&self, root: &Path) -> Result<()> {
        ensure!(
            self.paths != Some(Base::Repository) || repository_of(root).is_some(),
            "--paths repository: {} is not in a git repository",
            root.display()
        );
        Ok(())
    }

    /// The report with the paths that the flags ask for, or else with those from `usual`.
    pub fn apply<'a>(&self, report: &'a Report, usual: Base) -> Cow<'a, Report> {
        self.base(usual).apply(report)
    }

    /// The path that `apply` gives to one file, without a copy of the report.
    pub fn of_file(&self, report: &Report, usual: Base, path: &'static str) -> &'static str {
        self.base(usual).renaming(report).map_or(path, |(_, rename)| rename(path))
    }

    fn base(&self, usual: Base) -> Base {
        self.paths.or(self.remap_path_prefix.then_some(Base::Workspace)).unwrap_or(usual)
    }
}

impl Base {
    /// The report with paths from here. Outside a repository, the workspace stands in for one.
    pub fn apply(self, report: &Report) -> Cow<'_, Report> {
        let Some((folder, rename)) = self.renaming(report) else { return Cow::Borrowed(report) };
        let mut renamed = report.clone();
        renamed.rename_files(folder.to_owned(), rename);
        Cow::Owned(renamed)
    }

    /// The folder at which paths start and each file's path from there, unless they stay as they are.
    fn renaming(self, report: &Report) -> Option<(&Path, impl Fn(&str) -> &'static str)> {
        let root = &report.root;
        let folder = match self {
            Self::Start => start_above(root),
            Self::Workspace => None,
            Self::Repository => repository_of(root),
            Self::Absolute => Some(root.as_path()),
        }?;
        let real_paths = match self {
            Self::Repository => behind_links(report, folder),
            _ => HashMap::new(),
        };
        let rename = move |path: &str| match real_paths.get(path) {
            Some(real) => intern(real),
            None if self == Self::Absolute => {
                intern(&normalize(&root.join(path)).to_string_lossy().replace(MAIN_SEPARATOR, "/"))
            }
            None => intern(&display_path(folder, &root.join(path))),
        };
        Some((folder, rename))
    }
}

/// The current folder, as `root` spells it, if it is above `root`.
fn start_above(root: &Path) -> Option<&Path> {
    let start = dunce::canonicalize(".").ok()?;
    let found =
        root.ancestors().find(|folder| dunce::canonicalize(folder).is_ok_and(|it| it == start));
    found.filter(|folder| *folder != root)
}

fn repository_of(root: &Path) -> Option<&Path> {
    // `.git` is a file in a worktree or a submodule.
    root.ancestors().find(|folder| folder.join(".git").exists())
}

/// The real path in `repository` of each file, because its host follows no symbolic link. A file
/// that is in the report under two paths keeps both, so that the totals stay as they are.
fn behind_links<'a>(report: &'a Report, repository: &Path) -> HashMap<&'a str, String> {
    let Ok(top) = dunce::canonicalize(repository) else { return HashMap::new() };
    let measured = report.coverage.files().iter().map(|file| file.path);
    let unchanged = report.unchanged.iter().map(|file| &file.path[..]);
    let left_out = report.left_out.iter().map(|code| code.section.file());
    let lost = report.baseline.iter().flat_map(|it| &it.lost).map(|finding| finding.path);
    let mut paths: Vec<&str> = measured.chain(unchanged).chain(left_out).chain(lost).collect();
    paths.sort_unstable();
    paths.dedup();

    let mut by_file: HashMap<_, Vec<&str>> = HashMap::new();
    for path in paths {
        let real =
            dunce::canonicalize(report.root.join(path)).ok().filter(|it| it.starts_with(&top));
        real.into_iter().for_each(|real| by_file.entry(real).or_default().push(path));
    }
    let alone = by_file.into_iter().filter(|(_, paths)| paths.len() == 1);
    alone.map(|(real, paths)| (paths[0], display_path(&top, &real))).collect()
}
