//! The arguments meant for Cargo. A flag that is not known here is passed on untouched.

use std::ffi::{OsStr, OsString};
use std::iter::Peekable;

/// The flags of Cargo that are followed by a value, and those of nextest whose value matters here.
const WITH_VALUE: &[&str] = &[
    "--archive-file",
    "--bench",
    "--bin",
    "--cargo-profile",
    "--color",
    "--config",
    "--example",
    "--exclude",
    "--features",
    "--jobs",
    "--lockfile-path",
    "--manifest-path",
    "--message-format",
    "--package",
    "--profile",
    "--target",
    "--target-dir",
    "--test",
    "--workspace-remap",
    "-Z",
    "-j",
];

/// Cargo's switches that choose what is built, or how.
const SWITCHES: &[&str] = &[
    "--all",
    "--all-features",
    "--all-targets",
    "--benches",
    "--bins",
    "--doc",
    "--examples",
    "--frozen",
    "--ignore-rust-version",
    "--lib",
    "--locked",
    "--no-default-features",
    "--offline",
    "--quiet",
    "--release",
    "--tests",
    "--verbose",
    "--workspace",
];

/// The flags that choose targets, and that `cargo run` lacks.
const TEST_TARGETS: &[&str] = &[
    "--all-targets",
    "--bench",
    "--benches",
    "--bins",
    "--doc",
    "--examples",
    "--lib",
    "--test",
    "--tests",
];

/// Short flags, with a name that nextest and every version of Cargo take in the same sense.
const SHORT: &[(char, &str)] = &[
    ('F', "--features"),
    ('Z', "-Z"),
    ('j', "-j"),
    ('m', "--manifest-path"),
    ('p', "--package"),
    ('q', "--quiet"),
    ('r', "--release"),
    ('v', "--verbose"),
];

#[derive(Clone, Debug)]
struct Argument {
    /// A known flag's long name, or any other word as it was written.
    name: OsString,
    value: Option<OsString>,
}

impl Argument {
    fn is_in(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.name == *name)
    }

    fn words(&self) -> Vec<OsString> {
        match &self.value {
            // Apart, it would be taken for a flag.
            Some(value) if value.as_encoded_bytes().starts_with(b"-") => {
                vec![[&*self.name, value].join(OsStr::new("="))]
            }
            value => std::iter::once(&self.name).chain(value).cloned().collect(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct CargoArgs {
    arguments: Vec<Argument>,
    /// What Cargo hands to the tests or the program, with the `--` if there was one.
    pub tail: Vec<OsString>,
}

impl CargoArgs {
    /// Whether `word` is one of the flags of Cargo's that are known here.
    pub(crate) fn knows(word: &OsStr) -> bool {
        split(word).iter().all(|flag| flag.is_in(WITH_VALUE) || flag.is_in(SWITCHES))
    }

    /// Whether the word after `word` is its value.
    pub(crate) fn awaits_value(word: &OsStr) -> bool {
        split(word).last().is_some_and(|flag| flag.is_in(WITH_VALUE) && flag.value.is_none())
    }

    pub(crate) fn is_test_target(word: &OsStr) -> bool {
        split(word).iter().any(|flag| flag.is_in(TEST_TARGETS))
    }

    /// Whether the flags choose targets as only `cargo test` can.
    pub fn chooses_tests(&self) -> bool {
        self.arguments.iter().any(|argument| argument.is_in(TEST_TARGETS))
    }

    /// Adds `word`, and takes its value from `rest` if it needs one.
    pub(crate) fn push(
        &mut self,
        word: OsString,
        rest: &mut Peekable<impl Iterator<Item = OsString>>,
    ) {
        for mut argument in split(&word) {
            if argument.is_in(WITH_VALUE) && argument.value.is_none() {
                argument.value = rest.next_if(|next| !next.as_encoded_bytes().starts_with(b"-"));
            }
            self.arguments.push(argument);
        }
    }

    pub fn add_switch(&mut self, name: &str) {
        self.arguments.push(Argument { name: name.into(), value: None });
    }

    /// The same, with the flag `name` once more for each of `values`.
    pub fn with(&self, name: &str, values: &[impl AsRef<OsStr>]) -> Self {
        let mut more = self.clone();
        let flag = |value: &_| Argument { name: name.into(), value: Some(OsString::from(value)) };
        more.arguments.extend(values.iter().map(flag));
        more
    }

    pub fn without(mut self, name: &str) -> Self {
        self.arguments.retain(|argument| argument.name != name);
        self
    }

    pub fn is_empty(&self) -> bool {
        self.arguments.is_empty() && self.tail.is_empty()
    }

    pub fn has(&self, name: &str) -> bool {
        self.arguments.iter().any(|argument| argument.name == name)
    }

    pub fn value(&self, name: &str) -> Option<&OsStr> {
        self.arguments.iter().rfind(|argument| argument.name == name)?.value.as_deref()
    }

    pub fn values(&self, name: &str) -> impl Iterator<Item = &OsStr> {
        let named = self.arguments.iter().filter(move |argument| argument.name == name);
        named.filter_map(|argument| argument.value.as_deref())
    }

    /// The words of the flags with these long names.
    pub fn only(&self, names: &[&str]) -> impl Iterator<Item = OsString> {
        self.arguments.iter().filter(|argument| argument.is_in(names)).flat_map(Argument::words)
    }

    /// The words before the tail, without the flags with these long names.
    pub fn except(&self, names: &[&str]) -> impl Iterator<Item = OsString> {
        self.arguments.iter().filter(|argument| !argument.is_in(names)).flat_map(Argument::words)
    }

    pub fn is_offline(&self) -> bool {
        self.has("--offline") || self.has("--frozen")
    }
}

/// Reads `--name=value`, and clusters such as `-qpname`.
fn split(word: &OsStr) -> Vec<Argument> {
    let argument = |name: &str, value: Option<&str>| Argument {
        name: name.into(),
        value: value.map(OsString::from),
    };
    let untouched = || vec![Argument { name: word.to_owned(), value: None }];
    let Some(text) = word.to_str().filter(|text| text.len() > 1 && text.starts_with('-')) else {
        return untouched();
    };
    if text.starts_with("--") {
        return match text.split_once('=') {
            Some((name, value)) if WITH_VALUE.contains(&name) => vec![argument(name, Some(value))],
            _ => untouched(),
        };
    }
    let mut flags = Vec::new();
    for (at, letter) in text.char_indices().skip(1) {
        let Some((_, name)) = SHORT.iter().find(|(short, _)| *short == letter) else {
            return untouched();
        };
        let rest = &text[at + 1..];
        if WITH_VALUE.contains(name) && !rest.is_empty() {
            flags.push(argument(name, Some(rest.strip_prefix('=').unwrap_or(rest))));
            break;
        }
        flags.push(argument(name, None));
    }
    flags
}
