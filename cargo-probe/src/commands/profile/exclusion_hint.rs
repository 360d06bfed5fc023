//! Offers one flag that leaves out all the functions whose time the probes dominate.

use crate::{files, status};
use anyhow::Result;
use probe_core::NodeKind;
use probe_tools::Profile;
use std::collections::BTreeSet;
use std::path::Path;

/// The pattern is in a file in `folder`, because a real program has dozens of such functions.
pub fn suggest(profile: &Profile, excluded: &[String], folder: &Path) -> Result<()> {
    let short = profile.dominated_by_probes().into_iter();
    let names = short.filter(|it| it.probe().kind() == NodeKind::Function).map(|it| it.name());
    let Some(pattern) = pattern(names.collect(), excluded) else { return Ok(()) };
    let path = folder.join("short-functions");
    files::write_if_changed(&path, &pattern)?;
    status::note(format_args!(
        "to leave out every function that probes dominate, use --exclude-function \"$(cat {})\"",
        shlex::try_quote(files::utf8(&path)?)?
    ));
    Ok(())
}

/// It keeps what is `excluded` already, which may be the pattern that it replaces.
fn pattern(names: BTreeSet<&str>, excluded: &[String]) -> Option<String> {
    names.first()?;
    let before = excluded.iter().map(|pattern| format!("(?:{pattern})"));
    Some(before.chain(names.into_iter().map(regex::escape)).collect::<Vec<_>>().join("|"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pattern_matches_the_short_functions_and_what_was_excluded() {
        let excluded = ["(?i)APP::log.*".to_owned()];
        assert_eq!(pattern([].into(), &excluded), None);
        let short = ["<[u8; 4] as app::Size>::len", "app::get"];
        let pattern = pattern(short.into(), &excluded).unwrap();
        let whole = regex::Regex::new(&format!("^(?:{pattern})$")).unwrap();
        for name in short.into_iter().chain(["app::log_in"]) {
            assert!(whole.is_match(name), "{name}");
        }
        for name in ["app::GET", "app::get_all", "<u as app::Size>::len"] {
            assert!(!whole.is_match(name), "{name}");
        }
    }
}
