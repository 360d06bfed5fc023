use probe_core::probe;

#[probe]
fn unfinished(n: u8) -> u8 {
    let doubled = n * ;
    doubled
}

// The function still exists, so this call is not a second error.
pub fn caller() -> u8 {
    unfinished(1)
}

fn main() {}
