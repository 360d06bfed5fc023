use probe_core::probe;

#[probe]
pub struct Point;

#[probe]
pub const LIMIT: u8 = 1;

pub trait Shape {
    #[probe]
    fn area(&self);
}

#[probe]
pub mod outer {
    #[probe(skip, only(functions))]
    pub fn inner() {}
}

fn main() {}
