//! The tracer, captured values and the user's own events.

use probe_core::{EventKind, SyntaxTag, Tool, event, event_span, probe};
use probe_tools::{CoverageTracker, Filter, Tracer};
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

/// The entries, indented, without times, threads or this crate's name.
fn lines(tracer: &Tracer) -> Vec<String> {
    let line = |entry: &probe_tools::tracer::Entry| {
        format!("{}{entry}", "  ".repeat(entry.depth)).replace("tracer::", "")
    };
    tracer.snapshot().entries().iter().map(line).collect()
}

fn started(tracer: Tracer) -> Tracer {
    let tracer = tracer.current_thread();
    tracer.install().unwrap();
    tracer
}

#[probe(values)]
fn fibonacci(n: u32) -> u32 {
    if n < 2 {
        return n;
    }
    fibonacci(n - 1) + fibonacci(n - 2)
}

#[test]
fn a_known_call_tree_has_its_arguments_results_and_times() {
    let tracer = Tracer::for_test();
    fibonacci(2);
    let expected = [
        "-> fibonacci(n = 2)",
        "  -> fibonacci(n = 1)",
        "  <- fibonacci = 1",
        "  -> fibonacci(n = 0)",
        "  <- fibonacci = 0",
        "<- fibonacci = 1",
    ];
    assert_eq!(lines(&tracer), expected);
    assert!(tracer.snapshot().entries().is_sorted_by_key(|entry| entry.time));
    let text = tracer.to_string();
    let second: Vec<&str> = text.lines().nth(2).unwrap().split_whitespace().collect();
    assert!(second[0].ends_with('s') && second[1].starts_with('+'), "{text}");
    assert_eq!(second[3..], ["->", "tracer::fibonacci(n", "=", "1)"]);
}

#[test]
fn reports_group_calls_and_find_repeats_and_the_deepest_nesting() {
    let tracer = Tracer::for_test();
    fibonacci(4);
    let trace = tracer.snapshot();
    assert_eq!(
        trace.repeated_calls().to_string(),
        "7  tracer::fibonacci\n3    n = 1\n2    n = 0\n2    n = 2\n"
    );
    assert_eq!(
        trace.by_event().to_string(),
        "9  Enter\n9    tracer::fibonacci\n9  Return\n9    tracer::fibonacci\n"
    );
    assert!(
        trace
            .calls()
            .to_string()
            .starts_with("9  tracer::fibonacci\n3    n = 1\n3      from tracer::fibonacci\n")
    );
    let deepest = trace.deepest_nesting();
    let arguments: Vec<&str> =
        deepest.entries().iter().map(|entry| &entry.arguments[0].text[..]).collect();
    assert_eq!(arguments, ["4", "3", "2", "1"]);
    assert!(trace.matching(&Filter::new().function("other").unwrap()).entries().is_empty());
}

struct Opaque;

#[derive(Debug)]
struct Account(u32);

macro_rules! bail {
    ($error:expr) => {
        return Err($error.into())
    };
}

#[probe(values(skip(password)))]
impl Account {
    fn log_in(
        &self,
        (user, _): (&str, u8),
        password: &str,
        _handle: Opaque,
    ) -> Result<u32, Box<dyn std::error::Error>> {
        if user.is_empty() {
            bail!("no user");
        }
        Ok(password.parse::<u32>()? + self.0)
    }

    #[probe(values(skip(return)))]
    fn token(&mut self, #[cfg(any())] gone: u8) -> &mut u32 {
        &mut self.0
    }

    fn digits<T>(_unbounded: T, text: &str) -> impl Iterator<Item = u32> {
        text.chars().filter_map(|c| c.to_digit(10))
    }
}

#[test]
fn secrets_placeholders_and_hidden_error_returns() {
    let tracer = Tracer::for_test();
    let mut account = Account(1);
    assert_eq!(account.log_in(("u", 0), "41", Opaque).unwrap(), 42);
    account.log_in(("", 0), "", Opaque).unwrap_err();
    account.log_in(("u", 0), "x", Opaque).unwrap_err();
    *account.token() += Account::digits(1u8, "1a2").sum::<u32>();
    assert_eq!(account.0, 4);

    let lines = lines(&tracer);
    assert_eq!(
        lines[0],
        r#"-> Account::log_in(self = Account(1), user = "u", password = <skipped>, _handle = <Opaque>)"#
    );
    assert_eq!(lines[1], "<- Account::log_in = Ok(42)");
    assert_eq!(lines[3], r#"<- Account::log_in failed = Err("no user")"#);
    assert_eq!(lines[5], "<- Account::log_in failed = Err(ParseIntError { kind: InvalidDigit })");
    assert_eq!(lines[6], r#"-> Account::digits(_unbounded = <u8>, text = "1a2")"#);
    assert_eq!(
        lines[8..],
        ["-> Account::token(self = Account(1))", "<- Account::token = <skipped>"]
    );
    assert!(tracer.snapshot().calls().to_string().contains("2      self = Account(1)"));
}

#[probe(values)]
fn longer_than(limit: usize) -> impl Fn(&str) -> bool + Clone {
    move |text| text.len() > limit
}

#[probe(values)]
async fn cutter(limit: usize) -> impl FnOnce(&str) -> &str {
    move |text| &text[..limit]
}

#[tokio::test]
async fn a_returned_closure_keeps_its_signature() {
    let tracer = Tracer::for_test();
    let (is_long, cut) = (longer_than(2), cutter(1).await);
    assert_eq!(
        lines(&tracer),
        ["-> longer_than(limit = 2)", "<- longer_than", "-> cutter(limit = 1)", "<- cutter"]
    );
    assert_eq!((is_long("abc"), cut("abc")), (true, "a"));
}

/// Its `Debug` is probed, counts its calls, and never ends by itself.
struct Endless<'a>(&'a AtomicU32);

#[probe(values)]
impl fmt::Debug for Endless<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        assert_ne!(self.0.fetch_add(1, SeqCst), 9, "the tenth time");
        loop {
            f.write_str("é\n")?;
        }
    }
}

#[probe(values)]
fn take(_value: Endless) {}

#[test]
fn a_value_is_formatted_only_for_a_tracer_and_only_as_far_as_the_limit() {
    let formatted = AtomicU32::new(0);
    let _coverage = CoverageTracker::for_test();
    let _elsewhere =
        started(Tracer::new().with_filter(Filter::new().function(".*fibonacci").unwrap()));
    take(Endless(&formatted));
    assert_eq!(formatted.load(SeqCst), 0);

    let tracer = started(Tracer::new().with_value_limit(3));
    take(Endless(&formatted));
    take(Endless(&formatted));
    take(Endless(&AtomicU32::new(9)));
    assert_eq!(formatted.load(SeqCst), 2);
    assert_eq!(lines(&tracer)[..2], ["-> take(_value = é\\né…)", "<- take"]);
    assert_eq!(lines(&tracer)[4..], ["-> take(_value = <its Debug panicked>)", "<- take"]);
    assert!(tracer.snapshot().repeated_calls().groups.is_empty(), "cut values may differ");
}

#[probe(values)]
fn settle(mut n: u32) -> u32 {
    while n > 1 {
        let _round = event_span!("solver", "round", n);
        n /= 2;
        event!("solver", "halved");
    }
    assert_ne!(n, 0);
    n
}

#[test]
fn the_users_events_nest_and_can_be_asserted() {
    let tracer = Tracer::for_test();
    let failure = |name| {
        *catch_unwind(AssertUnwindSafe(|| tracer.assert_event(name)))
            .unwrap_err()
            .downcast::<String>()
            .unwrap()
    };
    catch_unwind(|| settle(0)).unwrap_err();
    assert_eq!(lines(&tracer), ["-> settle(n = 0)", "<- settle unwound"]);
    assert!(failure("solver:halved").starts_with("the event `solver:halved` did not happen"));
    assert!(failure("halved").starts_with("no event named `halved`"));

    tracer.clear();
    settle(2);
    let expected = [
        "-> settle(n = 2)",
        "  -> solver:round = 2",
        "    ** solver:halved",
        "  <- solver:round",
        "<- settle = 1",
    ];
    assert_eq!(lines(&tracer), expected);
    tracer.assert_event("solver:halved");
    let probe = tracer.snapshot().occurrences("solver:halved").next().unwrap().probe;
    assert!(probe.is_tagged(SyntaxTag::Label("solver")));
    let line = include_str!("tracer.rs").lines().nth(probe.section().line() as usize - 1).unwrap();
    assert_eq!(
        (probe.function(), line.trim()),
        ("tracer::settle", r#"event!("solver", "halved");"#)
    );
}

#[test]
fn the_entry_filter_and_processors_come_and_go() {
    let tracer = Tracer::for_test();
    let heard = Arc::new(Mutex::new(Vec::new()));
    let live = heard.clone();
    let processor = tracer.add_processor(move |entry| live.lock().unwrap().push(entry.kind));
    tracer.set_entry_filter(|entry| entry.value.as_ref().is_some_and(|value| value.text == "0"));
    fibonacci(2);
    drop(processor);
    tracer.remove_entry_filter();
    fibonacci(1);
    tracer.disable().unwrap();
    fibonacci(1);

    assert_eq!(*heard.lock().unwrap(), [EventKind::Return]);
    let mut depths = Vec::new();
    tracer.visit(|entry| depths.push(entry.depth));
    assert_eq!(depths, [1, 0, 0]);
    tracer.reset().unwrap();
    assert!(lines(&tracer).is_empty());
}

#[test]
fn past_the_memory_limit_the_oldest_entries_are_dropped_and_counted() {
    let tracer = started(Tracer::new().with_memory_limit(4096));
    fibonacci(10);
    let trace = tracer.snapshot();
    assert_eq!(trace.entries().len() as u64 + trace.dropped(), 2 * 177);
    assert!(size_of_val(trace.entries()) <= 4096);
    assert_eq!(lines(&tracer).last().unwrap(), "<- fibonacci = 55");
    let notice = format!("({} older entries were dropped", trace.dropped());
    assert!(
        trace.to_string().starts_with(&notice) && trace.calls().to_string().starts_with(&notice)
    );
}

#[test]
fn traced_statements_become_the_call_sites() {
    let filter = Filter::new().tag(SyntaxTag::Function).tag(SyntaxTag::Statement);
    let tracer = started(Tracer::new().with_filter(filter));
    fibonacci(2);
    let calls = tracer.snapshot().filtered(|entry| entry.is_call());
    let (entry, site) = (calls.entries()[0].probe, calls.entries()[1].call_site.unwrap());
    assert_eq!(site.section().line(), entry.section().line() + 4);
}

#[probe(values)]
async fn fetch(id: u32) -> Result<u32, Box<dyn std::error::Error + Send + Sync>> {
    tokio::task::yield_now().await;
    Ok(fibonacci(u32::from(u8::try_from(id)? % 2)))
}

#[test]
fn each_future_keeps_its_order_and_nesting_on_a_multi_threaded_runtime() {
    let tracer = Tracer::for_test();
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(3).build().unwrap();
    let tasks: Vec<_> =
        (250..260).map(|id| runtime.spawn(tracer.scope().wrap_future(fetch(id)))).collect();
    let results = tasks.into_iter().map(|task| runtime.block_on(task).unwrap());
    assert_eq!(results.filter(Result::is_ok).count(), 6);

    let trace = tracer.snapshot();
    let (fetches, others): (Vec<_>, Vec<_>) =
        trace.entries().iter().partition(|entry| entry.name() == "tracer::fetch");
    assert_eq!((fetches.len(), others.len()), (40, 12));
    assert!(
        others.iter().all(|entry| entry.depth == 1) && fetches.iter().all(|entry| entry.depth == 0)
    );
    for start in fetches.iter().filter(|entry| entry.is_call()) {
        let events: Vec<_> = fetches
            .iter()
            .filter(|entry| entry.call == start.call)
            .map(|entry| entry.kind)
            .collect();
        let last = if start.arguments[0].text.parse::<u8>().is_ok() {
            EventKind::Return
        } else {
            EventKind::ErrorReturn
        };
        assert_eq!(events, [EventKind::Enter, EventKind::Suspend, EventKind::Resume, last]);
    }
}

#[async_trait::async_trait]
trait Store {
    async fn get(&self, key: &str) -> Option<u32>;
}

#[async_trait::async_trait]
#[probe(values)]
impl Store for Account {
    async fn get(&self, key: &str) -> Option<u32> {
        Some(key.parse::<u32>().ok()? + self.0)
    }
}

#[tokio::test]
async fn values_are_seen_through_async_trait() {
    let tracer = Tracer::for_test();
    Account(1).get("2").await;
    assert_eq!(
        lines(&tracer),
        [
            r#"-> <Account as Store>::get(self = Account(1), key = "2")"#,
            "<- <Account as Store>::get = Some(3)"
        ]
    );
}
