//! The templates of the HTML and XML reports. The engine escapes every value in them.

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, HtmlEscape, UndefinedBehavior, escape_formatter};
use serde::Serialize;

const SOURCES: [(&str, &str); 8] = [
    ("cobertura.xml", include_str!("templates/cobertura.xml")),
    ("functions.html", include_str!("templates/functions.html")),
    ("index.html", include_str!("templates/index.html")),
    ("layout.html", include_str!("templates/layout.html")),
    ("mutants.html", include_str!("templates/mutants.html")),
    ("parts.html", include_str!("templates/parts.html")),
    ("source.html", include_str!("templates/source.html")),
    ("uncounted.html", include_str!("templates/uncounted.html")),
];

pub struct Templates(Environment<'static>);

impl Templates {
    pub fn new() -> Result<Self> {
        let mut engine = Environment::new();
        engine.set_undefined_behavior(UndefinedBehavior::Strict);
        engine.set_auto_escape_callback(|_| AutoEscape::Html);
        engine.set_formatter(|out, state, value| match value.as_str() {
            Some(text) if !value.is_safe() => {
                let escaped = HtmlEscape(&text.replace(is_unwritable, "\u{fffd}")).to_string();
                // A slash needs no escape, and people grep these files for paths.
                Ok(out.write_str(&escaped.replace("&#x2f;", "/"))?)
            }
            _ => escape_formatter(out, state, value),
        });
        for (name, source) in SOURCES {
            engine.add_template(name, source)?;
        }
        Ok(Self(engine))
    }

    pub fn render(&self, name: &str, data: impl Serialize) -> Result<String> {
        Ok(self.0.get_template(name)?.render(Serde(data))? + "\n")
    }
}

/// Characters that XML forbids even when escaped, or that would break or reorder a line.
pub(super) fn is_unwritable(c: char) -> bool {
    let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    (c.is_control() && c != '\t') || reorders || matches!(c, '\u{fffe}' | '\u{ffff}')
}
