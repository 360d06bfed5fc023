//! A process and all that it starts, which Windows can limit and end as one.

use crate::cargo;
use anyhow::{Context, Result};
use std::io;
use std::os::windows::io::{AsRawHandle, HandleOrInvalid, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};
use std::ptr::null;
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, TH32CS_SNAPTHREAD, THREADENTRY32, Thread32First, Thread32Next,
};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT, JOB_OBJECT_LIMIT_PROCESS_MEMORY,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
    SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED, OpenThread, ResumeThread, THREAD_SUSPEND_RESUME,
};

pub struct Job(OwnedHandle);

impl Job {
    /// `memory` is in bytes, for each process.
    pub fn new(flags: JOB_OBJECT_LIMIT, memory: Option<u64>) -> io::Result<Self> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags =
            flags | memory.map_or(0, |_| JOB_OBJECT_LIMIT_PROCESS_MEMORY);
        limits.ProcessMemoryLimit = memory.unwrap_or(0).try_into().unwrap_or(usize::MAX);
        // SAFETY: the handle is new, and the limits have the class and the size given.
        unsafe {
            let job = own(HandleOrNull::from_raw_handle(CreateJobObjectW(null(), null())))?;
            let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
            let limits = (&raw const limits).cast();
            check(SetInformationJobObject(job.as_raw_handle(), class, limits, size))?;
            Ok(Self(job))
        }
    }

    /// `prepare` gets the id of the process before any of its code has run.
    pub fn start(
        &self,
        command: &mut Command,
        outlives_ctrl_c: bool,
        prepare: impl FnOnce(u32) -> io::Result<()>,
    ) -> Result<Child> {
        let group = if outlives_ctrl_c { CREATE_NEW_PROCESS_GROUP } else { 0 };
        let child = command.creation_flags(CREATE_SUSPENDED | group).spawn();
        let mut child = child.with_context(|| cargo::cannot_start(command))?;
        // SAFETY: both handles are open.
        let joined =
            unsafe { AssignProcessToJobObject(self.0.as_raw_handle(), child.as_raw_handle()) };
        let started =
            check(joined).and_then(|()| prepare(child.id())).and_then(|()| resume(&child));
        if started.is_err() {
            let _ = child.kill();
        }
        started.context("cannot start a program in a job").map(|()| child)
    }

    pub fn end(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }
}

/// The standard library does not give out the handle of the first thread.
fn resume(child: &Child) -> io::Result<()> {
    let mut entry =
        THREADENTRY32 { dwSize: size_of::<THREADENTRY32>() as u32, ..Default::default() };
    // SAFETY: each handle is new, and the entry tells its size.
    unsafe {
        let threads = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
        let threads = own(HandleOrInvalid::from_raw_handle(threads))?;
        check(Thread32First(threads.as_raw_handle(), &mut entry))?;
        while entry.th32OwnerProcessID != child.id() {
            check(Thread32Next(threads.as_raw_handle(), &mut entry))?;
        }
        let thread = OpenThread(THREAD_SUSPEND_RESUME, 0, entry.th32ThreadID);
        let thread = own(HandleOrNull::from_raw_handle(thread))?;
        check((ResumeThread(thread.as_raw_handle()) != u32::MAX).into())
    }
}

fn own(handle: impl TryInto<OwnedHandle>) -> io::Result<OwnedHandle> {
    handle.try_into().map_err(|_| io::Error::last_os_error())
}

fn check(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
