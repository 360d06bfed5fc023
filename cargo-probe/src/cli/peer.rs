//! The flags of cargo-llvm-cov that are none of ours. Each gets an answer, and none goes to Cargo.

/// The commands that it has too.
pub const COMMANDS: &[&str] =
    &["test", "nextest", "nextest-archive", "run", "report", "show-env", "clean"];

/// Its spellings of `--include-tests`.
pub const INCLUDE_TESTS: [&str; 2] =
    ["no-default-ignore-filename-regex", "disable-default-ignore-filename-regex"];

#[derive(Clone, Copy)]
pub enum Answer {
    /// What it asks for always happens, or is not needed.
    Accepted,
    /// It would only change how the report looks.
    Ignored(&'static str),
    Refused(&'static str),
}

pub struct Flag {
    pub name: &'static str,
    pub takes_value: bool,
    pub answer: Answer,
}

const fn switch(name: &'static str, answer: Answer) -> Flag {
    Flag { name, takes_value: false, answer }
}

const fn with_value(name: &'static str, answer: Answer) -> Flag {
    Flag { name, takes_value: true, answer }
}

const FLAGS: &[Flag] = &[
    switch("--branch", Answer::Accepted),
    switch("--continuous-mode", Answer::Accepted),
    switch("--doctests", Answer::Accepted),
    switch("--hide-instantiations", Answer::Accepted),
    switch("--mcdc", Answer::Accepted),
    switch("--no-rustc-wrapper", Answer::Accepted),
    switch("--profraw-only", Answer::Accepted),
    with_value("--failure-mode", Answer::Accepted),
    with_value("--nextest-archive-file", Answer::Accepted),
    with_value("--object", Answer::Accepted),
    switch("--show-instantiations", Answer::Ignored("a generic function's instances add up")),
    switch("--skip-functions", Answer::Ignored("for a smaller file, write --summary-only")),
    with_value("--coverage-watermark", Answer::Ignored("the colours change at 90% and 75%")),
    switch(
        "--coverage-host-only",
        Answer::Refused("write --include-build-script instead, without --target"),
    ),
    switch(
        "--include-ffi",
        Answer::Refused("only Rust is measured, so remove it, and use gcov or llvm-cov for C"),
    ),
];

pub fn find(name: &str) -> Option<&'static Flag> {
    FLAGS.iter().find(|flag| flag.name == name)
}
