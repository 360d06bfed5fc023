//! What tools call a function, and which one a user means.

use probe_core::Probe;

/// The `category:name` of the user's own event, or else the function's qualified name.
pub(crate) fn name_of(probe: Probe) -> &'static str {
    probe.site().event_name().unwrap_or(probe.function())
}

/// Whether `short` is `qualified` or an end of it. A trait's method is also `Type::method`.
pub(crate) fn is_short_for(short: &str, qualified: &str) -> bool {
    let ends_so = |name: &str| {
        name.strip_suffix(short).is_some_and(|start| start.is_empty() || start.ends_with("::"))
    };
    ends_so(qualified) || without_trait(qualified).is_some_and(|name| ends_so(&name))
}

/// Turns `<krate::Type<T> as Trait>::method` into `krate::Type::method`.
fn without_trait(name: &str) -> Option<String> {
    let (own_type, rest) = name.strip_prefix('<')?.split_once(" as ")?;
    Some(format!("{}::{}", own_type.split('<').next()?, rest.rsplit_once(">::")?.1))
}

/// A name without the characters that would break a line, a terminal or XML.
pub(crate) fn printable(name: &str) -> String {
    name.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}

#[cfg(test)]
mod tests {
    use super::is_short_for;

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
}
