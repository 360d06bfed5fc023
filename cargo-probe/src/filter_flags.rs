//! The flags that make a `probe_tools::Filter`.

use crate::agent::request::{Request, TAGS};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use probe_tools::Filter;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
#[command(
    next_help_heading = "Which probes (a repeated flag means any; different flags must all hold)"
)]
pub struct FilterFlags {
    /// Only the functions whose whole name matches, such as 'app::parse::.*'
    #[arg(long, value_name = "REGEX", value_parser = checked("function"))]
    function: Vec<String>,
    /// Only the files whose path, or an end of it, matches
    #[arg(long, value_name = "GLOB", value_parser = checked("file"))]
    file: Vec<String>,
    /// Only the probes that start on this line, or on these
    #[arg(long, value_name = "FIRST[-LAST]", value_parser = checked("lines"))]
    lines: Vec<String>,
    /// Only the probes of this sort
    #[arg(long, value_parser = PossibleValuesParser::new(TAGS.map(|(name, _)| name)))]
    pub tag: Vec<String>,
    /// Only the probes with this label, or the events of this category
    #[arg(long)]
    label: Vec<String>,
    /// Not the functions whose whole name matches
    #[arg(long, value_name = "REGEX", value_parser = checked("exclude-function"))]
    exclude_function: Vec<String>,
    /// Not the files whose path, or an end of it, matches
    #[arg(long, value_name = "GLOB", value_parser = checked("exclude-file"))]
    exclude_file: Vec<String>,
}

impl FilterFlags {
    pub fn request(&self) -> Request {
        Request::default()
            .with("function", &self.function)
            .with("file", &self.file)
            .with("lines", &self.lines)
            .with("tag", &self.tag)
            .with("label", &self.label)
            .with("exclude-function", &self.exclude_function)
            .with("exclude-file", &self.exclude_file)
    }

    pub fn filter(&self) -> Filter {
        self.request().filter().expect("each value was checked when it was parsed")
    }

    pub fn is_empty(&self) -> bool {
        self.request().encode().is_empty()
    }
}

/// Refuses a bad value as a usage error, and so before anything is built.
pub(crate) fn checked(flag: &'static str) -> impl TypedValueParser<Value = String> {
    move |value: &str| Request::default().with(flag, [value]).filter().map(|_| value.to_owned())
}
