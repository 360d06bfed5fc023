//! The processes that have started this one.

use super::process::{TerminateProcess, parent_of};
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};

#[link(name = "kernel32")]
unsafe extern "system" {
    safe fn OpenProcess(access: u32, is_inherited: i32, id: u32) -> HandleOrNull;
}

/// The ids of this process and of its ancestors, up to the first that has ended.
pub(crate) fn lineage() -> impl Iterator<Item = u32> {
    const QUERY_LIMITED_INFORMATION: u32 = 0x1000;
    let parent = |&id: &u32| {
        let process = OwnedHandle::try_from(OpenProcess(QUERY_LIMITED_INFORMATION, 0, id)).ok()?;
        Some(parent_of(process.as_raw_handle()))
    };
    // An id that is used again can close a circle.
    std::iter::successors(Some(std::process::id()), parent).take(32)
}

pub(crate) fn end_process(id: u32, code: u32) {
    const TERMINATE: u32 = 1;
    if let Ok(process) = OwnedHandle::try_from(OpenProcess(TERMINATE, 0, id)) {
        // SAFETY: the handle is open.
        unsafe { TerminateProcess(process.as_raw_handle(), code) };
    }
}
