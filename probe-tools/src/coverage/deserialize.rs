//! Reads a report from data that nobody vouches for.

use super::{CoverageReport, DecisionCoverage, FileCoverage};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

#[derive(Deserialize)]
#[serde(rename = "CoverageReport")]
struct Unchecked {
    files: Vec<FileCoverage>,
}

/// The lists are sorted again and the lines worked out again, because look-ups rely on both.
impl<'de> Deserialize<'de> for CoverageReport {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let Unchecked { files } = Unchecked::deserialize(input)?;
        match files.iter().flat_map(|file| &file.decisions).find(|it| has_stray_value(it)) {
            Some(DecisionCoverage { section, .. }) => Err(D::Error::custom(format_args!(
                "the decision at {section} has a path through a condition that it lacks"
            ))),
            None => Ok(Self::sum(files)),
        }
    }
}

fn has_stray_value(decision: &DecisionCoverage) -> bool {
    let mut absent = decision.conditions.len()..u32::BITS as usize;
    absent.any(|condition| decision.paths.iter().any(|(path, _)| path.value(condition).is_some()))
}
