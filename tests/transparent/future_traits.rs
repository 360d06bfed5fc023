//! edition: 2024
//! Futures and closures keep every auto trait.
#![deny(warnings)]

use probe_core::probe;

use std::panic::{RefUnwindSafe, UnwindSafe};
use std::task::{Context, Waker};

fn all<T: Send + Sync + UnwindSafe + RefUnwindSafe>(value: T) -> T { value }

#[probe]
async fn sum(items: &[Option<u8>]) -> Option<u8> {
    let mut sum = 0;
    for item in items.iter().map(|item| *item) {
        sum += u8::max(item?, std::future::ready(1).await);
        if sum > 1 && std::future::ready(true).await { sum += std::future::ready(Some(1)).await? }
    }
    Some(sum)
}

#[probe]
fn run() -> String {
    let add = all(async |n: u8| n > 1 && sum(&[Some(n)]).await.is_some());
    let future = all(async move { (all(sum(&[Some(1), Some(2)])).await, add(2).await) });
    format!("{:?}", std::pin::pin!(future).poll(&mut Context::from_waker(Waker::noop())))
}

fn main() {
    println!("{}", run());
}
