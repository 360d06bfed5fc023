//! What one zone round a tiny function costs the thread that runs it.
//!
//! Each contender has a process of its own, because in a shared one the memory that one frees
//! spares another its page faults. Rounds take turns between them. Every contender is checked to
//! have recorded, as far as it can say.

mod contenders;

use contenders::{ALL, Role, ZONES};
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Command, Stdio};

const ROUNDS: usize = 25;

/// Settings of glibc's allocator. The second spares every contender most of its page faults.
const MEMORY: [&str; 2] =
    ["", "glibc.malloc.trim_threshold=4000000000:glibc.malloc.mmap_threshold=33554432"];

fn main() -> io::Result<()> {
    if let Some(name) = std::env::args().nth(1) {
        return serve(&name);
    }
    let columns = [measure(MEMORY[0])?, measure(MEMORY[1])?];
    println!(
        "| | Nanoseconds | Over the fastest peer | With freed memory kept | Over the fastest peer |"
    );
    println!("|---|---|---|---|---|");
    for (row, (name, ..)) in ALL.iter().enumerate() {
        print!("| {name} |");
        for nanos in &columns {
            let peers = ALL.iter().zip(nanos).filter(|((_, role, _), _)| *role == Role::Peer);
            let fastest = peers.map(|(_, &nanos)| nanos).fold(f64::INFINITY, f64::min);
            print!(" {:.1} | {:.2} |", nanos[row], nanos[row] / fastest);
        }
        println!();
    }
    Ok(())
}

/// Runs a round of one contender for each line of input.
fn serve(name: &str) -> io::Result<()> {
    let contender = ALL.iter().find(|contender| contender.0 == name);
    let mut round = contender.ok_or_else(|| io::Error::other("no such contender"))?.2();
    for _ in io::stdin().lines() {
        println!("{}", round().as_nanos() as f64 / ZONES as f64);
    }
    Ok(())
}

/// Each contender's best round, in nanoseconds a zone.
fn measure(tunables: &str) -> io::Result<Vec<f64>> {
    let mut running = Vec::new();
    for (name, ..) in ALL {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(name).env("GLIBC_TUNABLES", tunables);
        running
            .push((command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?, f64::INFINITY));
    }
    for _ in 0..ROUNDS {
        for (child, best) in &mut running {
            writeln!(child.stdin.as_mut().expect("it is piped"))?;
            let mut line = String::new();
            BufReader::new(child.stdout.as_mut().expect("it is piped")).read_line(&mut line)?;
            *best = best.min(line.trim().parse().map_err(io::Error::other)?);
        }
    }
    running.into_iter().map(|(mut child, best)| child.wait().map(|_| best)).collect()
}
