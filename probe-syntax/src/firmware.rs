//! How a unit is declared in firmware, whose site tables stay in the program's file.

use std::fmt::Write;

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

#[cfg(test)]
mod tests {
    #[test]
    fn only_plain_ascii_is_left_as_it_is() {
        assert_eq!(super::for_assembler("a 1\n\"{é}\\7"), r"a 1\012\042\173\303\251\175\1347");
    }
}
