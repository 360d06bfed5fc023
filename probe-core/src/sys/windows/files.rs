//! Opens files by name. The standard library would allocate for each path.

use super::{Null, check};
use crate::sys::StackText;
use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Seek, SeekFrom};
use std::os::windows::io::{HandleOrInvalid, OwnedHandle};
use std::ptr;

const GENERIC_READ_WRITE: u32 = 0xc000_0000;
const CREATE_NEW: u32 = 1;
const OPEN_EXISTING: u32 = 3;
const TRUNCATE_EXISTING: u32 = 5;

#[link(name = "kernel32")]
unsafe extern "system" {
    fn CreateFileW(
        path: *const u16,
        access: u32,
        sharing: u32,
        security: Null,
        disposition: u32,
        flags: u32,
        template: Null,
    ) -> HandleOrInvalid;
    fn GetFullPathNameW(path: *const u16, size: u32, full: *mut u16, name: *mut *mut u16) -> u32;
    fn MoveFileExW(from: *const u16, to: *const u16, flags: u32) -> i32;
}

pub(crate) fn file_size_limit() -> u64 {
    u64::MAX
}

pub(crate) fn create_new(path: &str) -> io::Result<File> {
    open(path, GENERIC_READ_WRITE, CREATE_NEW)
}

/// The file can be mapped too.
pub(crate) fn open_to_append(path: &str) -> io::Result<File> {
    let mut file = open(path, GENERIC_READ_WRITE, OPEN_EXISTING)?;
    file.seek(SeekFrom::End(0)).map(|_| file)
}

pub(crate) fn metadata(path: &str) -> io::Result<Metadata> {
    open(path, 0, OPEN_EXISTING)?.metadata()
}

/// Cuts a file to no bytes. `path` ends in a zero byte.
pub(crate) fn empty_file(path: &str) -> io::Result<()> {
    open(path.trim_end_matches('\0'), GENERIC_READ_WRITE, TRUNCATE_EXISTING).map(drop)
}

/// A file that has the name already stays, because it cannot be replaced while it is open.
pub(crate) fn publish(draft: &str, path: &str) -> io::Result<()> {
    let (from, to) = (LongPath::of(draft)?, LongPath::of(path)?);
    // SAFETY: both end in a zero.
    match check(unsafe { MoveFileExW(from.as_ptr(), to.as_ptr(), 0) } != 0) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
        moved => moved,
    }
}

fn open(path: &str, access: u32, disposition: u32) -> io::Result<File> {
    const SHARE_READ_WRITE_DELETE: u32 = 7;
    let path = LongPath::of(path)?;
    // SAFETY: the path ends in a zero.
    let handle = unsafe {
        CreateFileW(path.as_ptr(), access, SHARE_READ_WRITE_DELETE, None, disposition, 0, None)
    };
    OwnedHandle::try_from(handle).map(File::from).map_err(|_| io::Error::last_os_error())
}

/// A path in the form that is not limited to 260 characters, with a zero at its end.
struct LongPath {
    units: [u16; Self::MARGIN + StackText::CAPACITY],
    start: usize,
}

impl LongPath {
    /// The room for a prefix.
    const MARGIN: usize = 8;

    fn of(path: &str) -> io::Result<Self> {
        let mut given = [0; StackText::CAPACITY];
        if path.len() >= given.len() {
            return Err(ErrorKind::InvalidFilename.into());
        }
        given.iter_mut().zip(path.encode_utf16()).for_each(|(to, unit)| *to = unit);
        let mut units = [0; Self::MARGIN + StackText::CAPACITY];
        let full = &mut units[Self::MARGIN..];
        // The long form takes neither `/` nor `..`, which this resolves.
        // SAFETY: `given` ends in a zero, and `full` has the size given.
        let length = unsafe {
            GetFullPathNameW(given.as_ptr(), full.len() as u32, full.as_mut_ptr(), ptr::null_mut())
        };
        if !(1..full.len()).contains(&(length as usize)) {
            return Err(ErrorKind::InvalidFilename.into());
        }
        let starts_with =
            |text: &str| text.encode_utf16().eq(full.iter().copied().take(text.len()));
        let (prefix, end) = match () {
            () if starts_with(r"\\?\") || starts_with(r"\\.\") => ("", Self::MARGIN),
            () if starts_with(r"\\") => (r"\\?\UNC", Self::MARGIN + 1),
            () => (r"\\?\", Self::MARGIN),
        };
        let start = end - prefix.len();
        units[start..].iter_mut().zip(prefix.encode_utf16()).for_each(|(to, unit)| *to = unit);
        Ok(Self { units, start })
    }

    fn as_ptr(&self) -> *const u16 {
        self.units[self.start..].as_ptr()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_path_gets_its_long_form() {
        for (path, long) in [
            (r"C:\a/b\..\ü.map", r"\\?\C:\a\ü.map"),
            (r"\\server\share\a/b", r"\\?\UNC\server\share\a\b"),
            (r"\\?\C:\a/b", r"\\?\C:\a\b"),
        ] {
            let LongPath { units, start } = LongPath::of(path).unwrap();
            assert_eq!(String::from_utf16_lossy(&units[start..]).split('\0').next(), Some(long));
        }
    }
}
