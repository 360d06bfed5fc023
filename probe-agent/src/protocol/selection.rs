//! A [`Filter`] as data. The filter itself holds compiled patterns, which cannot be sent.

use probe_core::SyntaxTag;
use probe_tools::{Filter, FilterError};
use serde::{Deserialize, Serialize};
use std::ops::{Range, RangeInclusive};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    pub functions: Vec<String>,
    pub files: Vec<String>,
    pub lines: Vec<RangeInclusive<u32>>,
    pub ids: Vec<Range<u32>>,
    #[serde(with = "probe_tools::stored")]
    pub tags: Vec<SyntaxTag>,
    pub labels: Vec<String>,
    pub excluded_functions: Vec<String>,
    pub excluded_files: Vec<String>,
}

impl Selection {
    pub fn filter(&self) -> Result<Filter, FilterError> {
        let mut filter = Filter::new();
        filter = self.functions.iter().try_fold(filter, |filter, it| filter.function(it))?;
        filter = self.files.iter().try_fold(filter, |filter, it| filter.file(it))?;
        filter = self.lines.iter().cloned().try_fold(filter, Filter::lines)?;
        filter = self.ids.iter().cloned().try_fold(filter, Filter::ids)?;
        filter = self.tags.iter().copied().fold(filter, Filter::tag);
        filter = self.labels.iter().fold(filter, |filter, it| filter.label(it));
        let functions = self.excluded_functions.iter().map(|it| Filter::new().function(it));
        let files = self.excluded_files.iter().map(|it| Filter::new().file(it));
        functions.chain(files).try_fold(filter, |filter, other| Ok(filter.exclude(other?)))
    }
}
