//! Confines a program to a job.

use super::{Terms, link_of};
use crate::commands::job::Job;
use anyhow::Result;
use std::io::{self, PipeReader};
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::ptr::null_mut;
use std::time::Duration;
use windows_sys::Win32::System::JobObjects::{
    JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
};
use windows_sys::Win32::System::Pipes::PeekNamedPipe;
use windows_sys::Win32::System::SystemInformation::{GlobalMemoryStatusEx, MEMORYSTATUSEX};

pub struct Captive {
    pub child: Child,
    job: Job,
}

impl Captive {
    pub fn start(
        command: &mut Command,
        terms: Terms,
        pick: Option<String>,
        recordings: &Path,
    ) -> Result<Self> {
        // A crash shows no dialog, and the job ends if we are killed.
        let flags =
            JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION | JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        let job = Job::new(flags, terms.memory)?;
        let leave_pick = |id| pick.map_or(Ok(()), |it| std::fs::write(link_of(recordings, id), it));
        Ok(Self { child: job.start(command, true, leave_pick)?, job })
    }

    pub fn has_ended(&mut self) -> io::Result<bool> {
        Ok(self.child.try_wait()?.is_some())
    }

    /// Ends it and all that it has started.
    pub fn end(&mut self) -> io::Result<ExitStatus> {
        self.job.end();
        self.child.wait()
    }
}

/// Whether a read would return at once. Nothing can wait for an unnamed pipe, so this pauses.
pub fn is_readable(pipe: &PipeReader, wait: Duration) -> bool {
    let (pipe, mut ready) = (pipe.as_raw_handle(), 0);
    // SAFETY: the handle is open. The call fails once the pipe has no writer.
    let is_open =
        unsafe { PeekNamedPipe(pipe, null_mut(), 0, null_mut(), &mut ready, null_mut()) } != 0;
    if is_open && ready == 0 {
        std::thread::sleep(wait.min(Duration::from_millis(1)));
    }
    !is_open || ready > 0
}

/// In bytes.
pub fn physical_memory() -> u64 {
    let mut status =
        MEMORYSTATUSEX { dwLength: size_of::<MEMORYSTATUSEX>() as u32, ..Default::default() };
    // SAFETY: the structure tells its size.
    unsafe { GlobalMemoryStatusEx(&mut status) };
    status.ullTotalPhys
}
