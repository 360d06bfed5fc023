//! Holds a value of each type that has a view, and prints what the public API says of them.

#![allow(unused_variables)]

use probe_core::{
    Event, NodeKind, Outcome, Scope, Site, SourceSection, Tape, Tool, event, event_span, probe,
};
use probe_tools::{Profiler, profiler::Zone};
use std::hint::black_box;

#[probe]
fn sign(n: i32) -> i32 {
    match n {
        0 => 0,
        _ => if n < 0 && n > -9 { -1 } else { 1 },
    }
}

#[probe]
fn count_down(mut n: u32) {
    while n > 0 {
        n -= 1;
    }
    in_a_probed_function();
}

#[probe(only(functions))]
fn outer() {
    event!("shop", "item", "tea");
    inner(false);
    let _ = std::panic::catch_unwind(|| inner(true));
    let _span = event_span!("shop", "pay");
}

#[probe(only(functions))]
fn inner(fails: bool) {
    leaf();
    if fails {
        std::panic::resume_unwind(Box::new(()));
    }
}

#[probe(only(functions))]
fn leaf() {}

#[probe(only(functions))]
async fn waits() {
    let mut polls = 0;
    std::future::poll_fn(|_| {
        polls += 1;
        if polls == 1 { std::task::Poll::Pending } else { std::task::Poll::Ready(()) }
    })
    .await
}

#[inline(never)]
fn in_a_probed_function() {}

#[inline(never)]
fn ready() {}

fn inside(zone: Zone) -> usize {
    zone.children().map(|child| 1 + inside(child)).sum()
}

fn main() {
    count_down(3);

    let probes = probe_core::probes();
    let entry = |name| *probes.iter().find(|it| it.function().ends_with(name)).unwrap();
    let probe = entry("::sign");
    let (id, section) = (probe.id(), probe.section());
    let arm = *probes.iter().find(|it| it.site().outcome() == Some(Outcome::Arm(1))).unwrap();
    let site = arm.site().clone().with_label("hot");
    let no_section = SourceSection::NONE;
    let decision = probe_core::decisions()[0];
    let stray_id = unsafe { std::mem::transmute::<u32, probe_core::ProbeId>(4000) };
    let place = SourceSection::new("main.guest", (3, 1), (3, 10));
    let guest = probe_core::insert_probe(Site::new(NodeKind::Assign, "guest").with_section(place));
    println!("fact probe=#{id} {probe}");
    println!("fact arm=#{} {arm}", arm.id());
    println!("fact section={section}-{}:{}", section.end_line(), section.end_column());
    println!("fact probes={}", probe_core::probes().len());
    println!("fact guest=#{} {guest}", guest.id());
    for name in ["outer", "inner", "leaf"] {
        println!("fact {name}=#{} {}", entry(name).id(), entry(name));
    }

    let before = Scope::process().counts();
    (0..5).for_each(|_| _ = sign(0));
    (0..7).for_each(|_| guest.hit());
    let counts = Scope::process().counts().since(&before);

    let tape = Tape::new(10, || 5 << 32 | 7);
    let shared = tape.clone();
    let binding = Scope::process().add_tape_listener(
        move |it| it == probe,
        |_: &Event| {},
        move || shared.clone(),
    );
    sign(1);
    drop(binding);
    let mark = tape.marks_after(1).next().unwrap();

    let profiler = Profiler::new();
    profiler.install().unwrap();
    outer();
    let mut future = std::pin::pin!(waits());
    let mut context = std::task::Context::from_waker(std::task::Waker::noop());
    while future.as_mut().poll(&mut context).is_pending() {}
    let profile = profiler.snapshot();
    let thread = profile.threads().next().unwrap();
    let zone = thread.roots().next().unwrap();
    for (index, zone) in thread.zones().enumerate() {
        let (start, end, probe) = (zone.start().as_nanos(), zone.end().as_nanos(), zone.probe());
        let (inside, ending) = (inside(zone), zone.ending());
        let resumed = if zone.is_resumed() { ", resumed" } else { "" };
        let place = match probe.site().event_name() {
            Some(name) => format!("Event {name} at {} in {}", probe.section(), probe.function()),
            None => probe.to_string(),
        };
        let id = probe.id();
        println!("fact zone{index}={start}..{end} ns, #{id} {place}, {inside} inside, {ending}{resumed}");
    }

    // Zeros, two kinds of garbage, and pointers that lead back to themselves.
    let mut junk = [0, usize::MAX, usize::MAX / 3, 0].map(|word| vec![word; 1024]);
    let own_address = junk[3].as_ptr() as usize;
    junk[3].fill(own_address);
    let [zeros, ones, noise, loops] = junk.each_ref().map(|words| words.as_ptr() as usize);
    let unmapped = black_box(8usize);
    ready();
}
