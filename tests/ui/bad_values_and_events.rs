use probe_core::{event, probe};

#[probe(values(skip(pasword)))]
fn misspelt(_password: &str) {}

#[probe(values(password))]
fn without_skip(_password: &str) {}

fn main() {
    event!("cache");
    event!(cache, read);
    event!("cache:read", "hit");
    misspelt("");
    without_skip("");
}
