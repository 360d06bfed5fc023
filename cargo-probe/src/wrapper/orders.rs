//! The folder through which the command tells the wrapper what to do.
//!
//! The wrapper finds it by its own path, so it works under any Cargo that inherits the variables,
//! and after the command has ended.

use crate::files;
use crate::runtime::{Recipe, Supply};
use crate::source::{Target, Wanted};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// The file name under which Cargo runs this program for the workspace's members.
pub const MEMBER_WRAPPER: &str = files::program_name!("probe-rustc");
/// The same for every crate. It stands in front of the other.
pub const OUTER_WRAPPER: &str = files::program_name!("probe-any-rustc");
/// The same in place of rustdoc, which must see the crate as the compiler did.
pub const RUSTDOC_WRAPPER: &str = files::program_name!("probe-rustdoc");
pub const WRAPPER_NAMES: [&str; 3] = [MEMBER_WRAPPER, OUTER_WRAPPER, RUSTDOC_WRAPPER];

/// What does not change the compiled code.
#[derive(Serialize, Deserialize)]
pub struct Settings {
    /// The user's own, which is given the command line with probes.
    pub wrapper: Option<PathBuf>,
    pub workspace_wrapper: Option<PathBuf>,
    pub rustdoc: PathBuf,
    /// As in each [`Order`].
    pub cfgs: Vec<String>,
    /// Likewise.
    pub recordings: Option<String>,
    pub supply: Supply,
    /// What our variables held before they were ours.
    pub plain_variables: BTreeMap<String, Option<String>>,
}

/// All that decides one crate's probes. Cargo has its file among the crate's sources.
#[derive(Clone, Serialize, Deserialize)]
pub struct Order {
    pub subject: Subject,
    pub root: PathBuf,
    pub wanted: Wanted,
    /// The options of `cfg` to set.
    pub cfgs: Vec<String>,
    /// Whether an `include!` is followed through any variable, such as `OUT_DIR`.
    pub follows_variables: bool,
    /// Whether the workspace has procedural macros with probes.
    pub measures_macros: bool,
    pub recipe: Recipe,
    /// Where the agent finds its request.
    pub exchange: PathBuf,
    /// Only so that Cargo rebuilds when it changes, as it would without us.
    pub workspace_wrapper: Option<PathBuf>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Subject {
    Member(Target),
    /// A build script that is measured, and so must run whenever this file is renewed.
    BuildScript(Target, PathBuf),
    Dependency,
    /// The workspace's own probe-core.
    Runtime,
}

pub struct Desk {
    pub folder: PathBuf,
}

impl Desk {
    /// The one beside `program`, if that is the path of a wrapper.
    pub fn of_wrapper(program: &Path) -> Option<Self> {
        let is_wrapper = WRAPPER_NAMES.iter().any(|name| program.ends_with(name));
        Some(Self { folder: program.parent().filter(|_| is_wrapper)?.to_owned() })
    }

    pub fn settings_file(&self) -> PathBuf {
        self.folder.join("settings.json")
    }

    pub fn runtimes(&self) -> PathBuf {
        self.folder.join("runtimes")
    }

    pub fn memos(&self) -> PathBuf {
        self.folder.join("memos")
    }

    pub fn expansions(&self) -> PathBuf {
        self.folder.join("expansions")
    }

    /// Changes when there are orders for other crates than before.
    pub fn index_file(&self) -> PathBuf {
        self.folder.join("orders.json")
    }

    pub fn member_order(&self, root_file: &Path, name: &str) -> PathBuf {
        let real = dunce::canonicalize(root_file);
        self.order_file(&files::key((real.as_deref().unwrap_or(root_file), name)))
    }

    pub fn package_order(&self, package: &str) -> PathBuf {
        self.order_file(&format!("package-{package}"))
    }

    /// Leaves each order that is the same alone, so that its crate stays fresh.
    pub fn replace_orders(&self, orders: &BTreeMap<PathBuf, Order>) -> Result<()> {
        let old: BTreeSet<PathBuf> = files::read_json(&self.index_file()).unwrap_or_default();
        old.iter()
            .filter(|file| !orders.contains_key(*file))
            .try_for_each(|it| files::remove(it))?;
        files::write_json(&self.index_file(), &Vec::from_iter(orders.keys()))?;
        orders.iter().try_for_each(|(file, order)| files::write_json(file, order))
    }

    fn order_file(&self, name: &str) -> PathBuf {
        self.folder.join("orders").join(format!("{name}.json"))
    }
}
