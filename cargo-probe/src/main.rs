//! `cargo probe`: coverage, traces, profiles and breakpoints for a workspace that nobody annotated.

use cargo_probe::{cli, commands, status};

fn main() {
    let (command, cargo_args) = cli::parse(std::env::args_os().skip(1));
    status::choose_colour(cargo_args.value("--color"));
    status::set_quiet(cargo_args.has("--quiet"));
    let code = commands::execute(command, cargo_args).unwrap_or_else(|error| {
        status::error(format_args!("{error:#}"));
        1
    });
    std::process::exit(code);
}
