//! The flags that make a `probe_tools::Filter`.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use probe_agent::protocol::Selection;
use probe_core::SyntaxTag;
use probe_tools::{Filter, FilterError};
use std::error::Error;
use std::ops::RangeInclusive;

const TAGS: [(&str, SyntaxTag); 7] = [
    ("function", SyntaxTag::Function),
    ("statement", SyntaxTag::Statement),
    ("branch", SyntaxTag::Branch),
    ("condition", SyntaxTag::Condition),
    ("call", SyntaxTag::Call),
    ("loop", SyntaxTag::Loop),
    ("event", SyntaxTag::Event),
];

#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
#[command(
    next_help_heading = "Which probes (a repeated flag means any; different flags must all hold)"
)]
pub struct FilterFlags {
    /// Only the functions whose whole name matches, such as 'app::parse::.*'
    #[arg(long, value_name = "REGEX", value_parser = regex)]
    function: Vec<String>,
    /// Only the files whose path, or an end of it, matches
    #[arg(long, value_name = "GLOB", value_parser = glob)]
    file: Vec<String>,
    /// Only the probes that start on this line, or on these
    #[arg(long, value_name = "FIRST[-LAST]", value_parser = lines)]
    lines: Vec<RangeInclusive<u32>>,
    /// Only the probes of this sort
    #[arg(long, value_parser = tag())]
    tag: Vec<SyntaxTag>,
    /// Only the probes with this label, or the events of this category
    #[arg(long)]
    label: Vec<String>,
    /// Not the functions whose whole name matches
    #[arg(long, value_name = "REGEX", value_parser = regex)]
    exclude_function: Vec<String>,
    /// Not the files whose path, or an end of it, matches
    #[arg(long, value_name = "GLOB", value_parser = glob)]
    exclude_file: Vec<String>,
}

impl FilterFlags {
    pub fn selection(&self) -> Selection {
        Selection {
            functions: self.function.clone(),
            files: self.file.clone(),
            lines: self.lines.clone(),
            ids: Vec::new(),
            tags: self.tag.clone(),
            labels: self.label.clone(),
            excluded_functions: self.exclude_function.clone(),
            excluded_files: self.exclude_file.clone(),
        }
    }

    pub fn filter(&self) -> Filter {
        self.selection().filter().expect("each value was checked when it was parsed")
    }

    /// The part that goes by a file's path.
    pub fn file_filter(&self) -> Filter {
        let (file, exclude_file) = (self.file.clone(), self.exclude_file.clone());
        Self { file, exclude_file, ..Self::default() }.filter()
    }

    pub fn is_empty(&self) -> bool {
        self.selection() == Selection::default()
    }
}

// These refuse a bad value as a usage error, and so before anything is built.

fn regex(text: &str) -> Result<String, FilterError> {
    Filter::new().function(text).map(|_| text.to_owned())
}

fn glob(text: &str) -> Result<String, FilterError> {
    Filter::new().file(text).map(|_| text.to_owned())
}

fn lines(text: &str) -> Result<RangeInclusive<u32>, Box<dyn Error + Send + Sync>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let (first, last) =
        first.parse().ok().zip(last.parse().ok()).ok_or("write LINE or FIRST-LAST")?;
    Ok(Filter::new().lines(first..=last).map(|_| first..=last)?)
}

fn tag() -> impl TypedValueParser<Value = SyntaxTag> {
    PossibleValuesParser::new(TAGS.map(|(name, _)| name)).try_map(|given| {
        TAGS.iter().find(|(name, _)| *name == given).map(|it| it.1).ok_or("there is no such tag")
    })
}
