//! Makes one function of all those that a macro makes from one piece of source.

use crate::source::{Region, RegionKind};
use probe_core::{NodeKind, Site, SourceSection};
use probe_tools::stored::intern;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// Gives the sites of such functions the name of that source, so that their counts add up. A
/// function that is made only once keeps its own name.
pub fn unify_names(sites: &mut [(Site, usize)], regions: &BTreeMap<&str, Region>) {
    let mut names: HashMap<SourceSection, BTreeSet<&str>> = HashMap::new();
    for (site, _) in sites.iter().filter(|(site, _)| site.kind() == NodeKind::Function) {
        names.entry(site.section()).or_default().insert(site.function());
    }
    let (mut by_place, mut by_name) = (HashMap::new(), BTreeMap::new());
    for (section, names) in names.into_iter().filter(|(_, names)| names.len() > 1) {
        let Some(shared) = regions.get(section.file()).and_then(|it| name_in_source(it, section))
        else {
            continue;
        };
        by_place.insert(section, shared);
        for name in names {
            let known = by_name.entry(name).or_insert(shared);
            *known = shared.min(known);
        }
    }
    for (site, _) in sites {
        let shared = match site.kind() {
            NodeKind::Function => by_place.get(&site.section()),
            _ => by_name.get(site.function()),
        };
        if let Some(shared) = shared {
            *site = site.clone().with_function(shared);
        }
    }
}

/// `None` outside macros: a file that two crates share has each of its functions twice.
fn name_in_source(root: &Region, function: SourceSection) -> Option<&'static str> {
    let is_macro = |it: &Region| matches!(it.kind, RegionKind::Call(_) | RegionKind::Rule(_));
    let innermost = root.around(function.start()).skip_while(|it| !is_macro(it)).last()?;
    Some(intern(&innermost.name))
}
