//! Finds out why a spelling checker is slow.
//!
//! `cargo run --release --example profile` prints the table and the call tree. With `-- chrome`,
//! `-- folded` or `-- flamegraph` it prints that export.

use probe_tools::{Profile, Profiler, Tool, event, event_span, probe};

#[probe(only(functions))]
fn distance(from: &str, to: &str) -> usize {
    let mut row: Vec<usize> = (0..=to.len()).collect();
    for (done, a) in from.bytes().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], done + 1);
        for (at, b) in to.bytes().enumerate() {
            let best = (diagonal + cost(a, b)).min(row[at] + 1).min(row[at + 1] + 1);
            diagonal = std::mem::replace(&mut row[at + 1], best);
        }
    }
    row[to.len()]
}

/// So short that the profile warns of it.
#[probe(only(functions))]
fn cost(a: u8, b: u8) -> usize {
    usize::from(a != b)
}

#[probe(only(functions))]
fn correct<'a>(word: &str, dictionary: &[&'a str]) -> Option<&'a str> {
    event!("spelling", "word", word);
    dictionary.iter().copied().min_by_key(|known| distance(word, known))
}

#[probe(only(functions))]
fn check(text: &str) -> Vec<&'static str> {
    let dictionary: Vec<_> = {
        let _loading = event_span!("spelling", "load");
        "where did all the time go while this program ran".split(' ').collect()
    };
    text.split(' ').filter_map(|word| correct(word, &dictionary)).collect()
}

fn profile() -> Profile {
    let profiler = Profiler::new();
    profiler.install().expect("the profiler is new");
    let texts = ["wher did teh tyme goo", "whyle thiss progrem rann"];
    let workers = texts.map(|text| std::thread::spawn(|| check(text)));
    for worker in workers {
        worker.join().expect("checking does not panic");
    }
    profiler.snapshot()
}

fn main() {
    let profile = profile();
    match std::env::args().nth(1).as_deref() {
        Some("chrome") => print!("{}", profile.chrome_trace()),
        Some("folded") => print!("{}", profile.folded()),
        Some("flamegraph") => print!("{}", profile.flamegraph()),
        _ => print!("{profile}\n{}", profile.call_tree()),
    }
}

#[test]
fn every_word_is_compared_with_the_whole_dictionary() {
    assert_eq!(profile().function("distance").unwrap().calls(), 9 * 10);
}
