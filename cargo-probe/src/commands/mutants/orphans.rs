//! Ends the processes that have left their tests' groups, as a daemon does. Only Linux can do this.

/// While it lives, the processes whose parents have ended become our children. Its drop ends them.
pub struct Orphanage(());

impl Orphanage {
    pub fn open() -> Self {
        // SAFETY: this request takes only a number.
        #[cfg(target_os = "linux")]
        unsafe {
            libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1 as libc::c_ulong)
        };
        Self(())
    }
}

impl Drop for Orphanage {
    fn drop(&mut self) {
        let is_orphan = |id: &libc::pid_t| {
            let about = std::fs::read_to_string(format!("/proc/{id}/status")).unwrap_or_default();
            let parent =
                about.lines().find_map(|line| line.strip_prefix("PPid:")?.trim().parse().ok());
            // SAFETY: it takes only a number. Our own helpers are in our session.
            parent == Some(std::process::id()) && unsafe { libc::getsid(*id) != libc::getsid(0) }
        };
        // SAFETY: each is our child, so its id cannot have gone to another process.
        let end = |id: &libc::pid_t| unsafe {
            libc::kill(*id, libc::SIGKILL) == 0 && libc::waitpid(*id, std::ptr::null_mut(), 0) > 0
        };
        loop {
            let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
            let ids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
            if ids.filter(is_orphan).filter(end).count() == 0 {
                return;
            }
        }
    }
}
