//! Shows bytes that are text as text.

use std::any::TypeId;
use std::borrow::Cow;
use std::fmt::{self, Write};
use std::marker::PhantomData;

/// A parser passes the rest of its input down every call, so no more than this is looked at at once.
const WINDOW: usize = 256;

/// The bytes of `value`, if it is a slice or a vector of them.
///
/// A method for these types alone would decide the type of a `Vec<_>` in the user's code.
#[inline]
pub(super) fn of<T>(value: &T) -> Option<&[u8]> {
    // SAFETY: the value has the type that `id` names, but for lifetimes, all of which outlive this.
    unsafe { of_type(id_without_lifetimes::<T>(), std::ptr::from_ref(value).cast()) }
}

/// # Safety
///
/// For `'a`, `value` must point to a value of the type `id`.
pub(crate) unsafe fn of_type<'a>(id: TypeId, value: *const ()) -> Option<&'a [u8]> {
    macro_rules! first_of {
        ($($type:ty),*) => {
            $(if id == TypeId::of::<$type>() {
                // SAFETY: the caller vouches for it.
                return Some(&unsafe { &*value.cast::<$type>() }[..]);
            })*
        };
    }
    first_of!(&[u8], &mut [u8], Vec<u8>, &Vec<u8>, &mut Vec<u8>, Box<[u8]>, Cow<[u8]>);
    None
}

pub(crate) fn id_without_lifetimes<T>() -> TypeId {
    trait Typed {
        fn id(&self) -> TypeId
        where
            Self: 'static;
    }
    impl<T> Typed for PhantomData<T> {
        fn id(&self) -> TypeId
        where
            Self: 'static,
        {
            TypeId::of::<T>()
        }
    }
    // SAFETY: no value of `T` is reached through it, so none can be used for too long.
    let typed =
        unsafe { std::mem::transmute::<&dyn Typed, &(dyn Typed + 'static)>(&PhantomData::<T>) };
    typed.id()
}

/// The text that `bytes` start with, as far as the window goes.
fn start(bytes: &[u8]) -> &str {
    bytes[..bytes.len().min(WINDOW)].utf8_chunks().next().map_or("", |chunk| chunk.valid())
}

/// It goes by their start. Empty bytes are not text.
pub(crate) fn are_text(bytes: &[u8]) -> bool {
    let text = start(bytes);
    // The window may cut a character.
    let least = if bytes.len() > WINDOW { WINDOW - 3 } else { bytes.len().max(1) };
    text.len() >= least && text.chars().all(|it| !it.is_control() || "\t\n\r".contains(it))
}

pub(crate) fn write_as_text(mut bytes: &[u8], f: &mut fmt::Formatter<'_>) -> fmt::Result {
    f.write_str("b\"")?;
    while let [first, ..] = bytes {
        let text = start(bytes);
        if text.is_empty() {
            write!(f, "\\x{first:02x}")?;
        }
        for letter in text.chars() {
            match letter {
                '\'' => f.write_char(letter)?,
                _ => write!(f, "{}", letter.escape_debug())?,
            }
        }
        bytes = &bytes[text.len().max(1)..];
    }
    f.write_char('"')
}

#[cfg(test)]
mod tests {
    use crate::events::Peek;
    use std::borrow::Cow;
    use std::fmt::Debug;

    fn shown<T: Debug>(value: T) -> String {
        Peek::new(&value).__probe_value("").to_string()
    }

    #[test]
    fn slices_and_vectors_of_text_read_as_text() {
        let (mut bytes, text) = ("é's \"x\"\n".as_bytes().to_vec(), r#"b"é's \"x\"\n""#);
        assert_eq!([shown(&bytes[..]), shown(&bytes), shown(Cow::from(&bytes[..]))], [text; 3]);
        assert_eq!([shown(&mut bytes[..]), shown(&mut bytes)], [text; 2]);
        assert_eq!([shown(bytes.clone()), shown(bytes.into_boxed_slice())], [text; 2]);
    }

    #[test]
    fn other_bytes_and_other_numbers_read_as_numbers() {
        let others =
            [shown(&b""[..]), shown(&b"a\0"[..]), shown(&b"a\xc3"[..]), shown(vec![97_i8])];
        assert_eq!(others, ["[]", "[97, 0]", "[97, 195]", "[97]"]);
    }

    #[test]
    fn long_text_is_whole_across_windows_and_hides_no_later_byte() {
        let text = format!("a{}", "é".repeat(300));
        assert_eq!(shown([text.as_bytes(), b"\xff\0"].concat()), format!("b\"{text}\\xff\\0\""));
    }
}
