//! Sees a test program start threads and wait for processes.
//!
//! `cargo probe` has the linker send the program's calls of `pthread_create` and `waitpid` here.
//! Nothing is generic, since every test program would have to compile it again.

use super::owners::{self, GOES_BY_NAMES, PART, Part, Test};
use crate::recording::{self, format};
use crate::sys;
use crate::threads::Block;
use crate::threads::attachment::exclusively;
use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::{c_int, c_void};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

pub use std::ffi::c_int as Int;

/// Any pointer that is only passed on.
pub type Pointer = *mut c_void;
/// What a thread runs. A call of a `C-unwind` function would bar this crate from programs that abort.
pub type Routine = unsafe extern "C" fn(*mut c_void) -> *mut c_void;

static HAS_SEEN_A_TEST: AtomicBool = AtomicBool::new(false);
static RUNNING_HELPERS: AtomicUsize = AtomicUsize::new(0);

#[repr(C)]
struct Call {
    routine: Routine,
    argument: *mut c_void,
}

struct Start {
    call: Call,
    part: Part,
}

/// Has `create` start a thread that knows its part, and then calls `routine` with `argument`.
///
/// # Safety
///
/// `create` must be `pthread_create` with its other arguments, and all must be right for it.
pub unsafe fn create_thread(
    routine: Routine,
    argument: *mut c_void,
    create: &dyn Fn(Routine, *mut c_void) -> c_int,
) -> c_int {
    let Some(part) = part_of_new_thread() else { return create(routine, argument) };
    // SAFETY: the type has a size.
    let start = unsafe { System.alloc(Layout::new::<Start>()) }.cast::<Start>();
    if start.is_null() {
        return create(routine, argument);
    }
    // SAFETY: the memory is fresh.
    unsafe { start.write(Start { call: Call { routine, argument }, part }) };
    count_helper(part, 1);
    let error = create(run_thread, start.cast());
    if error != 0 {
        count_helper(part, -1);
        // SAFETY: no thread has got it.
        unsafe { System.dealloc(start.cast(), Layout::new::<Start>()) };
    }
    error
}

fn part_of_new_thread() -> Option<Part> {
    match PART.get() {
        Part::Harness => exclusively(|| {
            let owner = owners::new_owner();
            let record = recording::note(format::TEST, owner, &[0; 3])?;
            if !HAS_SEEN_A_TEST.swap(true, Relaxed) {
                sys::at_exit(let_helpers_end);
            }
            GOES_BY_NAMES.store(false, Relaxed);
            Some(Part::Test(Test { owner, start: sys::now(), record }))
        }),
        Part::Test(test) | Part::Helper(test) => Some(Part::Helper(test)),
        Part::Unknown | Part::Named(_) => None,
    }
}

/// It makes only calls that cannot panic. It then has no landing pads, and `pthread_exit` can pass.
unsafe extern "C" fn run_thread(start: *mut c_void) -> *mut c_void {
    // SAFETY: `create_thread` gave this thread a `Start`, and its caller vouched for the routine.
    let result = unsafe {
        let Call { routine, argument } = begin(start as *mut Start);
        routine(argument)
    };
    end();
    result
}

#[inline(never)]
unsafe extern "C" fn begin(start: *mut Start) -> Call {
    // SAFETY: the memory is this thread's, and came from `System`.
    let Start { call, part } = unsafe { start.read() };
    PART.set(part);
    // SAFETY: as above.
    unsafe { System.dealloc(start.cast(), Layout::new::<Start>()) };
    call
}

#[inline(never)]
extern "C" fn end() {
    match PART.get() {
        Part::Test(test) => {
            test.record[format::TEST_END].store(sys::now(), Relaxed);
            exclusively(|| Some(owners::give_name(test.owner)));
            Block::cancel_reservations(test.owner | format::HELPERS);
        }
        Part::Helper(test) => _ = test.record[format::HELPERS_END].fetch_max(sys::now(), Relaxed),
        _ => {}
    }
    count_helper(PART.get(), -1);
}

fn count_helper(part: Part, change: isize) {
    if let Part::Helper(test) = part {
        test.record[format::RUNNING_HELPERS].fetch_add(change as u64, Relaxed);
        RUNNING_HELPERS.fetch_add(change as usize, Relaxed);
    }
}

/// A scoped thread wakes its parent just before it ends, so it may outlast the last test.
extern "C" fn let_helpers_end() {
    for _ in 0..10 {
        if matches!(PART.get(), Part::Harness) && RUNNING_HELPERS.load(Relaxed) > 0 {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

/// Calls `wait`, which is `waitpid` for `child`, and records the child if it is the test's.
pub fn wait_for_child(child: c_int, wait: &dyn Fn() -> c_int) -> c_int {
    let (test, owner) = match PART.get() {
        Part::Test(test) => (test, test.owner),
        Part::Helper(test) => (test, test.owner | format::HELPERS),
        _ => return wait(),
    };
    // tokio, for one, collects abandoned children on whichever thread comes by.
    let is_own = child > 0 && sys::keeping_errno(|| sys::is_child_of_this_thread(child));
    let result = wait();
    if is_own && result == child {
        let words = [child as u64, test.start, sys::now()];
        exclusively(|| recording::note(format::CHILD, owner, &words));
    }
    result
}

/// Defines the functions that the linker's `--wrap` asks for.
#[doc(hidden)]
#[macro_export]
macro_rules! __probe_watch_spawning {
    () => {
        const _: () = {
            use $crate::__private::spawning::{
                Int, Pointer, Routine, create_thread, wait_for_child,
            };

            unsafe extern "C-unwind" {
                fn __real_pthread_create(_: Pointer, _: Pointer, _: Routine, _: Pointer) -> Int;
                fn __real_waitpid(_: Int, _: Pointer, _: Int) -> Int;
            }

            #[unsafe(no_mangle)]
            unsafe extern "C-unwind" fn __wrap_pthread_create(
                __probe_thread: Pointer,
                __probe_attributes: Pointer,
                __probe_routine: Routine,
                __probe_argument: Pointer,
            ) -> Int {
                unsafe {
                    create_thread(
                        __probe_routine,
                        __probe_argument,
                        &|__probe_run, __probe_data| {
                            __real_pthread_create(
                                __probe_thread,
                                __probe_attributes,
                                __probe_run,
                                __probe_data,
                            )
                        },
                    )
                }
            }

            #[unsafe(no_mangle)]
            unsafe extern "C-unwind" fn __wrap_waitpid(
                __probe_child: Int,
                __probe_status: Pointer,
                __probe_options: Int,
            ) -> Int {
                wait_for_child(__probe_child, &|| unsafe {
                    __real_waitpid(__probe_child, __probe_status, __probe_options)
                })
            }
        };
    };
}
