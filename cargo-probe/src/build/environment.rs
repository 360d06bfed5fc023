//! The variables that make any Cargo build with probes.

use crate::files;
use crate::workspace::Workspace;
use crate::wrapper::{Desk, MEMBER_WRAPPER, OUTER_WRAPPER, RUSTDOC_WRAPPER, Settings};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const MEMBERS: &str = "RUSTC_WORKSPACE_WRAPPER";
const ALL_CRATES: &str = "RUSTC_WRAPPER";
const DOC_TESTS: &str = "RUSTDOC";
const TARGET: &str = "CARGO_TARGET_DIR";
const BUILD: &str = "CARGO_BUILD_BUILD_DIR";
const ALL: [&str; 5] = [MEMBERS, ALL_CRATES, DOC_TESTS, TARGET, BUILD];

pub struct Environment {
    pub variables: Vec<(&'static str, PathBuf)>,
    /// Cargo's target folder, if it cannot be the user's.
    pub own_target: Option<PathBuf>,
}

impl Environment {
    pub(super) fn new(
        workspace: &Workspace,
        desk: &Desk,
        is_outermost: bool,
        has_cfgs: bool,
        own_target: Option<PathBuf>,
    ) -> Self {
        let own_build = own_target.clone().filter(|_| workspace.has_separate_build_folder());
        let variables = [
            (MEMBERS, Some(desk.folder.join(MEMBER_WRAPPER))),
            (ALL_CRATES, is_outermost.then(|| desk.folder.join(OUTER_WRAPPER))),
            (DOC_TESTS, has_cfgs.then(|| desk.folder.join(RUSTDOC_WRAPPER))),
            (TARGET, own_target.clone()),
            (BUILD, own_build),
        ];
        let variables = variables.into_iter().filter_map(|(name, value)| Some((name, value?)));
        Self { variables: variables.collect(), own_target }
    }
}

pub(super) fn plain_variables() -> BTreeMap<String, Option<String>> {
    ALL.map(|name| (name.to_owned(), std::env::var(name).ok())).into()
}

/// Undoes the variables of `show-env`, or of a `cargo probe` that has started this one.
///
/// # Safety
///
/// The process must have no other thread.
pub unsafe fn leave_outer_build() {
    let Some(desk) = std::env::var_os(MEMBERS).and_then(|it| Desk::of_wrapper(it.as_ref())) else {
        return;
    };
    // After `cargo clean` they are gone, and so are the wrappers.
    let mut plain = files::read_json::<Settings>(&desk.settings_file())
        .map(|settings| settings.plain_variables)
        .unwrap_or_default();
    let ours = desk.folder.ancestors().nth(2).unwrap_or(&desk.folder);
    for name in ALL {
        if std::env::var_os(name).is_some_and(|value| Path::new(&value).starts_with(ours)) {
            match plain.remove(name).flatten() {
                // SAFETY: no other thread reads the environment.
                Some(value) => unsafe { std::env::set_var(name, value) },
                // SAFETY: as above.
                None => unsafe { std::env::remove_var(name) },
            }
        }
    }
}
