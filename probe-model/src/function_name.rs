//! Turns the `type_name` of an item nested in a function into the function's name.

use alloc::borrow::ToOwned;
use alloc::format;
use alloc::string::String;

/// `krate::io::<impl krate::File<_>>::read::{{closure}}::item` becomes `krate::File::read`.
pub fn function_name(type_name: &str) -> String {
    let path = type_name.rsplit_once("::").map_or(type_name, |(path, _item)| path);
    let path = without_placeholders(&path.replace("::{{closure}}", ""));
    // An impl outside the module of its type or trait is named after its own module.
    let Some((_module, from_impl)) = path.rsplit_once("::<impl ") else { return path };
    let Some((header, rest)) = split_outside_brackets(from_impl, ">") else { return path };
    match split_outside_brackets(header, " for ") {
        Some((trait_name, type_name)) => format!("<{type_name} as {trait_name}>{rest}"),
        None if header.starts_with(char::is_alphabetic) && !header.contains(' ') => {
            format!("{header}{rest}")
        }
        None => format!("<{header}>{rest}"),
    }
}

/// Removes argument lists that say nothing, such as `<'_, _>`. Concrete ones tell impls apart.
fn without_placeholders(path: &str) -> String {
    let mut pieces = path.split('<');
    let mut name = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once('>') {
            Some((list, rest)) if list.split(", ").all(|item| matches!(item, "_" | "'_")) => {
                name.push_str(rest);
            }
            _ => name.extend(["<", piece]),
        }
    }
    name
}

fn split_outside_brackets<'a>(text: &'a str, separator: &str) -> Option<(&'a str, &'a str)> {
    let mut depth = 0;
    for (at, character) in text.char_indices() {
        let (before, from_here) = text.split_at(at);
        if character == '>' && before.ends_with('-') {
            continue;
        }
        if let (0, Some(after)) = (depth, from_here.strip_prefix(separator)) {
            return Some((before, after));
        }
        depth += i32::from(character == '<') - i32::from(character == '>');
    }
    None
}

#[cfg(test)]
mod tests {
    use super::function_name;

    #[test]
    fn names_read_as_paths_to_the_function() {
        for (type_name, expected) in [
            ("k::m::f::item", "k::m::f"),
            ("k::f::{{closure}}::inner::{{closure}}::item", "k::f::inner"),
            ("k::Grid<'_, _>::get::item", "k::Grid::get"),
            ("k::Grid<u8>::get::item", "k::Grid<u8>::get"),
            (
                "<k::A<_> as core::convert::From<u8>>::from::item",
                "<k::A as core::convert::From<u8>>::from",
            ),
            ("k::m::<impl k::A>::get::item", "k::A::get"),
            ("k::m::<impl dyn k::T>::get::item", "<dyn k::T>::get"),
            ("k::m::<impl k::T<u8> for fn() -> u8>::get::item", "<fn() -> u8 as k::T<u8>>::get"),
        ] {
            assert_eq!(function_name(type_name), expected);
        }
    }
}
