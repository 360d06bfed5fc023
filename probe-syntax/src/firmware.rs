//! How a unit is declared in firmware, whose site tables stay in the program's file.

use std::fmt::Write;
use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// `text` as it must stand between quotes in a template for the assembler.
pub fn for_assembler(text: &str) -> String {
    text.bytes().fold(String::new(), |mut escaped, byte| {
        let is_plain = (b' '..=b'~').contains(&byte) && !br#""\{}"#.contains(&byte);
        let _ = if is_plain {
            escaped.write_char(byte.into())
        } else {
            write!(escaped, "\\{byte:03o}")
        };
        escaped
    })
}

/// The number by which a dump names a unit. Each compilation starts at random, so that a dump fits
/// no other build.
pub(crate) fn new_key() -> u32 {
    static NEXT: LazyLock<AtomicU32> =
        LazyLock::new(|| AtomicU32::new(RandomState::new().hash_one(()) as u32));
    NEXT.fetch_add(1, Relaxed)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_plain_ascii_is_left_as_it_is() {
        assert_eq!(super::for_assembler("a 1\n\"{é}\\7"), r"a 1\012\042\173\303\251\175\1347");
    }
}
