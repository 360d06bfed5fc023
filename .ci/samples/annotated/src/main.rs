use probe_core::probe;
use probe_tools::CoverageTracker;

#[probe]
fn shipping(weight: u32) -> u32 {
    if weight > 10 { weight * 2 } else { 5 }
}

fn main() {
    let coverage = CoverageTracker::for_test();
    println!("costs {}", shipping(1) + shipping(21));
    coverage.assert_fully_covered("shipping");
}
