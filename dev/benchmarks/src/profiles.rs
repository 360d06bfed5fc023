//! What `cargo probe profile` costs published programs, and whether it agrees with perf.

use crate::application::markdown;
use crate::programs::{cargo_probe, in_fresh_workspace, succeed};
use crate::published;
use anyhow::{Context, Result, ensure};
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

/// Each has a binary of its name, which reads a file of this many bytes.
pub const PROGRAMS: [(&str, &str, usize); 3] = [
    ("pulldown-cmark", "0.13.6", 30_000_000),
    ("zopfli", "0.8.3", 300_000),
    ("hexyl", "0.16.0", 10_000_000),
];
const ROUNDS: usize = 7;
const COMPARED: usize = 5;
/// Cargo starts the program through this, so that only the program is timed.
const STOPWATCH: &str = r#"target.'cfg(all())'.runner = ['bash', '-c', 'TIMEFORMAT=%3R; { time "$0" "$@" &>/dev/null; } 2>seconds']"#;

/// Functions with their percentages of self time, the largest first.
type Ranking = Vec<(String, f64)>;

pub fn report() -> Result<()> {
    succeed(Command::new("perf").arg("--version")).context("this benchmark needs perf")?;
    let (probe, cargo) = (cargo_probe()?, Path::new(env!("CARGO")));
    println!(
        "| Program | Plain | Profiled | Ratio | With `--time-all` | Of perf's top five, in ours |"
    );
    println!("{}|", "|---".repeat(6));
    let mut rankings = Vec::new();
    for (name, version, bytes) in PROGRAMS {
        let folder = published::copy(name, version)?;
        let (root, input) = (folder.path(), markdown(bytes)?);
        let end = (0..=bytes).rfind(|&end| input.is_char_boundary(end)).unwrap_or_default();
        fs::write(root.join("input.md"), &input[..end])?;
        let run = |program: &Path, words: &[&str]| -> Result<(f64, String)> {
            let mut command = in_fresh_workspace(program, root);
            command
                .env("CARGO_PROFILE_RELEASE_DEBUG", "2")
                .env("CARGO_PROFILE_RELEASE_STRIP", "false");
            let printed = succeed(command.args(words).args(["--config", STOPWATCH, "input.md"]))?;
            Ok((fs::read_to_string(root.join("seconds"))?.trim().parse()?, printed))
        };
        let (mut plain, mut seconds, mut tables) = (f64::INFINITY, f64::INFINITY, String::new());
        for _ in 0..ROUNDS {
            plain = plain.min(run(cargo, &["run", "--release"])?.0);
            let (time, table) = run(&probe, &["probe", "profile", "--top=all"])?;
            seconds = seconds.min(time);
            tables += &table;
        }
        let (full, _) = run(&probe, &["probe", "profile", "--time-all"])?;
        let ((ours, timed), program) = (read_tables(&tables)?, format!("target/release/{name}"));
        let perfs = sample(root, &program, &timed)?;
        let is_ours = |it: &&(String, f64)| ours.iter().take(COMPARED).any(|own| own.0 == it.0);
        let shared = perfs.iter().take(COMPARED).filter(is_ours).count();
        println!(
            "| {name} {version} | {plain:.3} s | {seconds:.3} s | **{:.2}** | {:.1} | {shared} |",
            seconds / plain,
            full / plain
        );
        rankings.push((name, ours, perfs));
    }
    println!("\n| Program | perf's top five | perf | probe | Our rank |\n{}|", "|---".repeat(5));
    for (name, ours, perfs) in rankings {
        for (function, share) in perfs.iter().take(COMPARED) {
            let rank = ours.iter().position(|it| it.0 == *function).context("a row is missing")?;
            println!(
                "| {name} | `{function}` | {share:.1}% | {:.1}% | {} |",
                ours[rank].1,
                rank + 1
            );
        }
    }
    Ok(())
}

/// The ranking over all rounds, as perf's is, and the functions of which every call was timed.
fn read_tables(tables: &str) -> Result<(Ranking, Vec<String>)> {
    let (mut shares, mut skipped) = (BTreeMap::<String, f64>::new(), Vec::new());
    for row in tables.lines() {
        let cells = Vec::from_iter(row.split("  ").map(str::trim).filter(|it| !it.is_empty()));
        let [_, _, _, _, share, .., function] = cells[..] else { continue };
        let Some(Ok(share)) = share.strip_suffix('%').map(str::parse::<f64>) else { continue };
        let name = without_generics(function.split(" (").next().unwrap_or(function));
        skipped.extend(function.contains("too short to time").then(|| name.clone()));
        *shares.entry(name).or_default() += share;
    }
    ensure!(!shares.is_empty(), "the tables have no rows:\n{tables}");
    let timed = shares.keys().filter(|name| !skipped.contains(name)).cloned().collect();
    Ok((rank(shares), timed))
}

fn rank(weights: BTreeMap<String, f64>) -> Ranking {
    let all: f64 = weights.values().sum();
    let mut ranking = Vec::from_iter(weights.into_iter().map(|it| (it.0, 100.0 * it.1 / all)));
    ranking.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranking
}

/// Samples the plain program, and gives each sample to the innermost of its frames, inlined or not,
/// that is `timed`.
fn sample(root: &Path, program: &str, timed: &[String]) -> Result<Ranking> {
    let mut samples = BTreeMap::<String, f64>::new();
    let perf = || {
        let mut perf = Command::new("perf");
        perf.current_dir(root);
        perf
    };
    for _ in 0..ROUNDS {
        let record =
            ["record", "-q", "-e", "cpu-clock", "-F", "2000", "--call-graph", "dwarf,32768"];
        succeed(perf().args(record).args([program, "input.md"]).stdout(Stdio::null()))?;
        for stack in succeed(perf().args(["script", "--inline", "-F", "ip,sym"]))?.split("\n\n") {
            let frames = stack.lines().filter_map(|line| line.trim().split_once(' '));
            let mut names = frames.map(|it| without_generics(it.1.trim_end_matches(" (inlined)")));
            if let Some(name) = names.find(|name| timed.contains(name)) {
                *samples.entry(name).or_default() += 1.0;
            }
        }
    }
    Ok(rank(samples))
}

/// The two tools spell generic arguments differently.
fn without_generics(name: &str) -> String {
    let (mut bare, mut depth) = (String::new(), 0);
    for letter in name.replace("::<", "<").chars() {
        match letter {
            '<' if depth > 0 || bare.ends_with(char::is_alphanumeric) => depth += 1,
            '>' if depth > 0 => depth -= 1,
            _ => bare.extend((depth == 0).then_some(letter)),
        }
    }
    bare
}
