//! What a process can learn of itself and its relatives, and how it starts and ends them.

use super::{Handle, Null, check};
use crate::sys::zeroed;
use std::alloc::Layout;
use std::ffi::CStr;
use std::fs::File;
use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::time::Duration;

/// `STARTUPINFOW`, of which only the first field, its size, is set.
type Startup = [usize; if cfg!(target_pointer_width = "64") { 13 } else { 17 }];

#[link(name = "kernel32")]
unsafe extern "system" {
    safe fn GetCurrentProcess() -> Handle;
    safe fn GetCommandLineW() -> *const u16;
    fn GetModuleFileNameW(module: Null, path: *mut u16, size: u32) -> u32;
    fn GetEnvironmentVariableW(name: *const u16, value: *mut u16, size: u32) -> u32;
    fn SetStdHandle(stream: i32, handle: Handle) -> i32;
    fn CreateProcessW(
        program: *const u16,
        command_line: *mut u16,
        process_security: Null,
        thread_security: Null,
        inherits_handles: i32,
        flags: u32,
        environment: Null,
        folder: Null,
        startup: &Startup,
        started: *mut [usize; 4],
    ) -> i32;
    fn WaitForSingleObject(object: Handle, milliseconds: u32) -> u32;
    pub(super) fn TerminateProcess(process: Handle, code: u32) -> i32;
}

#[link(name = "ntdll")]
unsafe extern "system" {
    safe fn RtlDllShutdownInProgress() -> u8;
    fn NtQueryInformationProcess(
        process: Handle,
        class: i32,
        into: &mut [usize; 6],
        size: u32,
        written: Null,
    ) -> i32;
}

/// The most units that a path or a variable can have, with the zero at its end.
const LONGEST: usize = 1 << 15;

/// Calls `read` with the text that `fill` writes, which returns its length.
fn with_text<T>(
    fill: impl FnOnce(*mut u16, u32) -> u32,
    read: impl FnOnce(&[u16]) -> T,
) -> Option<T> {
    // Only the pages that are touched take memory.
    let start = zeroed(Layout::new::<[u16; LONGEST]>())?.cast::<u16>().as_ptr();
    let length = Some(fill(start, LONGEST as u32) as usize).filter(|&it| it < LONGEST)?;
    // SAFETY: the memory is ours, and has this length.
    Some(read(unsafe { std::slice::from_raw_parts(start, length) }))
}

fn with_program<T>(read: impl FnOnce(&[u16]) -> T) -> Option<T> {
    // SAFETY: the buffer has the size given.
    with_text(|path, size| unsafe { GetModuleFileNameW(None, path, size) }, read)
}

/// As much of `text` as fits into `buffer`.
fn to_utf8<'a>(text: &[u16], buffer: &'a mut [u8]) -> &'a [u8] {
    let mut length = 0;
    for character in char::decode_utf16(text.iter().copied()) {
        let character = character.unwrap_or(char::REPLACEMENT_CHARACTER);
        let Some(room) = buffer.get_mut(length..length + character.len_utf8()) else { break };
        length += character.encode_utf8(room).len();
    }
    &buffer[..length]
}

/// ASCII, with zeros after it.
fn to_units(text: &[u8]) -> [u16; 64] {
    std::array::from_fn(|index| text.get(index).copied().unwrap_or(0).into())
}

/// Reads an environment variable. Call it only before `main`, when no thread can change one.
pub(crate) fn with_variable<T>(name: &CStr, read: impl FnOnce(&[u8]) -> T) -> Option<T> {
    let name = to_units(name.to_bytes());
    // SAFETY: the name ends in a zero, and the buffer has the size given.
    let get = |value, size| unsafe { GetEnvironmentVariableW(name.as_ptr(), value, size) };
    // An empty value needs room for its zero, and a missing one none.
    (get(std::ptr::null_mut(), 0) > 0).then_some(())?;
    with_text(get, |value| read(to_utf8(value, &mut [0; 4096])))
}

/// The path of the running program, or nothing.
pub(crate) fn program_path(buffer: &mut [u8]) -> &[u8] {
    with_program(|path| to_utf8(path, buffer)).unwrap_or_default()
}

pub(crate) fn parent_id() -> u32 {
    parent_of(GetCurrentProcess())
}

/// It is 0 if the handle is not that of a process.
pub(super) fn parent_of(process: Handle) -> u32 {
    const BASIC_INFORMATION: i32 = 0;
    let mut about = [0; 6];
    let size = size_of_val(&about) as u32;
    // SAFETY: this is the size of `PROCESS_BASIC_INFORMATION`, whose last field is the parent's id.
    unsafe { NtQueryInformationProcess(process, BASIC_INFORMATION, &mut about, size, None) };
    about[5] as u32
}

/// Whether `ExitProcess` has ended the other threads.
pub(crate) fn is_exiting() -> bool {
    RtlDllShutdownInProgress() != 0
}

pub(crate) fn has_command_line(line: &str) -> bool {
    let own = GetCommandLineW();
    // SAFETY: no unit is read after the first that differs, as the zero at the end does.
    line.encode_utf16().chain([0]).enumerate().all(|(at, unit)| unsafe { *own.add(at) } == unit)
}

/// Runs this program with another, short command line, and without this process's handles.
pub(crate) fn run_again(line: &str, patience: Duration) -> io::Result<()> {
    const DETACHED_PROCESS: u32 = 8;
    let (mut line, mut startup, mut started) =
        (to_units(line.as_bytes()), Startup::default(), [0; 4]);
    startup[0] = size_of::<Startup>();
    // SAFETY: both texts end in a zero. `PROCESS_INFORMATION` fits, and starts with two handles.
    unsafe {
        let start = |program: &[u16]| {
            let (program, line, flags) = (program.as_ptr(), line.as_mut_ptr(), DETACHED_PROCESS);
            CreateProcessW(program, line, None, None, 0, flags, None, None, &startup, &mut started)
        };
        check(with_program(start).is_some_and(|result| result != 0))?;
        let [process, _thread] =
            [started[0], started[1]].map(|it| OwnedHandle::from_raw_handle(it as _));
        if WaitForSingleObject(process.as_raw_handle(), patience.as_millis() as u32) != 0 {
            TerminateProcess(process.as_raw_handle(), 1);
        }
    }
    Ok(())
}

/// # Safety
///
/// `file` must stay open for as long as anything is printed.
pub(crate) unsafe fn print_to(file: &File) -> io::Result<()> {
    const STD_OUTPUT_HANDLE: i32 = -11;
    // SAFETY: the caller vouches for the handle.
    check(unsafe { SetStdHandle(STD_OUTPUT_HANDLE, file.as_raw_handle()) } != 0)
}

/// Runs no destructor and no handler.
pub(crate) fn end_at_once(code: u32) -> ! {
    // SAFETY: the handle is always valid.
    unsafe { TerminateProcess(GetCurrentProcess(), code) };
    std::process::abort()
}
