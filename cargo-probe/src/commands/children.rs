//! This process's children. Only on Linux can they include orphans.

/// From now on, a descendant whose parent has ended becomes our child.
pub fn adopt_orphans() {
    // SAFETY: it takes no pointers.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1 as libc::c_ulong);
    }
}

#[cfg(target_os = "macos")]
pub fn list() -> Vec<libc::pid_t> {
    let mut ids = vec![0; 4096];
    let size = size_of_val(&*ids) as libc::c_int;
    // SAFETY: the list has the size given. The result is the number of its entries.
    let count = unsafe { libc::proc_listchildpids(libc::getpid(), ids.as_mut_ptr().cast(), size) };
    ids.truncate(count.max(0) as usize);
    ids
}

/// It is empty on a system that has no `/proc` like that of Linux.
#[cfg(not(target_os = "macos"))]
pub fn list() -> Vec<libc::pid_t> {
    let child = |entry: std::fs::DirEntry| {
        let id = entry.file_name().to_str()?.parse().ok()?;
        let stat = std::fs::read(entry.path().join("stat")).ok()?;
        // `id (name) state parent ...`, where the name may hold anything.
        let stat = String::from_utf8_lossy(&stat);
        let parent = stat.rsplit_once(')')?.1.split_whitespace().nth(1)?;
        (parent.parse() == Ok(std::process::id())).then_some(id)
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(child).collect()
}
