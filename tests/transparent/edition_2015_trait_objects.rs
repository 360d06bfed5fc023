//! edition: 2015
//! Bodies with bare trait objects and `try!` compile, and still raise the lints for them.
#![deny(warnings)]
#![allow(anonymous_parameters, deprecated)]

extern crate probe_core;
use probe_core::probe;

enum Value { Fn(u8) }

#[probe]
#[expect(bare_trait_objects)]
fn closures(text: &str) -> Result<u8, Box<::std::error::Error + Send + Sync>> {
    fn twice<F: Fn(u8) -> u8>(f: F, g: &Fn(u8) -> u8) -> u8 where F: Send + Fn(u8) -> u8 { f(g(1)) }
    trait Anonymous { fn take(&self, u8) {} }
    impl Anonymous for u8 {}
    let mut total = try!(text.parse::<u8>());
    let boxed: Box<Fn(u8) -> u8 + Send> = Box::new(|n| n + 1);
    let rooted: &::std::ops::Fn() -> Box<FnOnce() -> u8> = &|| Box::new(|| 2);
    let ranked: &for<'a> Fn(&'a u8) -> &'a u8 = &|n| n;
    let grouped = &(|| 3u8) as &(Fn() -> u8 + Sync);
    let modern: &dyn Fn() -> u8 = &|| 4;
    { let add: &mut FnMut(u8) = &mut |n| total += n; add(5); }
    let (Value::Fn(gen), dyn) = (Value::Fn(6), 7);
    gen.take(dyn);
    Ok(total + twice(|n| n, &*boxed) + rooted()() + *ranked(&1) + grouped() + modern() + gen + dyn)
}

#[probe]
mod bare {
    #![no_implicit_prelude]
    pub mod nested {
        pub fn sum(n: u8) -> u8 { let mut sum = 0; for i in 0..n { if i > 0 && i < 9 { sum += i } } sum }
    }
}

fn main() {
    println!("{:?} {} {}", closures("1").ok(), closures("x").is_err(), bare::nested::sum(4));
}
