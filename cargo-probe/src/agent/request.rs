//! What `cargo probe` asks of each process, and the files in which a process answers.

use probe_core::SyntaxTag;
use probe_tools::Filter;
use std::error::Error;

/// The request's file. Without it, a process runs unwatched.
pub const REQUEST: &str = "request";
/// The extension of the file that a process writes as it starts. It holds the program's name,
/// and is locked while the process writes its results after a signal.
pub const STARTED: &str = "started";
/// The extension of the file with its results, which is empty if nothing selected ran.
pub const RESULTS: &str = "results";
/// The extension of the file with its replies to the places of breakpoints.
pub const PLACES: &str = "places";
/// The extension of the file with what limits those results.
pub const NOTES: &str = "notes";
/// The extension of the file that names the functions whose time the probes dominate.
pub const SHORT: &str = "short";
/// The extension of an empty file which says that the filter passes none of its probes.
pub const UNMATCHED: &str = "unmatched";

pub const TAGS: [(&str, SyntaxTag); 7] = [
    ("function", SyntaxTag::Function),
    ("statement", SyntaxTag::Statement),
    ("branch", SyntaxTag::Branch),
    ("condition", SyntaxTag::Condition),
    ("call", SyntaxTag::Call),
    ("loop", SyntaxTag::Loop),
    ("event", SyntaxTag::Event),
];

/// Settings, named as their flags are. A name may be repeated.
#[derive(Clone, Debug, Default)]
pub struct Request(Vec<(String, String)>);

impl Request {
    #[must_use]
    pub fn with(mut self, name: &str, values: impl IntoIterator<Item = impl ToString>) -> Self {
        self.0.extend(values.into_iter().map(|value| (name.to_owned(), value.to_string())));
        self
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.all(name).last()
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(own, _)| own == name).map(|(_, value)| &value[..])
    }

    pub fn number(&self, name: &str) -> Option<usize> {
        self.get(name)?.parse().ok()
    }

    /// No argument of a command can hold a NUL.
    pub fn encode(&self) -> String {
        self.0.iter().map(|(name, value)| format!("{name}={value}\0")).collect()
    }

    pub fn decode(text: &str) -> Self {
        let pairs = text.split('\0').filter_map(|pair| pair.split_once('='));
        Self(pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect())
    }

    pub fn filter(&self) -> Result<Filter, Box<dyn Error + Send + Sync>> {
        let mut filter = Filter::new();
        for (name, value) in &self.0 {
            filter = match &name[..] {
                "function" => filter.function(value)?,
                "file" => filter.file(value)?,
                "exclude-function" => filter.exclude(Filter::new().function(value)?),
                "exclude-file" => filter.exclude(Filter::new().file(value)?),
                "label" => filter.label(value),
                "tag" => {
                    let known = TAGS.iter().find(|(name, _)| name == value);
                    filter.tag(known.ok_or("there is no such tag")?.1)
                }
                "lines" => {
                    let ends = value.split_once('-').or(Some((value, value)));
                    let (first, last) = numbers(ends).ok_or("write LINE or FIRST-LAST")?;
                    filter.lines(first..=last)?
                }
                "ids" => {
                    let ends = numbers(value.split_once(".."));
                    let (start, end) = ends.ok_or("write START..END, where END is left out")?;
                    filter.ids(start..end)?
                }
                _ => filter,
            };
        }
        Ok(filter)
    }
}

fn numbers(pair: Option<(&str, &str)>) -> Option<(u32, u32)> {
    Some((pair?.0.parse().ok()?, pair?.1.parse().ok()?))
}
