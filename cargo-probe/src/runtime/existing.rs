//! Finds the probe-core that a workspace already uses. A second copy would have its own registry.

use super::VERSION;
use crate::cargo;
use crate::cargo_args::CargoArgs;
use crate::files;
use crate::workspace::{CONTEXT_FLAGS, RUNTIME_PACKAGE, folder_of};
use anyhow::{Context, Result, bail};
use cargo_metadata::MetadataCommand;
use toml_edit::InlineTable;

/// The keys of a dependency that resolves to that very copy.
pub fn source(args: &CargoArgs) -> Result<InlineTable> {
    let mut command = cargo::command(&["metadata", "--format-version=1", "--all-features"]);
    command.arg("--filter-platform");
    command.arg(args.value("--target").map_or(super::macros::host()?.into(), ToOwned::to_owned));
    let metadata = cargo::stdout(command.args(args.only(CONTEXT_FLAGS)))?;
    let metadata = MetadataCommand::parse(metadata).context("cannot read `cargo metadata`")?;
    let copies: Vec<_> =
        metadata.packages.iter().filter(|it| it.name.as_str() == RUNTIME_PACKAGE).collect();
    let [package] = copies[..] else {
        bail!(
            "the workspace must use one {RUNTIME_PACKAGE} on this platform, not {}; \
             see `cargo tree --invert {RUNTIME_PACKAGE} --target all`",
            copies.len()
        );
    };
    if package.version.to_string() != VERSION {
        bail!(
            "the workspace uses {RUNTIME_PACKAGE} {0} ({1}), but this is cargo-probe {VERSION}; \
             depend on {RUNTIME_PACKAGE} {VERSION}, or install cargo-probe {0}",
            package.version,
            package.manifest_path,
        );
    }
    Ok(match &package.source {
        None => InlineTable::from_iter([("path", files::utf8(folder_of(package))?)]),
        Some(source) if source.is_crates_io() => InlineTable::from_iter([("version", VERSION)]),
        Some(source) => remote(&source.repr),
    })
}

/// Turns the id of a git repository or another registry back into a dependency's keys.
fn remote(id: &str) -> InlineTable {
    let Some(url) = id.strip_prefix("git+") else {
        let index = id.strip_prefix("registry+").unwrap_or(id);
        return InlineTable::from_iter([("version", VERSION), ("registry-index", index)]);
    };
    let url = url.split_once('#').map_or(url, |(url, _commit)| url);
    let (url, query) = url.split_once('?').unwrap_or((url, ""));
    let mut keys = InlineTable::from_iter([("git", url)]);
    for (key, value) in form_urlencoded::parse(query.as_bytes()) {
        keys.insert(&*key, (&*value).into());
    }
    keys
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_git_source_keeps_its_branch_and_leaves_the_commit_to_the_lock_file() {
        assert_eq!(
            super::remote("git+file:///probe?branch=fix%2Fone#0123abc").to_string(),
            r#"{ git = "file:///probe", branch = "fix/one" }"#
        );
    }
}
