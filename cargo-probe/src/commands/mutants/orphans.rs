//! Ends the processes that have left their tests' groups, as a daemon does. Only Linux can do this.

use crate::commands::children;

/// While it lives, the processes whose parents have ended become our children. Its drop ends them.
pub struct Orphanage(());

impl Orphanage {
    pub fn open() -> Self {
        children::adopt_orphans();
        Self(())
    }
}

impl Drop for Orphanage {
    fn drop(&mut self) {
        // SAFETY: it takes only a number. Our own helpers are in our session.
        let is_orphan = |id: &libc::pid_t| unsafe { libc::getsid(*id) != libc::getsid(0) };
        // SAFETY: each is our child, so its id cannot have gone to another process.
        let end = |id: &libc::pid_t| unsafe {
            libc::kill(*id, libc::SIGKILL) == 0 && libc::waitpid(*id, std::ptr::null_mut(), 0) > 0
        };
        while children::list().into_iter().filter(is_orphan).filter(end).count() > 0 {}
    }
}
