//! Puts off death by SIGINT or SIGTERM until the results are written.
//!
//! A handler may neither allocate nor start a thread, so a thread sleeps from the start. It needs
//! no file descriptor, takes no signal and is unknown to std.

use std::ffi::{c_int, c_uint, c_void};
use std::fs::File;
use std::os::fd::AsRawFd;
use std::ptr::{null, null_mut};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicI32, AtomicU32, AtomicU64};

const SIGINT: c_int = 2;
const SIGTERM: c_int = 15;
const SIG_DFL: usize = 0;
const SIG_SETMASK: c_int = 2;
const SA_RESTART: c_int = 0x1000_0000;
const LOCK_EX: c_int = 2;
/// The interrupted thread should run no further, but it may hold a lock that the writer needs.
const HOLD_MILLISECONDS: c_int = 1000;

type Mask = [u64; 16];
type Semaphore = [AtomicU64; 4];

/// glibc's `struct sigaction`. The default value is a signal's default action.
#[derive(Default)]
#[repr(C)]
pub struct Action {
    handler: usize,
    mask: Mask,
    flags: c_int,
    restorer: usize,
}

unsafe extern "C" {
    // glibc's other names for `sigaction` and `signal`, whose usual names the agent takes.
    fn __sigaction(number: c_int, new: *const Action, old: *mut Action) -> c_int;
    fn bsd_signal(number: c_int, handler: usize) -> usize;
    fn pthread_create(
        id: &mut usize,
        attributes: *const c_void,
        start: extern "C" fn(*mut c_void) -> *mut c_void,
        argument: *mut c_void,
    ) -> c_int;
    fn poll(files: *mut c_void, count: usize, milliseconds: c_int) -> c_int;
    safe fn pthread_sigmask(how: c_int, new: &Mask, old: &mut Mask) -> c_int;
    safe fn sem_init(semaphore: &Semaphore, is_shared: c_int, value: c_uint) -> c_int;
    safe fn sem_post(semaphore: &Semaphore) -> c_int;
    safe fn sem_wait(semaphore: &Semaphore) -> c_int;
    safe fn kill(process: u32, number: c_int) -> c_int;
    safe fn raise(number: c_int) -> c_int;
    safe fn flock(file: c_int, operation: c_int) -> c_int;
    safe fn __errno_location() -> *mut c_int;
}

static WAKE: Semaphore = [const { AtomicU64::new(0) }; 4];
static LAST_WORK: OnceLock<fn()> = OnceLock::new();
static PROCESS: AtomicU32 = AtomicU32::new(0);
static CAUGHT: AtomicI32 = AtomicI32::new(0);

/// Has `last_work` run before either signal kills the process, unless the program sets its action.
pub fn watch(last_work: fn()) {
    fn sleeper() {
        while sem_wait(&WAKE) != 0 {}
        LAST_WORK.get().inspect(|work| work());
        die_if_caught();
    }

    let numbers = [SIGINT, SIGTERM].into_iter().filter(|&number| handler_of(number) == SIG_DFL);
    LAST_WORK.get_or_init(|| last_work);
    PROCESS.store(std::process::id(), SeqCst);
    sem_init(&WAKE, 0, 0);
    if spawn(sleeper) {
        let action = Action { handler: ours(), flags: SA_RESTART, ..Action::default() };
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

    // The thread inherits the mask, so it never takes a signal that the program waits for.
    let mut mask = Mask::default();
    pthread_sigmask(SIG_SETMASK, &[!0; 16], &mut mask);
    // SAFETY: null asks for the default attributes, and `run` expects this argument.
    let has_started = unsafe { pthread_create(&mut 0, null(), run, work as *mut c_void) } == 0;
    pthread_sigmask(SIG_SETMASK, &mask, &mut Mask::default());
    has_started
}

/// A program that reaches its exit during the writing must still die of the signal.
pub fn die_if_caught() {
    let number = CAUGHT.load(SeqCst);
    if number != 0 {
        set(number, &Action::default());
        pthread_sigmask(SIG_SETMASK, &Mask::default(), &mut Mask::default());
        raise(number);
    }
}

/// Locks `file` until it is closed.
pub fn lock(file: &File) {
    flock(file.as_raw_fd(), LOCK_EX);
}

extern "C" fn handle(number: c_int) {
    // A handler that found ours by a system call of its own may pass the signal on.
    if handler_of(number) != ours() {
        return;
    }
    // SAFETY: the pointer is to this thread's `errno`.
    let errno = unsafe { *__errno_location() };
    // A forked child has no writer, and a second signal means that the user will not wait.
    let process = std::process::id();
    if process == PROCESS.load(SeqCst) && CAUGHT.compare_exchange(0, number, SeqCst, SeqCst).is_ok()
    {
        sem_post(&WAKE);
        // SAFETY: there are no files to point to.
        unsafe { poll(null_mut(), 0, HOLD_MILLISECONDS) };
    } else {
        set(number, &Action::default());
        kill(process, number);
    }
    // SAFETY: as above.
    unsafe { *__errno_location() = errno };
}

fn ours() -> usize {
    handle as extern "C" fn(c_int) as usize
}

fn handler_of(number: c_int) -> usize {
    let mut action = Action::default();
    // SAFETY: it only fills `action`.
    unsafe { __sigaction(number, null(), &mut action) };
    action.handler
}

fn set(number: c_int, action: &Action) {
    // SAFETY: the handler is the default or `handle`, which is async-signal-safe.
    unsafe { __sigaction(number, action, null_mut()) };
}

/// `sigaction`, with our handler shown as the default action. Libraries call the handler that they
/// replace, or refuse to replace one.
///
/// # Safety
/// As for the C function.
pub unsafe fn sigaction(number: c_int, new: *const Action, old: *mut Action) -> c_int {
    // SAFETY: the caller's pointers are null or valid, and a success has set the old handler.
    unsafe {
        let result = __sigaction(number, new, old);
        if result == 0 && !old.is_null() && (*old).handler == ours() {
            old.write(Action::default());
        }
        result
    }
}

/// `signal`, with our handler shown as the default action.
///
/// # Safety
/// As for the C function.
pub unsafe fn signal(number: c_int, handler: usize) -> usize {
    // SAFETY: the caller vouches for the handler.
    let old = unsafe { bsd_signal(number, handler) };
    if old == ours() { SIG_DFL } else { old }
}
