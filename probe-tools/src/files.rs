//! Finds the file that a user means.

use std::fmt;

/// A name that does not pick out one probed file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileError {
    /// No probed file has this name.
    #[non_exhaustive]
    Unknown {
        /// The name as it was given.
        name: String,
    },
    /// Several probed files end with this name.
    #[non_exhaustive]
    Ambiguous {
        /// The name as it was given.
        name: String,
        /// Those files, sorted.
        candidates: Vec<String>,
    },
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown { name } => write!(f, "no probed file is named `{name}`"),
            Self::Ambiguous { name, candidates } => {
                write!(f, "`{name}` could be any of {}", candidates.join(", "))
            }
        }
    }
}

impl std::error::Error for FileError {}

/// The one file among `known` that is `name`, or else that ends with its components.
pub(crate) fn resolve<'a>(
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Result<&'a str, FileError> {
    let wanted = components(name);
    let matches = |file: &&str| !wanted.is_empty() && components(file).ends_with(&wanted);
    let mut candidates: Vec<&str> = known.into_iter().filter(matches).collect();
    candidates.sort_unstable();
    candidates.dedup();
    let exact = candidates.iter().find(|file| **file == name);
    let exact = exact.or_else(|| candidates.iter().find(|file| components(file) == wanted));
    match (exact, &candidates[..]) {
        (Some(file), _) | (None, [file]) => Ok(file),
        (None, []) => Err(FileError::Unknown { name: name.to_owned() }),
        (None, _) => Err(FileError::Ambiguous {
            name: name.to_owned(),
            candidates: candidates.into_iter().map(str::to_owned).collect(),
        }),
    }
}

fn components(path: &str) -> Vec<&str> {
    path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect()
}

#[cfg(test)]
mod tests {
    use super::{FileError, resolve};

    const KNOWN: [&str; 3] = ["src/lib.rs", "a/src/lib.rs", "b\\src\\parse.rs"];

    #[test]
    fn a_whole_path_wins_over_longer_ones_that_end_with_it() {
        assert_eq!(resolve("./src\\lib.rs", KNOWN), Ok("src/lib.rs"));
    }

    #[test]
    fn a_suffix_is_made_of_whole_components() {
        assert_eq!(resolve("src/parse.rs", KNOWN), Ok("b\\src\\parse.rs"));
        assert!(matches!(resolve("arse.rs", KNOWN), Err(FileError::Unknown { .. })));
        assert!(matches!(resolve("", KNOWN), Err(FileError::Unknown { .. })));
    }

    #[test]
    fn an_ambiguous_name_lists_its_files() {
        let error = resolve("lib.rs", KNOWN).unwrap_err();
        assert_eq!(error.to_string(), "`lib.rs` could be any of a/src/lib.rs, src/lib.rs");
    }
}
