//! What one pass over a breakpoint costs when its condition is never true.

use anyhow::{Context, Result, ensure};
use probe_core::probe;
use probe_tools::Debugger;
use probe_tools::debugger::{Break, Place};
use std::hint::black_box;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

const ROUNDS: usize = 9;
const PASSES: u64 = 1_000_000;
const PASSES_UNDER_GDB: u64 = 3_000;
const NEVER: u64 = 987_654_321;

#[inline(never)]
fn plain(n: u64) -> u64 {
    n + 1
}

#[probe(values)]
#[inline(never)]
fn watched(n: u64) -> u64 {
    n + 1
}

#[probe(values)]
#[inline(never)]
fn bystander(n: u64) -> u64 {
    n + 1
}

fn main() -> Result<()> {
    if std::env::args().nth(1).is_some() {
        println!("nanoseconds {}", time(plain, PASSES_UNDER_GDB));
        return Ok(());
    }
    static FLAG: AtomicBool = AtomicBool::new(false);
    let on_flag = || Break::at(Place::function("watched")).when(|_| FLAG.load(Relaxed));
    let on_argument =
        || Break::at(Place::function("watched")).when(|hit| hit.parse("n") == Some(NEVER));
    let rows: [(&str, &dyn Fn() -> Result<f64>); 6] = [
        ("GDB, on an argument", &under_gdb),
        ("probe, on an argument", &|| under(Debugger::for_test(), on_argument(), watched)),
        ("probe, on a static", &|| under(Debugger::for_test(), on_flag(), watched)),
        ("probe, on an argument, with stacks", &|| {
            under(Debugger::for_test().with_stacks(), on_argument(), watched)
        }),
        ("Another function, meanwhile", &|| under(Debugger::for_test(), on_argument(), bystander)),
        ("That function with no tool", &|| Ok(time(bystander, PASSES))),
    ];
    let mut best = rows.map(|_| f64::INFINITY);
    for _ in 0..ROUNDS {
        for (best, (_, round)) in best.iter_mut().zip(rows) {
            *best = best.min(round()?);
        }
    }
    println!("| Condition | Nanoseconds a pass | GDB's over this |\n|---|---|---|");
    for ((name, _), nanos) in rows.iter().zip(best) {
        println!("| {name} | {nanos:.1} | {:.0} |", best[0] / nanos);
    }
    Ok(())
}

fn time(work: fn(u64) -> u64, passes: u64) -> f64 {
    let (work, start) = (black_box(work), Instant::now());
    (0..passes).for_each(|n| _ = black_box(work(n)));
    start.elapsed().as_nanos() as f64 / passes as f64
}

fn under(debugger: Debugger, request: Break, work: fn(u64) -> u64) -> Result<f64> {
    debugger.breakpoints().add(request)?;
    let nanos = time(work, PASSES);
    ensure!(debugger.breakpoints().list()[0].hits() == 0, "the condition was true");
    Ok(nanos)
}

fn under_gdb() -> Result<f64> {
    let condition = format!("break breakpoint_benchmark::plain if n == {NEVER}");
    let mut gdb = Command::new("gdb");
    gdb.args(["-nx", "-batch", "-ex", &condition, "-ex", "run", "--args"]);
    let output =
        gdb.arg(std::env::current_exe()?).arg("child").output().context("cannot run gdb")?;
    let printed = String::from_utf8(output.stdout)?;
    ensure!(printed.contains("Breakpoint 1 at"), "GDB set no breakpoint: {printed}");
    let figure = printed.lines().find_map(|line| line.strip_prefix("nanoseconds "));
    Ok(figure.with_context(|| format!("GDB stopped: {printed}"))?.parse()?)
}
