//! `cargo probe`: coverage of a workspace that nobody annotated.

fn main() {}
