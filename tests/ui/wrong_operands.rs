use probe_core::probe;

#[probe]
fn not_iterable(n: u8) {
    for _ in n {}
}

#[probe]
fn not_fallible(n: u8) -> Option<u8> {
    Some(n?)
}

#[probe]
async fn not_a_future(n: u8) {
    n.await;
}

fn main() {}
