//! The mirror's manifests: paths repaired, and the runtime added.

use super::packages::{Packages, dependencies};
use super::{Edits, Mirror};
use crate::files;
use crate::runtime::{Runtime, agent};
use crate::workspace::{RUNTIME_PACKAGE, Workspace, folder_of, runtime_key, takes_probes};
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Key, Value};

pub fn edit(
    workspace: &Workspace,
    packages: &Packages,
    runtime: &Runtime,
    mirror: &Mirror,
) -> Result<Edits> {
    let mut edits = Edits::new();
    for (folder, manifest) in packages.manifests.iter().filter(|(it, _)| packages.is_copied(it)) {
        let path = folder.join("Cargo.toml");
        let mut manifest = manifest.clone();
        let member =
            workspace.members().iter().find(|it| files::normalize(folder_of(it)) == *folder);
        if let Some(member) = member.filter(|member| takes_probes(member)) {
            let failed = || format!("cannot add a dependency to {}", path.display());
            add_runtime(&mut manifest, runtime_key(member), runtime).with_context(failed)?;
            if let Some(folder) = &runtime.agent {
                let keys = InlineTable::from_iter([("path", files::utf8(folder)?)]);
                add(&mut manifest, super::agent::table(member), agent::PACKAGE, keys.into())
                    .with_context(failed)?;
            }
        }
        if *folder == workspace.root && !manifest.contains_key("workspace") {
            stand_alone(&mut manifest, folder, packages)?;
        }
        for value in paths(&mut manifest) {
            let Some(written) = value.as_str().map(Path::new) else { continue };
            let original = files::normalize(&folder.join(written));
            let repaired = repaired(&original, workspace, packages, mirror);
            if repaired == original || written.is_absolute() {
                *value = files::utf8(&repaired)?.into();
            }
        }
        repair_members(&mut manifest, mirror)?;
        edits.insert(path, manifest.to_string());
    }
    Ok(edits)
}

/// The flags that lead each `[patch]` of Cargo's configuration to the copy, if there is one.
pub fn patch_flags(
    workspace: &Workspace,
    packages: &Packages,
    mirror: &Mirror,
) -> Result<Vec<String>> {
    let mut flags = Vec::new();
    for (names, original) in &workspace.overrides.patches {
        let repaired = repaired(original, workspace, packages, mirror);
        if repaired != *original {
            let [source, key] = names.each_ref().map(Key::new);
            let path = Value::from(files::utf8(&repaired)?);
            flags.push(format!("--config=patch.{source}.{key}.path={path}"));
        }
    }
    Ok(flags)
}

/// Where the mirror's build finds the package in the folder `original`.
pub fn repaired(
    original: &Path,
    workspace: &Workspace,
    packages: &Packages,
    mirror: &Mirror,
) -> PathBuf {
    if !packages.is_copied(original) || original.starts_with(&workspace.folder) {
        original.to_owned()
    } else {
        mirror.path_of(original)
    }
}

fn paths(manifest: &mut DocumentMut) -> Vec<&mut Value> {
    let tables = dependencies(manifest).into_iter();
    tables.filter_map(|(_, table)| table.get_mut("path")?.as_value_mut()).collect()
}

/// Relative members are found in the mirror as they are; absolute ones would be the originals.
fn repair_members(manifest: &mut DocumentMut, mirror: &Mirror) -> Result<()> {
    let Some(table) = manifest.get_mut("workspace").and_then(Item::as_table_like_mut) else {
        return Ok(());
    };
    let lists = table.iter_mut().filter_map(|(_, list)| list.as_array_mut());
    for value in lists.flat_map(Array::iter_mut) {
        if let Some(path) = value.as_str().map(Path::new).filter(|path| path.is_absolute()) {
            *value = files::utf8(&mirror.path_of(path))?.into();
        }
    }
    Ok(())
}

/// Adds the dependency for the platform `cfg(all())`, which is every platform. There it can stand
/// beside an optional one of the same name, whose feature then keeps its meaning.
fn add_runtime(manifest: &mut DocumentMut, key: &str, runtime: &Runtime) -> Option<()> {
    // Cargo wants one source for one name, even if another would be patched to the same copy.
    let mut dependency = existing(manifest, key).unwrap_or_else(|| {
        let mut table = runtime.source.clone();
        table.insert("package", RUNTIME_PACKAGE.into());
        table.into()
    });
    if let Some(table) = dependency.as_inline_table_mut() {
        table.remove("optional");
        table.remove("features");
    }
    add(manifest, "dependencies", key, dependency)
}

fn add(manifest: &mut DocumentMut, table: &str, key: &str, dependency: Value) -> Option<()> {
    let mut item = manifest.as_item_mut();
    for name in ["target", "cfg(all())", table] {
        item = item.as_table_like_mut()?.entry(name).or_insert(InlineTable::new().into());
    }
    item.as_table_like_mut()?.insert(key, dependency.decorated(" ", "").into());
    Some(())
}

fn existing(manifest: &DocumentMut, key: &str) -> Option<Value> {
    let platforms = manifest.get("target").and_then(Item::as_table_like);
    let platforms = platforms.into_iter().flat_map(|table| table.iter().map(|(_, it)| it));
    let places = std::iter::once(manifest.as_item()).chain(platforms);
    let lists = places.filter_map(Item::as_table_like).flat_map(|place| place.iter());
    let mut lists = lists.filter(|(name, _)| name.ends_with("dependencies"));
    let found = lists.find_map(|(_, list)| list.get(key))?;
    match found.as_table_like() {
        Some(table) => {
            let values = table.iter().filter_map(|(key, it)| Some((key, it.as_value()?.clone())));
            let mut table = InlineTable::from_iter(values);
            table.fmt();
            Some(table.into())
        }
        None => found.as_value().cloned(),
    }
}

/// Keeps Cargo from looking for a workspace above the mirror, without gaining any member.
fn stand_alone(manifest: &mut DocumentMut, root: &Path, packages: &Packages) -> Result<()> {
    let inner = packages.manifests.keys().filter_map(|folder| folder.strip_prefix(root).ok());
    let inner = inner.filter(|path| !path.as_os_str().is_empty()).map(files::utf8);
    let exclude = inner.collect::<Result<Array>>()?;
    manifest["workspace"] = toml_edit::Table::from_iter([("exclude", exclude)]).into();
    Ok(())
}
