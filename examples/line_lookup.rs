//! Finds the probes of a line: `cargo run --example line_lookup [LINE]`.

use probe_tools::{LineToProbesMap, Tool, probe};
use std::error::Error;

#[probe]
#[expect(dead_code, reason = "a line has its probes whether or not it runs")]
fn first_word(text: &str) -> Option<&str> {
    let end = text.find(' ')?;
    Some(&text[..end])
}

fn describe(line: u32) -> Result<String, Box<dyn Error>> {
    let map = LineToProbesMap::new();
    map.install()?;

    let file = map.resolve_file("line_lookup.rs")?;
    let Some(first) = map.find_first_probe((file, line)) else {
        return Ok(format!("Line {line} has no probe. These have:\n{map}"));
    };
    let mut text = format!("Line {line} is in {}:\n", first.function());
    for probe in map.find_probes((file, line)) {
        text += &format!("  {probe}\n");
    }
    Ok(text)
}

fn main() -> Result<(), Box<dyn Error>> {
    let line = std::env::args().nth(1).map_or(Ok(9), |line| line.parse());
    print!("{}", describe(line.map_err(|_| "the argument must be a line number")?)?);
    Ok(())
}

#[test]
fn a_line_with_a_question_mark_has_three_probes() {
    let expected = "\
Line 9 is in line_lookup::first_word:
  Let at examples/line_lookup.rs:9:5 in line_lookup::first_word
  Unwrapped at examples/line_lookup.rs:9:29 in line_lookup::first_word
  Propagated at examples/line_lookup.rs:9:29 in line_lookup::first_word
";
    assert_eq!(describe(9).unwrap().replace('\\', "/"), expected);
}

#[test]
fn a_line_without_probes_gets_the_whole_map() {
    let expected = "\
Line 12 has no probe. These have:
examples/line_lookup.rs
   8 | 1 Function
   9 | 5 Let, 29 Unwrapped, 29 Propagated
  10 | 5 Call
";
    assert_eq!(describe(12).unwrap().replace('\\', "/"), expected);
}
