//! Prints each workload's name and seconds, run at once on the given number of threads.

mod workloads;

// Unoptimised, a crate reuses the generic code of any that it links, so every build links this one.
use probe_core as _;
use std::hint::black_box;
use std::thread;
use std::time::Instant;

fn main() {
    let threads: usize = std::env::args().nth(1).map_or(1, |text| text.parse().expect("a number"));
    for (name, work, size) in workloads::ALL {
        let start = Instant::now();
        thread::scope(|scope| {
            for _ in 0..threads {
                scope.spawn(|| black_box(work(black_box(size))));
            }
        });
        println!("{name} {}", start.elapsed().as_secs_f64());
    }
    if std::env::var_os("EXPECTS_COUNTS").is_some() {
        assert_has_counts();
    }
}

fn assert_has_counts() {
    #[cfg(not(any(plain, probe_off)))]
    if probe_core::Scope::process().counts().iter().any(|(_, count)| count > 0) {
        return;
    }
    panic!("nothing was counted");
}
