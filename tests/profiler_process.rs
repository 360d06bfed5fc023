//! A profiler of the whole process, whose allocator is probed and holds a lock of its own.
//!
//! Each case runs in a child process, so that it is alone there and may end it.

mod profiler_support;
mod runtime_support;

use probe_core::{Tool, probe};
use probe_tools::{Filter, Profiler};
use profiler_support::consistent;
use runtime_support::{OnDrop, elsewhere};
use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

struct Locking(AtomicBool);

#[global_allocator]
static ALLOCATOR: Locking = Locking(AtomicBool::new(false));

#[probe]
fn under_the_lock() {}

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Locking {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        while self.0.swap(true, Ordering::Acquire) {
            std::thread::yield_now();
        }
        under_the_lock();
        self.0.store(false, Ordering::Release);
        // SAFETY: the caller's promises hold for `System` too.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the memory came from `System`.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[probe]
fn around(work: impl FnOnce()) {
    work();
}

/// Runs `case` in a child that runs only the calling test, and returns what that printed.
fn alone(case: fn()) -> Option<String> {
    if std::env::var_os("PROFILER_TEST_CHILD").is_some() {
        case();
        return None;
    }
    // Under an emulator, the system cannot start the program by itself.
    let runner = std::env::var("PROBE_TEST_RUNNER").unwrap_or_default();
    let program = std::env::current_exe().unwrap();
    let mut words =
        runner.split_whitespace().map(std::ffi::OsStr::new).chain([program.as_os_str()]);
    let mut child = Command::new(words.next().unwrap());
    child.args(words);
    child.args([std::thread::current().name().unwrap(), "--exact", "--nocapture"]);
    let output = child.env("PROFILER_TEST_CHILD", "1").output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success() && printed.contains("running 1 test"), "{printed}");
    Some(printed)
}

#[test]
fn calls_made_under_the_allocator_s_lock_are_recorded_while_snapshots_are_taken() {
    alone(|| {
        let profiler = Profiler::new();
        profiler.install().unwrap();
        let allocate = || around(|| (0..20_000).for_each(|n| drop(black_box(Box::new(n)))));
        let workers = [(); 2].map(|()| std::thread::spawn(allocate));
        while workers.iter().any(|worker| !worker.is_finished()) {
            profiler.snapshot();
        }
        let paths = profiler_support::paths(&consistent(profiler.snapshot()));
        assert!(paths.contains(&"around/under_the_lock 40000".to_owned()), "{paths:?}");
    });
}

#[test]
fn a_function_can_prove_short_under_the_allocator_s_lock() {
    alone(|| {
        let profiler = Profiler::new().adaptive().aggregate();
        profiler.install().unwrap();
        let allocate = || around(|| (0..20_000).for_each(|n| drop(black_box(Box::new(n)))));
        let is_skipped = (0..500).any(|_| {
            let workers = [(); 2].map(|()| std::thread::spawn(allocate));
            workers.into_iter().for_each(|worker| worker.join().unwrap());
            profiler.snapshot().function("under_the_lock").unwrap().skipped_calls() > 0
        });
        assert!(is_skipped, "{profiler}");
    });
}

#[test]
fn thread_local_destructors_are_recorded_on_their_own_threads() {
    alone(|| {
        thread_local!(static LAST_WORDS: OnDrop<fn()> = OnDrop(|| around(|| ())));
        let profiler = Profiler::new().with_filter(Filter::new().function(".*::around").unwrap());
        profiler.install().unwrap();
        for _ in 0..3 {
            elsewhere(|| LAST_WORDS.with(|_| around(|| around(|| ()))));
        }
        let timelines = profiler_support::timelines(&consistent(profiler.snapshot()));
        assert_eq!(timelines, ["around(around) around"; 3]);
    });
}

#[cfg(target_os = "linux")]
#[test]
fn aggregate_memory_grows_with_neither_calls_nor_short_threads() {
    fn resident_kilobytes() -> u64 {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
        line.split_whitespace().next().unwrap().parse().unwrap()
    }
    unsafe extern "C" {
        fn prctl(option: std::ffi::c_int, ...) -> std::ffi::c_int;
    }
    const PR_SET_THP_DISABLE: std::ffi::c_int = 41;
    alone(|| {
        // The system may fill up a large page at any time, which is more than the limit below.
        // SAFETY: this request takes only numbers.
        unsafe { prctl(PR_SET_THP_DISABLE, 1_usize, 0_usize, 0_usize, 0_usize) };
        let profiler = Profiler::new().aggregate();
        profiler.install().unwrap();
        let short_thread = |_| elsewhere(|| (0..20).for_each(|_| around(|| ())));
        (0..100).for_each(short_thread);
        let before = resident_kilobytes();
        (0..10_000).for_each(short_thread);
        let grown = resident_kilobytes().saturating_sub(before);
        assert!(grown < 2000, "grew by {grown} kB");
        assert_eq!(profiler_support::calls(&profiler.snapshot(), "around"), 10_100 * 20);
    });
}

// On Windows, `process::exit` runs no such handler.
#[cfg(unix)]
#[test]
fn an_atexit_handler_sees_the_call_that_ended_the_process() {
    static PROFILER: std::sync::LazyLock<Profiler> = std::sync::LazyLock::new(Profiler::new);
    unsafe extern "C" {
        safe fn atexit(handler: extern "C" fn()) -> std::ffi::c_int;
    }
    extern "C" fn report() {
        let profile = consistent(PROFILER.snapshot());
        eprintln!(
            "open: {}",
            profile.function("around").unwrap().ended(probe_tools::profiler::Ending::Open)
        );
    }
    let printed = alone(|| {
        PROFILER.install().unwrap();
        atexit(report);
        around(|| std::process::exit(0));
    });
    assert!(printed.unwrap().contains("open: 1\n"));
}
