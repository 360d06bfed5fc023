//! Where a report puts each site, whatever else the text round it holds.

use crate::common::Project;
use serde_json::{Value, json};

/// Each `/**/` keeps the attribute from reading places off the text of the groups round it.
const ASKED: &str = r####"
pub mod inner {
    //! Of the module: if x { y }
    pub struct Größe;
    impl Größe {
        /// A "quote, and a } brace.
        //// Not for the manual.
        pub fn pick<'a>(text: &'a str, r#in: u8) -> Option<&'a str> {
	    let (wide, n) = ("日本語 🦀 // no comment", r#in /**/); let quote = '\''; // }
            let long = r#"one
                " two"#; let dotted = ((1, 2.5 /**/), 3).0.1;
            'rows: for row in 0..=n /**/ {
                if row >= 1 && quote != '"' || dotted < 0. { /**/ break 'rows }
                match row { 0 | 7 => continue 'rows, /**/ _ => {} }
            }
            text.get(wide.len()..long.len() /**/)?.into()
        }
    }
}
"####;

#[test]
fn a_site_has_the_place_that_the_compiler_gives_its_tokens() {
    let project = Project::new(".", "//- Cargo.toml\npackage = { name = 'p', edition = '2024' }");
    let read = ASKED.replace("/**/", "    ");
    project.write("src/asked.rs", ASKED);
    project.write("src/read.rs", &read);
    project.write("src/crlf.rs", read.replace('\n', "\r\n"));
    project.write("src/lib.rs", "pub mod asked;\npub mod read;\npub mod crlf;\n");
    let report: Value =
        serde_json::from_str(&project.probe("test --lib --json").succeeds().stdout).unwrap();
    let sites = |path: &str| {
        let file = report["files"].as_array().unwrap().iter().find(|it| it["path"] == path);
        ["statements", "branches", "conditions"].map(|kind| file.unwrap()[kind].clone())
    };
    let asked = sites("src/asked.rs");
    assert_eq!(asked[0][1]["span"], json!({ "start": [9, 58], "end": [9, 75] }));
    assert_eq!(sites("src/read.rs"), asked);
    assert_eq!(sites("src/crlf.rs"), asked);
}
