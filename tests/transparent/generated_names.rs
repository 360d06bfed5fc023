//! edition: 2021
//! The items that the attribute adds to a body hide none of the user's.
#![forbid(unsafe_code)]

use probe_core::probe;

const __PROBE: u8 = 1;
static __PROBE_STORAGE: u8 = 2;
static __PROBE_CONSTRUCTOR: u8 = 3;

fn __probe_register() -> u8 {
    4
}

#[probe]
fn sum() -> u8 {
    __PROBE + __PROBE_STORAGE + __PROBE_CONSTRUCTOR + __probe_register()
}

fn main() {
    println!("{}", sum());
}
