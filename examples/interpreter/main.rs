//! An interpreter whose guest program gets coverage: `cargo run --example interpreter`.
//!
//! Nothing here has `#[probe]`. The parser inserts a probe for each statement and outcome of the
//! guest, the machine hits them, and the tools need not know the difference.

mod machine;
mod parser;

use probe_tools::CoverageTracker;

const FILE: &str = "collatz.guest";
const SOURCE: &str = include_str!("collatz.guest");

fn report() -> Result<String, String> {
    let program = parser::parse(FILE, SOURCE)?;
    let coverage = CoverageTracker::for_test();
    let output = machine::run(&program)?;

    let report = coverage.snapshot();
    let file = report.file(FILE).map_err(|error| error.to_string())?;
    Ok(format!("The guest printed {output:?}.\n\n{report}\n{}", file.annotated(SOURCE)))
}

fn main() -> Result<(), String> {
    print!("{}", report()?);
    Ok(())
}

#[test]
fn the_guest_s_source_is_annotated_with_its_counts() {
    let report = report().unwrap();
    let parts = [
        "The guest printed [6].",
        "11/12 (91.7%)",
        "5/6 (83.3%)",
        " 4 | 6   |     odd = n % 2",
        " 6 | 2   |         n = n * 3",
        "12 | 1 ~ | if steps > 100",
        "13 | 0 ! |     print n",
    ];
    for part in parts {
        assert!(report.contains(part), "no `{part}` in\n{report}");
    }
}
