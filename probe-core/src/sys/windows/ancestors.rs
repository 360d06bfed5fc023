//! The processes that have started this one.

use super::Handle;
use super::process::{TerminateProcess, parent_of};
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};

#[link(name = "kernel32")]
unsafe extern "system" {
    safe fn OpenProcess(access: u32, is_inherited: i32, id: u32) -> HandleOrNull;
    fn GetProcessTimes(
        process: Handle,
        start: &mut u64,
        end: &mut u64,
        kernel: &mut u64,
        user: &mut u64,
    ) -> i32;
}

/// The ids of this process and of its ancestors, up to the first that has ended.
pub(crate) fn lineage() -> impl Iterator<Item = u32> {
    let own = start_and_parent(std::process::id());
    // An id that a younger process has is no longer the parent's.
    let parent =
        |&(_, start, id): &(u32, u64, u32)| start_and_parent(id).filter(|it| it.1 <= start);
    std::iter::successors(own, parent).take(32).map(|(id, ..)| id)
}

/// The id itself, when its process started, and the id of its parent.
fn start_and_parent(id: u32) -> Option<(u32, u64, u32)> {
    const QUERY_LIMITED_INFORMATION: u32 = 0x1000;
    let process = OwnedHandle::try_from(OpenProcess(QUERY_LIMITED_INFORMATION, 0, id)).ok()?;
    let (process, mut start) = (process.as_raw_handle(), 0);
    // SAFETY: the handle is open.
    let is_known = unsafe { GetProcessTimes(process, &mut start, &mut 0, &mut 0, &mut 0) } != 0;
    is_known.then(|| (id, start, parent_of(process)))
}

pub(crate) fn end_process(id: u32, code: u32) {
    const TERMINATE: u32 = 1;
    if let Ok(process) = OwnedHandle::try_from(OpenProcess(TERMINATE, 0, id)) {
        // SAFETY: the handle is open.
        unsafe { TerminateProcess(process.as_raw_handle(), code) };
    }
}
