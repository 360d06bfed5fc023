//! Puts off death by SIGINT or SIGTERM until the results are written.
//!
//! A handler may neither allocate nor start a thread, so a thread sleeps from the start. It needs
//! no file descriptor, takes no signal and is unknown to std.

use libc::{SIG_DFL, SIGINT, SIGTERM, c_int, c_void, sighandler_t, sigset_t};
use std::fs::File;
use std::mem::{MaybeUninit, zeroed};
use std::os::fd::AsRawFd;
use std::ptr::{null, null_mut};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI32, AtomicU32, Ordering::SeqCst};

/// The interrupted thread should run no further, but it may hold a lock that the writer needs.
const HOLD_MILLISECONDS: c_int = 1000;

// glibc's other names for `sigaction` and `signal`, whose usual names the agent takes.
unsafe extern "C" {
    fn __sigaction(number: c_int, new: *const libc::sigaction, old: *mut libc::sigaction) -> c_int;
    fn bsd_signal(number: c_int, handler: sighandler_t) -> sighandler_t;
}

static mut WAKE: MaybeUninit<libc::sem_t> = MaybeUninit::uninit();
static LAST_WORK: OnceLock<fn()> = OnceLock::new();
static PROCESS: AtomicU32 = AtomicU32::new(0);
static CAUGHT: AtomicI32 = AtomicI32::new(0);

/// Has `last_work` run before either signal kills the process, unless the program sets its action.
pub fn watch(last_work: fn()) {
    fn sleeper() {
        // SAFETY: `watch` initialised the semaphore before it started this thread.
        while unsafe { libc::sem_wait((&raw mut WAKE).cast()) } != 0 {}
        LAST_WORK.get().inspect(|work| work());
        die_if_caught();
    }

    if LAST_WORK.set(last_work).is_err() {
        return;
    }
    PROCESS.store(std::process::id(), SeqCst);
    // SAFETY: only the first call gets here, and nothing uses the semaphore yet.
    unsafe { libc::sem_init((&raw mut WAKE).cast(), 0, 0) };
    if spawn(sleeper) {
        let action = libc::sigaction { sa_sigaction: ours(), sa_flags: libc::SA_RESTART, ..default_action() };
        let numbers = [SIGINT, SIGTERM].into_iter().filter(|&number| handler_of(number) == SIG_DFL);
        numbers.for_each(|number| set(number, &action));
    }
}

/// Runs `work` on a thread that takes no signal and is unknown to std. False if it cannot.
pub fn spawn(work: fn()) -> bool {
    extern "C" fn run(work: *mut c_void) -> *mut c_void {
        // SAFETY: `spawn` made the pointer from this type.
        let work = unsafe { std::mem::transmute::<*mut c_void, fn()>(work) };
        work();
        null_mut()
    }

    // SAFETY: a set may be zeroed, null asks for the default attributes, and `run` expects this
    // argument.
    unsafe {
        let (mut all, mut mask): (sigset_t, sigset_t) = zeroed();
        libc::sigfillset(&mut all);
        // The thread inherits the mask, so it never takes a signal that the program waits for.
        libc::pthread_sigmask(libc::SIG_SETMASK, &all, &mut mask);
        let has_started = libc::pthread_create(&mut 0, null(), run, work as *mut c_void) == 0;
        libc::pthread_sigmask(libc::SIG_SETMASK, &mask, null_mut());
        has_started
    }
}

/// A program that reaches its exit during the writing must still die of the signal.
pub fn die_if_caught() {
    let number = CAUGHT.load(SeqCst);
    if number != 0 {
        set(number, &default_action());
        // SAFETY: a zeroed set is empty.
        unsafe {
            libc::pthread_sigmask(libc::SIG_SETMASK, &zeroed(), null_mut());
            libc::raise(number);
        }
    }
}

/// Locks `file` until it is closed.
pub fn lock(file: &File) {
    // SAFETY: it takes no pointers.
    unsafe { libc::flock(file.as_raw_fd(), libc::LOCK_EX) };
}

extern "C" fn handle(number: c_int) {
    // A handler that found ours by a system call of its own may pass the signal on.
    if handler_of(number) != ours() {
        return;
    }
    // A forked child has no writer, and a second signal means that the user will not wait.
    let process = std::process::id();
    let is_first = process == PROCESS.load(SeqCst)
        && CAUGHT.compare_exchange(0, number, SeqCst, SeqCst).is_ok();
    // SAFETY: each call is async-signal-safe, `watch` initialised the semaphore before it set this
    // handler, and `poll` has no files to read.
    unsafe {
        let errno = *libc::__errno_location();
        if is_first {
            libc::sem_post((&raw mut WAKE).cast());
            libc::poll(null_mut(), 0, HOLD_MILLISECONDS);
        } else {
            set(number, &default_action());
            libc::kill(process.cast_signed(), number);
        }
        *libc::__errno_location() = errno;
    }
}

fn ours() -> sighandler_t {
    handle as extern "C" fn(c_int) as sighandler_t
}

fn default_action() -> libc::sigaction {
    // SAFETY: zeros mean `SIG_DFL`, an empty mask and no flags.
    unsafe { zeroed() }
}

fn handler_of(number: c_int) -> sighandler_t {
    let mut action = default_action();
    // SAFETY: it only fills `action`.
    unsafe { __sigaction(number, null(), &mut action) };
    action.sa_sigaction
}

fn set(number: c_int, action: &libc::sigaction) {
    // SAFETY: the handler is the default or `handle`, which is async-signal-safe.
    unsafe { __sigaction(number, action, null_mut()) };
}

/// Takes the place of the C function, and shows our handler as the default action. Libraries call
/// the handler that they replace, or refuse to replace one.
#[cfg_attr(probe_in_program, unsafe(no_mangle))]
#[cfg_attr(not(probe_in_program), expect(dead_code, reason = "only the linker calls for it"))]
unsafe extern "C" fn sigaction(number: c_int, new: *const libc::sigaction, old: *mut libc::sigaction) -> c_int {
    // SAFETY: the caller's pointers are null or valid, and a success has set the old handler.
    unsafe {
        let result = __sigaction(number, new, old);
        if result == 0 && !old.is_null() && (*old).sa_sigaction == ours() {
            old.write(default_action());
        }
        result
    }
}

/// Takes the place of the C function, for the same reason.
#[cfg_attr(probe_in_program, unsafe(no_mangle))]
#[cfg_attr(not(probe_in_program), expect(dead_code, reason = "only the linker calls for it"))]
unsafe extern "C" fn signal(number: c_int, handler: sighandler_t) -> sighandler_t {
    // SAFETY: the caller vouches for the handler.
    let old = unsafe { bsd_signal(number, handler) };
    if old == ours() { SIG_DFL } else { old }
}
