//! Names the code of a file that has no probes, by holding its text against those that it has.
//!
//! This needs no knowledge of what a macro does with its arguments.

use super::placing::Files;
use crate::memo;
use crate::source::{self, Extent, Inventory, Position, SourceFile, Treatment};
use crate::source::{Landmark, LandmarkKind, Region, RegionKind, Vocabulary};
use probe_core::{SourceSection, Unmeasured, UnmeasuredReason};
use probe_tools::stored::intern;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// What the site tables hold of one file, before anything is excluded or filtered.
#[derive(Default)]
pub struct Evidence {
    /// Where each of their entries starts.
    pub starts: BTreeSet<Position>,
    /// The code that is known not to be measured, with a reason of its own.
    pub explained: Vec<Extent>,
}

/// Where the evidence is from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    Build,
    /// A build in which no macro's expansion got probes.
    BuildWithoutMacros,
    /// The source alone. All code of the workspace's macros is then `NeverExpanded`.
    Source,
}

/// The text of all measured files, as far as it tells what should have probes.
#[derive(Default)]
pub struct Texts {
    pub regions: BTreeMap<&'static str, Region>,
    vocabulary: Vocabulary,
}

impl Texts {
    pub fn read(inventory: &Inventory, sources: &BTreeMap<String, String>) -> Self {
        let mut texts = Self::default();
        for (path, file) in inventory.files.iter().filter(|it| it.1.treatment == Treatment::Probed)
        {
            let (root, vocabulary) = read_file(path, &sources[path], file, inventory);
            texts.vocabulary.extend(vocabulary);
            texts.regions.insert(intern(path), root);
        }
        texts
    }

    /// The code in `path` for which `files` has placed no probes and no reason.
    pub fn unseen(&self, path: &'static str, files: &mut Files, basis: Basis) -> Vec<Unmeasured> {
        let (root, evidence) = (&self.regions[path], files.take_evidence(path));
        let search = Search { path, evidence, vocabulary: &self.vocabulary, basis };
        let mut found = Vec::new();
        if search.is_left_out(root) {
            found.push(search.entry(root, root.extent, UnmeasuredReason::LeftOutByCfg));
        } else {
            found = files.unreached(path);
            search.visit(root, UnmeasuredReason::NotCompiled, &mut found);
        }
        found.retain(|code| files.wants(code));
        found
    }
}

fn read_file(path: &str, text: &str, file: &SourceFile, all: &Inventory) -> (Region, Vocabulary) {
    let SourceFile { hash, module, is_conditional, exclusions, .. } = file;
    let facts = (hash, module, is_conditional, exclusions, all.include_tests);
    memo::recall(("regions", path), facts, || Region::of_file(text, file, all.include_tests))
}

/// Does now what the report on `inventory` will have to do with the sources under `root`.
pub fn read_ahead(root: &Path, inventory: &Inventory) {
    for (path, file) in inventory.files.iter().filter(|it| it.1.treatment == Treatment::Probed) {
        let text = source::read(&root.join(path)).ok();
        if let Some(text) = text.filter(|text| source::hash(text.as_bytes()) == file.hash) {
            read_file(path, &text, file, inventory);
        }
    }
}

struct Search<'a> {
    path: &'static str,
    evidence: Evidence,
    vocabulary: &'a Vocabulary,
    basis: Basis,
}

impl Search<'_> {
    /// Whether a `cfg` has removed all of the file whose regions are `root`.
    fn is_left_out(&self, root: &Region) -> bool {
        root.kind == RegionKind::File { is_conditional: true }
            && self.lacks_probes(root.inside)
            && self.would_have_probes(root)
    }

    /// `otherwise` is why a function here has no probes, if nothing nearer tells.
    fn visit(&self, region: &Region, otherwise: UnmeasuredReason, found: &mut Vec<Unmeasured>) {
        if self.is_explained(region.extent) || self.is_spared(region) || self.is_quoted(region) {
            return;
        }
        let reason = self.reason_within(region).unwrap_or(otherwise);
        if self.lacks_probes(region.inside) {
            if self.is_removed(region) {
                return self.name_removed(region, found);
            } else if self.is_named_whole(region) {
                return found.push(self.entry(region, region.extent, reason));
            }
        }
        // A macro may pass one argument on and keep another to itself.
        let mut missing: Vec<Extent> = Vec::new();
        let is_new =
            |missing: &[Extent], own: Extent| !missing.iter().any(|it| it.contains(own.start));
        if matches!(region.kind, RegionKind::Call(_) | RegionKind::Attribute) {
            for Landmark { kind, extent } in &region.landmarks {
                if matches!(kind, LandmarkKind::Branch | LandmarkKind::Closure)
                    && self.lacks_probes(*extent)
                    && !self.is_explained(*extent)
                    && is_new(&missing, *extent)
                {
                    missing.push(*extent);
                }
            }
        }
        found.extend(missing.iter().map(|&extent| self.entry(region, extent, reason)));
        for child in region.children.iter().filter(|child| is_new(&missing, child.extent)) {
            self.visit(child, reason, found);
        }
    }

    fn reason_within(&self, region: &Region) -> Option<UnmeasuredReason> {
        Some(match (&region.kind, self.basis) {
            (RegionKind::Attribute, _) => UnmeasuredReason::InAttribute,
            (RegionKind::Call(name), Basis::Source) if self.vocabulary.defines(name) => {
                UnmeasuredReason::NeverExpanded
            }
            (RegionKind::Call(_), _) | (RegionKind::Rule(_), Basis::BuildWithoutMacros) => {
                UnmeasuredReason::InMacro
            }
            (RegionKind::Rule(_), _) => UnmeasuredReason::NeverExpanded,
            _ => return None,
        })
    }

    /// Whether only a `cfg` can be why `region` lacks probes. One that holds nothing but a macro
    /// call proves nothing, and must not pass for code that is not in the program.
    fn is_removed(&self, region: &Region) -> bool {
        match &region.kind {
            RegionKind::Conditional => self.would_have_probes(region),
            RegionKind::Call(name) if self.basis == Basis::Build => {
                self.vocabulary.may_leave_out(name) && has_function(region)
            }
            _ => false,
        }
    }

    fn would_have_probes(&self, region: &Region) -> bool {
        let is_plain_function =
            |it: &Region| it.kind == RegionKind::Function && !self.is_explained(it.extent);
        self.basis != Basis::Source
            && (region.landmarks.iter().any(|it| !self.is_explained(it.extent))
                || region.children.iter().any(is_plain_function))
    }

    /// Names the functions in `region`, or else all of it, unless it is only plain statements.
    fn name_removed(&self, region: &Region, found: &mut Vec<Unmeasured>) {
        fn functions<'a>(region: &'a Region, all: &mut Vec<&'a Region>) {
            match region.kind {
                RegionKind::Function => all.push(region),
                _ => region.children.iter().for_each(|child| functions(child, all)),
            }
        }
        let mut all = Vec::new();
        functions(region, &mut all);
        if all.is_empty() && self.holds(region, |it| it.kind != LandmarkKind::Statement) {
            all.push(region);
        }
        found
            .extend(all.iter().map(|it| self.entry(it, it.extent, UnmeasuredReason::LeftOutByCfg)));
    }

    /// Whether `region`, which lacks probes, is named itself rather than by its parts.
    fn is_named_whole(&self, region: &Region) -> bool {
        match &region.kind {
            RegionKind::File { .. } | RegionKind::Conditional => false,
            RegionKind::Function => true,
            // A rule that only calls other macros has no probes even if it was expanded.
            RegionKind::Rule(name) if self.vocabulary.calls(name) && self.basis == Basis::Build => {
                !region.landmarks.is_empty() || has_function(region)
            }
            // Its items may be under a `cfg` that an inner macro adds.
            RegionKind::Call(name)
                if self.vocabulary.may_leave_out(name) && self.basis == Basis::Build =>
            {
                !region.landmarks.is_empty()
            }
            _ => self.holds(region, |_| true),
        }
    }

    /// Whether a function is somewhere in `region`, or a landmark that `is_wanted`.
    fn holds(&self, region: &Region, is_wanted: fn(&Landmark) -> bool) -> bool {
        !self.is_quoted(region)
            && (region.kind == RegionKind::Function
                || region.landmarks.iter().any(is_wanted)
                || region.children.iter().any(|child| self.holds(child, is_wanted)))
    }

    fn is_quoted(&self, region: &Region) -> bool {
        matches!(&region.kind, RegionKind::Call(name) if self.vocabulary.only_quotes(name))
    }

    fn lacks_probes(&self, extent: Extent) -> bool {
        self.evidence.starts.range(extent.start..).next().is_none_or(|next| *next >= extent.end)
    }

    fn is_explained(&self, extent: Extent) -> bool {
        self.evidence.explained.iter().any(|it| it.contains(extent.start) && extent.end <= it.end)
    }

    /// Whether `region` is a rule that was expanded without probes. Such a one is known by its lines.
    fn is_spared(&self, region: &Region) -> bool {
        let Extent { start, end } = region.extent;
        matches!(region.kind, RegionKind::Rule(_))
            && self
                .evidence
                .explained
                .iter()
                .any(|it| (it.start, it.end.0) == ((start.0, 1), end.0))
    }

    fn entry(&self, region: &Region, extent: Extent, reason: UnmeasuredReason) -> Unmeasured {
        let section = SourceSection::new(self.path, extent.start, extent.end);
        Unmeasured::new(section, intern(&region.name), reason)
    }
}

fn has_function(region: &Region) -> bool {
    region.children.iter().any(|child| child.kind == RegionKind::Function)
}
