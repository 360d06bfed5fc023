//! What one zone round a tiny function costs the thread that runs it.
//!
//! Run `cargo run --release` in this folder. Rounds take turns between the contenders. Every
//! contender is checked to have recorded, as far as it can say.

mod contenders;

use contenders::{Role, ZONES};

const ROUNDS: usize = 25;

fn main() {
    let mut results: Vec<_> = contenders::all().into_iter().map(|it| (it, Vec::new())).collect();
    for _ in 0..ROUNDS {
        for (contender, nanos) in &mut results {
            nanos.push((contender.round)().as_nanos() as f64 / ZONES as f64);
        }
    }
    results.iter_mut().for_each(|(_, nanos)| nanos.sort_by(f64::total_cmp));

    println!("Nanoseconds a zone, and as a part of the fastest peer's; {ROUNDS} rounds of {ZONES}");
    println!("{:26}{:>14}{:>14}", "", "best", "median");
    for (contender, nanos) in &results {
        print!("{:26}", contender.name);
        for rank in [0, ROUNDS / 2] {
            let peers = results.iter().filter(|(contender, _)| contender.role == Role::Peer);
            let fastest = peers.map(|(_, nanos)| nanos[rank]).fold(f64::INFINITY, f64::min);
            print!("{:8.1}{:6.2}", nanos[rank], nanos[rank] / fastest);
        }
        println!();
    }
}
