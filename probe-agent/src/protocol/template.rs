//! The message of a logpoint: text with the paths of variables in braces.

use super::path::{TextOf, is_path};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Template {
    /// Each path, after the text before it.
    parts: Vec<(String, String)>,
    end: String,
}

impl Template {
    pub fn paths(&self) -> Vec<&str> {
        self.parts.iter().map(|(_, path)| &path[..]).collect()
    }

    pub fn fill(&self, text_of: TextOf<'_>) -> String {
        let value = |name| text_of(name).unwrap_or_else(|why| format!("<{why}>"));
        let parts = self.parts.iter().map(|(text, path)| format!("{text}{}", value(path)));
        parts.collect::<String>() + &self.end
    }
}

impl FromStr for Template {
    type Err = &'static str;

    fn from_str(mut rest: &str) -> Result<Self, Self::Err> {
        const FORM: &str =
            "in a message, write {NAME} for a variable or a field, and {{ or }} for a brace";
        let (mut parts, mut text) = (Vec::new(), String::new());
        while let Some(at) = rest.find(['{', '}']) {
            let (brace, after) = rest[at..].split_at(1);
            text += &rest[..at];
            if let Some(after) = after.strip_prefix(brace) {
                text += brace;
                rest = after;
                continue;
            }
            let (name, after) = after.split_once('}').filter(|_| brace == "{").ok_or(FORM)?;
            if !is_path(name) {
                return Err(FORM);
            }
            parts.push((std::mem::take(&mut text), name.to_owned()));
            rest = after;
        }
        Ok(Self { parts, end: text + rest })
    }
}

impl fmt::Display for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let escaped = |text: &str| text.replace('{', "{{").replace('}', "}}");
        for (text, path) in &self.parts {
            write!(f, "{}{{{path}}}", escaped(text))?;
        }
        f.write_str(&escaped(&self.end))
    }
}

#[cfg(test)]
mod tests {
    use super::Template;
    use crate::protocol::debug::Missing;

    #[test]
    fn names_are_filled_in_and_doubled_braces_are_text() {
        let text = "é {{{n}}} {lost}{n}!";
        let template: Template = text.parse().unwrap();
        let filled = template.fill(&|name| {
            (name == "n").then(|| "{1}".to_owned()).ok_or(Missing::Value("moved".into()))
        });
        assert_eq!((&filled[..], &template.to_string()[..]), ("é {{1}} <moved>{1}!", text));
        for text in ["{", "}", "{}", "{n", "{n:?}", "}n}"] {
            assert!(text.parse::<Template>().is_err(), "{text}");
        }
    }
}
