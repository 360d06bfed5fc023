//! Reads the user's source: which files there are, where the attribute goes, and what is left out.

mod constructs;
mod detours;
mod evaluated;
mod exclusions;
mod imports;
mod includes;
mod landmarks;
mod mentions;
mod modules;
mod outline;
mod pieces;
mod regions;
mod root;
mod rules;
mod sites;
mod spelling;
mod splice;
mod strays;
mod text;
mod vocabulary;

pub use detours::Detours;
pub use evaluated::Evaluated;
pub use exclusions::{Exclusions, Why, spared_from_mutants};
pub use landmarks::{Landmark, LandmarkKind};
pub use mentions::{Embedded, Mentions};

pub use pieces::{Owner, Piece, PieceKind, pieces_of};
pub use regions::{Region, RegionKind};
pub use root::Root;
pub use sites::{FoundUnit, units_in};
pub use spelling::Spelling;
pub use splice::{Purpose, RUNTIME_ALIAS, RuleEnd, Shifts, Valued};
pub use text::{Edit, Extent, Position, display_path, hash, hash_of_file, read, split_preamble};
pub use vocabulary::Vocabulary;

use anyhow::Result;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use probe_core::UnmeasuredReason;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// One crate, of the workspace or of a dependency that is measured.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Target {
    pub package: String,
    /// The crate's name, with underscores.
    pub name: String,
    /// The absolute path of its root file.
    pub root_file: PathBuf,
    /// The path by which this crate's attributes reach probe-core, such as `::probe_core`.
    pub runtime: String,
    /// What nextest calls the program that holds its tests. `None` for a build script, and for an
    /// example, which a test may run.
    pub binary_id: Option<String>,
    pub is_build_script: bool,
    pub is_proc_macro: bool,
    /// A test, benchmark or example, or a build script that is not measured.
    pub is_test_code: bool,
    /// Whether the command line selects its package. Only then is it missed if nothing links it.
    pub is_selected: bool,
    /// Why it must be built without probes, if it must.
    pub unchanged_because: Option<String>,
    /// Its files that get probes in another crate. They get them here too, even as test code.
    pub shared: BTreeSet<String>,
    /// The variables through which an `include!` is followed. Each value is an absolute path.
    pub variables: BTreeMap<String, String>,
    /// The files in its folder that no `mod` item names.
    pub strays: Vec<PathBuf>,
    /// Those of them that the compiler has found to be its modules, because a macro declares them.
    pub hidden_modules: Vec<PathBuf>,
}

/// Why a crate stays unchanged on a target that has an operating system.
pub const NEEDS_STD: &str =
    "its crate has a #[panic_handler], and the runtime needs the one in std";

impl Target {
    /// Takes it to be built for a platform whose runtime does without std.
    pub fn stand_alone(&mut self) {
        self.unchanged_because.take_if(|why| why == NEEDS_STD);
    }

    pub fn is_example(&self) -> bool {
        self.binary_id.is_none() && !self.is_build_script
    }
}

/// What the user wants measured.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Wanted {
    /// Globs of the files to leave out, by their path from the workspace's root.
    pub excluded_files: Vec<String>,
    pub include_tests: bool,
    /// Whether to name the files that no crate has. It takes all of a package's crates to tell.
    pub names_strays: bool,
    pub purpose: Purpose,
    /// As in [`Inventory`], of the other crates too.
    pub own_macros: BTreeSet<String>,
    /// A file's path, and a mutant that the compiler is to see written into it.
    pub mutant: Option<(String, Edit)>,
}

impl Wanted {
    pub fn excluded(&self) -> Result<GlobSet> {
        let mut globs = GlobSetBuilder::new();
        for glob in &self.excluded_files {
            globs.add(GlobBuilder::new(glob).literal_separator(true).build()?);
        }
        Ok(globs.build()?)
    }
}

/// The workspace's source files as one run sees them.
#[derive(Debug, Default)]
pub struct Survey {
    /// The new text of each file that differs, by its path from the workspace's root.
    pub spliced: BTreeMap<PathBuf, String>,
    pub detours: Detours,
    /// What was put round the rules of macros in those files. It needs [`RUNTIME_ALIAS`].
    pub rule_ends: Vec<(PathBuf, RuleEnd)>,
    pub inventory: Inventory,
}

/// What a report needs to know of the source. It is stored with each run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Inventory {
    pub crates: Vec<Crate>,
    /// By path from the workspace's root, with forward slashes.
    pub files: BTreeMap<String, SourceFile>,
    pub include_tests: bool,
    /// The macros that these crates define under the name of a well-known one.
    #[serde(skip)]
    pub own_macros: BTreeSet<String>,
}

impl Inventory {
    /// The index of that crate, which is added if it is new. It is selected if either says so.
    pub fn index_of(&mut self, new: &Crate) -> usize {
        let is_same = |old: &Crate| old.package == new.package && old.root_file == new.root_file;
        let index = self.crates.iter().position(is_same).unwrap_or(self.crates.len());
        match self.crates.get_mut(index) {
            Some(old) => old.is_selected |= new.is_selected,
            None => self.crates.push(new.clone()),
        }
        index
    }

    /// The files that no `mod` item names, in the folder of `target`'s root and below it.
    pub fn strays_of(&self, target: &Target, root: &Path) -> Vec<PathBuf> {
        let strays = self.files.iter().filter(|(_, file)| file.treatment == Treatment::stray());
        let paths = strays.map(|(path, _)| crate::files::normalize(&root.join(path)));
        let folder = crate::files::resolve(&target.root_file).with_file_name("");
        paths.filter(|path| !target.is_test_code && path.starts_with(&folder)).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Crate {
    pub package: String,
    pub root_file: String,
    pub binary_id: Option<String>,
    pub is_selected: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SourceFile {
    pub hash: u64,
    /// The indices of the crates that have the file as a module.
    pub crates: Vec<usize>,
    /// The path of its module in the first of them.
    pub module: String,
    /// Whether a `cfg` decides if it is compiled.
    pub is_conditional: bool,
    pub treatment: Treatment,
    pub shifts: Shifts,
    pub exclusions: Exclusions,
    /// Code that gets no attribute.
    pub unreached: Vec<Unreached>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Treatment {
    #[default]
    TestCode,
    Probed,
    /// Built without probes, for this reason.
    Unchanged(String),
    Excluded,
}

impl Treatment {
    fn stray() -> Self {
        Self::Unchanged("no `mod` item names it".to_owned())
    }

    /// Whether this one holds for a file that another crate treats as `other`.
    pub fn outranks(&self, other: &Self) -> bool {
        let rank = |treatment: &Self| match treatment {
            Self::TestCode => 0,
            Self::Unchanged(_) => 1,
            Self::Probed => 2,
            Self::Excluded => 3,
        };
        rank(self) > rank(other)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unreached {
    pub extent: Extent,
    pub name: String,
    pub is_macro: bool,
}

impl Unreached {
    pub fn reason(&self) -> UnmeasuredReason {
        if self.is_macro {
            UnmeasuredReason::InMacro
        } else {
            UnmeasuredReason::CannotTakeAttribute
        }
    }
}

/// Follows the modules of every target, and puts the attribute into the files that are measured.
pub fn survey(root: &Path, targets: &[Target], wanted: &Wanted) -> Result<Survey> {
    let mut survey = Survey::default();
    survey.inventory.include_tests = wanted.include_tests;
    survey.inventory.crates = targets
        .iter()
        .map(|target| Crate {
            package: target.package.clone(),
            root_file: text::display_path(root, &target.root_file),
            binary_id: target.binary_id.clone(),
            is_selected: target.is_selected,
        })
        .collect();

    let files = modules::find(root, targets, wanted)?;
    let paths: BTreeSet<PathBuf> = files.values().map(|found| found.file.clone()).collect();
    let measured = files.values().filter(|found| found.treatment != Treatment::TestCode);
    let namesakes = measured.flat_map(|found| &found.outline.namesakes);
    survey.inventory.own_macros = namesakes.chain(&wanted.own_macros).cloned().collect();
    let own_macros = splice::list("__own", &survey.inventory.own_macros);
    for (path, mut found) in files {
        if survey.detours.add(&mut found, |file| paths.contains(file)) {
            survey.spliced.insert(PathBuf::from(&path), found.text.clone());
        }
        let mut outline = found.outline;
        if wanted.purpose.lends() {
            outline.insertions.append(&mut outline.structs);
        }
        let mut shifts = Shifts::default();
        if found.treatment == Treatment::Probed && !outline.insertions.is_empty() {
            let arguments = wanted.purpose.arguments(&path) + &own_macros;
            let spliced =
                splice::apply(&found.text, &outline.insertions, &found.runtime, &arguments);
            shifts = spliced.shifts;
            survey.spliced.insert(PathBuf::from(&path), spliced.text);
            survey.rule_ends.extend(spliced.rule_ends.into_iter().map(|it| ((&path).into(), it)));
        }
        let in_module = |code: Unreached| Unreached {
            name: format!("{}::{}", found.module, code.name),
            ..code
        };
        let file = SourceFile {
            hash: found.hash,
            unreached: outline.unreached.into_iter().map(in_module).collect(),
            crates: found.crates,
            module: found.module,
            is_conditional: found.is_conditional,
            treatment: found.treatment,
            shifts,
            exclusions: outline.exclusions,
        };
        survey.inventory.files.insert(path, file);
    }
    Ok(survey)
}
