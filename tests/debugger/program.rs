//! The code that the tests debug. They name its lines by their comments.

use probe_core::{event, event_span, probe};
use std::pin::Pin;
use std::task::{Context, Poll};

#[probe(values)]
pub fn double(n: u32) -> u32 {
    // blank
    let twice = n * 2; // twice
    twice + 1 - 1 // result
} // end

#[probe(values)]
pub fn sum(n: u32) -> u32 {
    let first = double(n); // first
    let second = double(first) + double(0); // second
    first + second // add
}

#[probe(values)]
pub fn descend(depth: u32, at_bottom: fn()) {
    if depth == 0 {
        at_bottom(); // bottom
        return; // return
    }
    descend(depth - 1, at_bottom); // deeper
    std::hint::black_box(depth); // back
}

#[probe(values)]
pub fn sign(n: i32) -> i32 {
    if n < 0 {
        -1
    } else if n == 0 {
        0
    } else {
        1
    }
}

#[probe]
pub fn around(work: impl FnOnce()) {
    work(); // work
    std::hint::black_box(()); // after
}

#[probe]
pub fn lend() {
    around(|| {
        double(1); // lent
        double(2); // lent again
    });
    std::hint::black_box(()); // taken back
}

#[probe(values)]
pub fn digit(text: &str) -> Result<u32, String> {
    text.parse().map_err(|_| format!("no digit in {text}")) // parse
}

#[probe(values)]
pub fn explode(code: u32) {
    let _tidy = Tidy;
    panic!("code {code}"); // panic
}

#[probe]
pub fn rethrow() {
    std::panic::resume_unwind(Box::new(())); // resume
}

struct Tidy;

#[probe]
impl Drop for Tidy {
    fn drop(&mut self) {
        std::hint::black_box(()); // tidy
    }
}

#[probe]
pub fn cache() {
    event!("cache", "miss", 7); // miss
    let _filling = event_span!("cache", "fill"); // fill
    event!("disk", "miss"); // disk
}

pub struct Left<T>(pub T);
pub struct Right;

#[probe]
impl<T> Left<T> {
    pub fn turn(&self) {}
}

#[probe]
impl Right {
    pub fn turn(&self) {}
}

/// Pending once.
#[derive(Default)]
pub struct Pause(bool);

impl Future for Pause {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        context.waker().wake_by_ref();
        if std::mem::replace(&mut self.0, true) { Poll::Ready(()) } else { Poll::Pending }
    }
}

macro_rules! hidden_pause {
    () => {
        Pause::default().await
    };
}

#[probe(values)]
pub async fn fetch(id: u32) -> u32 {
    Pause::default().await; // pause
    double(id) // fetched
}

#[probe(values)]
pub async fn task(id: u32) {
    hidden_pause!(); // hidden
    fetch(id).await; // fetch
    std::hint::black_box(id); // done
}

#[probe]
pub async fn secretive() {
    hidden_pause!();
    std::hint::black_box(()); // secret
}
