//! What tools call a function, and which one a user means.

use probe_core::Probe;

/// The `category:name` of the user's own event, or else the function's qualified name.
pub(crate) fn name_of(probe: Probe) -> &'static str {
    probe.site().event_name().unwrap_or(probe.function())
}

/// Whether `short` is `qualified` or its [plain name](plain), or an end of either.
pub(crate) fn is_short_for(short: &str, qualified: &str) -> bool {
    let ends_so = |name: &str| {
        name.strip_suffix(short).is_some_and(|start| start.is_empty() || start.ends_with("::"))
    };
    ends_so(qualified) || plain(qualified).is_some_and(|name| ends_so(&name))
}

/// Turns `<&krate::Type<T> as Trait>::method` or `krate::Type<T>::method` into
/// `krate::Type::method`. It is `None` for a name that is plain already.
pub(crate) fn plain(name: &str) -> Option<String> {
    let Some(bracketed) = name.strip_prefix('<') else {
        return name.contains('<').then(|| without_arguments(name));
    };
    let name = without_arguments(bracketed);
    let (header, method) = name.split_once(">::")?;
    let own_type = header.split(" as ").next()?.trim_start_matches('&');
    Some(format!("{}::{method}", own_type.trim_start_matches("mut ").trim_start_matches("dyn ")))
}

fn without_arguments(name: &str) -> String {
    let (mut kept, mut depth) = (String::new(), 0);
    for (at, character) in name.char_indices() {
        match character {
            '<' => depth += 1,
            '>' if depth > 0 && !name[..at].ends_with('-') => depth -= 1,
            _ if depth == 0 => kept.push(character),
            _ => {}
        }
    }
    kept
}

/// A name without the characters that would break a line, a terminal or XML.
pub(crate) fn printable(name: &str) -> String {
    name.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}

#[cfg(test)]
mod tests {
    use super::{is_short_for, plain};

    #[test]
    fn a_short_name_is_whole_segments_with_or_without_the_trait() {
        let qualified = "<app::Grid<u8> as app::Shape>::area";
        for short in [qualified, "area", "Grid::area", "app::Grid::area"] {
            assert!(is_short_for(short, qualified), "{short}");
        }
        for short in ["", "rea", "rid::area", "Shape::area"] {
            assert!(!is_short_for(short, qualified), "{short}");
        }
    }

    #[test]
    fn a_plain_name_has_no_trait_reference_or_type_arguments() {
        for name in [
            "k::A<k::B<u8>>::f::inner",
            "k::A<fn() -> u8>::f::inner",
            "<&mut k::A<u8> as k::T<k::B<u8>>>::f::inner",
            "<dyn k::A>::f::inner",
        ] {
            assert_eq!(plain(name).as_deref(), Some("k::A::f::inner"), "{name}");
        }
    }
}
