//! Sets Cargo up to build the user's own workspace with probes.

mod destination;
mod environment;
mod products;

pub use environment::{Environment, leave_outer_build};
pub use products::{Products, put_back, restore_if_called};

use crate::cargo_args::CargoArgs;
use crate::cli::{Cfgs, Reach};
use crate::data::Store;
use crate::runtime::{Compiler, Platform, Recipe, Supply};
use crate::source::{self, Inventory, Purpose, Target, Treatment, Wanted};
use crate::workspace::{Compilers, RUNTIME_PACKAGE, Resolved, Workspace};
use crate::wrapper::{Desk, Order, Settings, Subject, WRAPPER_NAMES};
use crate::{files, memo};
use anyhow::{Context, Result};
use cargo_metadata::CrateType;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::thread::JoinHandle;

/// The folder, in ours, of each purpose's and profile's wrappers and what they need.
pub const WRAPPERS: &str = "wrappers";

/// Names a folder in which several workspaces share the compiled runtime.
const CACHE_VARIABLE: &str = "CARGO_PROBE_CACHE_DIR";

pub struct Build<'a> {
    workspace: &'a Workspace,
    reach: &'a Reach,
    desk: Desk,
    targets: Vec<Target>,
    pub resolved: Resolved,
    pub dependencies: BTreeSet<String>,
    pub cfgs: Vec<String>,
    pub platform: Platform,
    recipe: Recipe,
    measures_macros: bool,
    workspace_wrapper: Option<PathBuf>,
    pub environment: Environment,
    /// Builds the runtime while Cargo builds the dependencies.
    prefetching: Option<JoinHandle<()>>,
}

impl Drop for Build<'_> {
    fn drop(&mut self) {
        // Its compiler would otherwise go on writing after the lock has gone.
        let _ = self.prefetching.take().map(JoinHandle::join);
    }
}

impl<'a> Build<'a> {
    /// `profile` is the one that the command line names. The caller holds the workspace's lock.
    pub fn prepare(
        workspace: &'a Workspace,
        (reach, cfgs): (&'a Reach, Option<&Cfgs>),
        purpose: &Purpose,
        (args, profile): (&CargoArgs, &str),
    ) -> Result<Self> {
        let read_compilers = || {
            let compilers = Compilers::read(args)?;
            let platform = destination::platform(&compilers, purpose)?;
            anyhow::Ok((Compiler::new(&compilers.rustc, None, Vec::new())?, compilers, platform))
        };
        // Both mostly wait for a program to start.
        let (resolved, compilers) = std::thread::scope(|threads| {
            let compilers = threads.spawn(read_compilers);
            (workspace.resolve(args), compilers.join().expect("it does not panic"))
        });
        let (resolved, (compiler, compilers, platform)) = (resolved?, compilers?);
        let uses_runtime = workspace.uses_runtime(args)?;
        let dependencies = workspace.find_dependencies(&reach.dependencies(), args)?;
        let name = match purpose {
            Purpose::Counts => "counts",
            Purpose::Mutants { .. } => "mutants",
            Purpose::Events { .. } => "events",
        };
        let desk = open_desk(workspace.folder.join(WRAPPERS).join(format!("{name}-{profile}")))?;
        memo::keep_in(desk.memos());
        let supply = supply(workspace, args)?;
        let mut targets = workspace.targets(&resolved.selected, reach.include_build_script);
        let records = !matches!(purpose, Purpose::Events { .. });
        let counts_macros = matches!(purpose, Purpose::Counts) && !reach.coverage_target_only;
        for target in &mut targets {
            if platform != Platform::Hosted {
                target.stand_alone();
            }
            if target.is_proc_macro && !counts_macros {
                target.unchanged_because =
                    Some("a procedural macro runs inside the compiler".into());
            }
            target.is_test_code &= !(reach.include_examples && target.is_example());
        }
        let measures_macros =
            targets.iter().any(|it| it.is_proc_macro && it.unchanged_because.is_none());
        let cfgs = cfgs.map(|cfgs| cfgs.names(compiler.is_nightly())).unwrap_or_default();
        let is_for_mutants = matches!(purpose, Purpose::Mutants { .. });
        let store =
            if is_for_mutants { Store::of_mutants(workspace) } else { Store::of(workspace) };
        let recordings = store.recordings();
        let recipe = Recipe {
            recordings: records.then_some(files::utf8(&recordings)?.to_owned()),
            uses_runtime,
            counts_const: records && !reach.stable_only,
            has_dylib: workspace.has_crate_type(&CrateType::DyLib),
        };
        let is_for_msvc = match &compilers.targets[..] {
            [] => compiler.triple().contains("msvc"),
            targets => targets.iter().any(|triple| triple.contains("msvc")),
        };
        let mut prefetching = None;
        if !desk.runtimes().exists() && !recipe.kit(&compiler, true).is_embedded() {
            if !records {
                // The wrapper could not tell of a missing registry as plainly.
                supply.fetch(&compiler).context("cannot build the agent")?;
            }
            // Only the wrapper knows the flags for sure, but these profiles seldom change them.
            let is_optimised = [("dev", false), ("test", false), ("release", true)]
                .into_iter()
                .find_map(|(name, is_optimised)| (name == profile).then_some(is_optimised));
            let (recipe, supply) = (recipe.clone(), supply.clone());
            prefetching =
                is_optimised.filter(|_| compilers.targets.is_empty()).map(|is_optimised| {
                    std::thread::spawn(move || {
                        recipe.kit(&compiler, is_optimised).prefetch(&supply)
                    })
                });
        }

        // Cargo keeps a member's probed files apart from its plain ones by the wrapper's path. It
        // does not do so for other packages, nor where file names must stay the same: for dynamic
        // libraries, and for programs that Microsoft's linker ties to their debug information.
        let changes_dependencies = uses_runtime || !dependencies.is_empty();
        let has_fixed_names =
            [CrateType::DyLib, CrateType::CDyLib].iter().any(|it| workspace.has_crate_type(it))
                || is_for_msvc && workspace.has_program();
        let own_target = (changes_dependencies || has_fixed_names).then(|| {
            let key = files::key((uses_runtime, &dependencies));
            workspace.folder.join("builds").join(format!("{name}-{key}"))
        });
        // A wrapper that caches must see the command line with probes, so ours goes in front.
        // And any compiler may run a member's macro.
        let is_outermost = changes_dependencies || compilers.wrapper.is_some() || measures_macros;
        let environment =
            Environment::new(workspace, &desk, is_outermost, !cfgs.is_empty(), own_target);
        let settings = Settings {
            wrapper: compilers.wrapper,
            workspace_wrapper: compilers.workspace_wrapper.clone(),
            rustdoc: compilers.rustdoc,
            cfgs: cfgs.clone(),
            recordings: recipe.recordings.clone(),
            supply,
            plain_variables: environment::plain_variables(),
        };
        files::write_json(&desk.settings_file(), &settings)?;
        Ok(Self {
            workspace,
            reach,
            desk,
            targets,
            measures_macros,
            resolved,
            dependencies,
            cfgs,
            platform,
            recipe,
            prefetching,
            workspace_wrapper: compilers.workspace_wrapper,
            environment,
        })
    }

    /// Where the counts of procedural macros are kept, in a folder for each crate that used them.
    pub fn expansions(&self) -> Option<PathBuf> {
        self.measures_macros.then(|| self.desk.expansions())
    }

    /// The members' source as it is now.
    pub fn survey(&self, wanted: &Wanted) -> Result<Inventory> {
        Ok(source::survey(&self.workspace.root, &self.targets, wanted)?.inventory)
    }

    /// Tells the wrapper what is `wanted` of each crate. `inventory` is a [`Self::survey`].
    pub fn give_orders(&self, wanted: &Wanted, inventory: &Inventory) -> Result<()> {
        let (workspace, store) = (self.workspace, Store::of(self.workspace));
        let order = |subject| Order {
            subject,
            root: workspace.root.clone(),
            wanted: Wanted {
                names_strays: false,
                own_macros: inventory.own_macros.clone(),
                ..wanted.clone()
            },
            cfgs: self.cfgs.clone(),
            follows_variables: self.reach.include_out_dir,
            measures_macros: self.measures_macros,
            recipe: self.recipe.clone(),
            exchange: workspace.exchange(),
            workspace_wrapper: self.workspace_wrapper.clone(),
        };
        let mut shared = vec![BTreeSet::new(); self.targets.len()];
        for (path, file) in &inventory.files {
            if file.treatment == Treatment::Probed && file.crates.len() > 1 {
                file.crates.iter().for_each(|&index| shared[index].extend([path.clone()]));
            }
        }
        let mut orders = BTreeMap::new();
        for (target, shared) in self.targets.iter().zip(shared) {
            let file = self.desk.member_order(&target.root_file, &target.name);
            let strays = inventory.strays_of(target, &workspace.root);
            let target = Target { shared, strays, is_selected: false, ..target.clone() };
            let subject = if target.is_build_script && self.reach.include_build_script {
                Subject::BuildScript(target, store.renewed_for_each_run())
            } else {
                Subject::Member(target)
            };
            orders.insert(file, order(subject));
        }
        for package in &self.dependencies {
            orders.insert(self.desk.package_order(package), order(Subject::Dependency));
        }
        if self.recipe.uses_runtime {
            orders.insert(self.desk.package_order(RUNTIME_PACKAGE), order(Subject::Runtime));
        }
        self.desk.replace_orders(&orders)
    }
}

/// Starts afresh for another build of this program, whose runtime and probes may differ.
fn open_desk(folder: PathBuf) -> Result<Desk> {
    let program = files::this_program()?;
    let (owner, identity) = (folder.join("owner"), files::key((&program, files::stamp(&program))));
    if files::read(&owner).ok().as_ref() != Some(&identity) {
        files::remove(&folder)?;
        files::create_folder(&folder)?;
        for name in WRAPPER_NAMES {
            files::link(&program, &folder.join(name))?;
        }
        files::write_if_changed(&owner, &identity)?;
    }
    Ok(Desk { folder })
}

fn supply(workspace: &Workspace, args: &CargoArgs) -> Result<Supply> {
    let cache = match std::env::var_os(CACHE_VARIABLE).filter(|folder| !folder.is_empty()) {
        Some(folder) => std::path::absolute(folder)?,
        // A sandbox may have no home to write in.
        None => dirs::cache_dir()
            .map(|folder| folder.join("cargo-probe"))
            .filter(|folder| {
                files::create_folder(folder).is_ok() && tempfile::tempfile_in(folder).is_ok()
            })
            .unwrap_or_else(|| workspace.target.join("probe").join("cache")),
    };
    let project = std::env::current_dir().context("cannot find the current folder")?;
    Ok(Supply { cache, project, is_offline: args.is_offline() })
}
