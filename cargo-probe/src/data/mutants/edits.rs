//! Writes a mutant out as source, and names it.

use crate::report::mutants::{Edit, Mutant, Verdict};
use crate::source::Position;
use probe_core::__private::model::MutantKind;
use probe_core::__private::model::table::MutantSite;
use probe_core::SourceSection;
use std::collections::HashMap;
use std::ops::Range;
use xxhash_rust::xxh3::xxh3_64;

/// A file's text.
pub struct Editor<'a> {
    text: &'a str,
    /// Where each line starts, its text, and how many before it have the same code.
    lines: Vec<(usize, &'a str, u32)>,
}

impl<'a> Editor<'a> {
    pub fn new(text: &'a str) -> Self {
        // The compiler does not count a byte-order mark as a column.
        let code = text.strip_prefix('\u{feff}').unwrap_or(text);
        let (mut start, mut seen) = (text.len() - code.len(), HashMap::<_, u32>::new());
        let line = |line: &'a str| {
            let repeats = seen.entry(line.trim()).and_modify(|count| *count += 1).or_default();
            start += line.len();
            (start - line.len(), line, *repeats)
        };
        Self { text, lines: code.split_inclusive('\n').map(line).collect() }
    }

    /// `None` if the text has no such place.
    pub fn mutant(&self, site: &MutantSite) -> Option<Mutant> {
        let (MutantSite { section, function, change, .. }, kind) = (site, site.change.kind);
        let (bytes, new) = (self.bytes(*section)?, change.text);
        let parts: Vec<_> = change.parts.iter().map(|&it| self.bytes(it)).collect::<Option<_>>()?;
        let old = &self.text[bytes.clone()];
        let enclosed = if parts.is_empty() { old.to_owned() } else { format!("({old})") };
        let whole = |text: &str| self.spaced(bytes.clone(), text);
        let swapped = || {
            let mut calls = Vec::from_iter(parts.iter().map(|part| ("(", part.clone())));
            let shown = self.enclosing(whole(new), &calls)?;
            if let Some(constant) = change.constant {
                let constant = self.bytes(constant)?;
                calls.retain(|(_, part)| *part != constant);
                calls.push(("core::convert::identity(", constant));
            }
            Some((shown, self.enclosing(whole(new), &calls)?))
        };
        let (description, (shown, exact)) = match kind {
            MutantKind::Body => {
                let exact = if parts.is_empty() {
                    let start = bytes.start..bytes.start + old.find('{')? + 1;
                    Edit { bytes: start, text: format!("{{ if true {{ return {new}; }}") }
                } else {
                    whole(&format!("{{ {new} {}}}", line_breaks(old)))
                };
                let shown = if new == "()" { "{}".into() } else { format!("{{ {new} }}") };
                (format!("replace the body with `{new}`"), (whole(&shown), exact))
            }
            MutantKind::Condition | MutantKind::Guard => {
                let noun = if kind == MutantKind::Guard { "guard" } else { "condition" };
                let exact = format!("{new} {} {enclosed}", if new == "true" { "||" } else { "&&" });
                (format!("force the {noun} to `{new}`"), (whole(new), whole(&exact)))
            }
            MutantKind::Operand => {
                let negated = whole(&format!("!{enclosed}"));
                ("negate the operand".into(), (negated.clone(), negated))
            }
            MutantKind::Logical
            | MutantKind::Comparison
            | MutantKind::Arithmetic
            | MutantKind::Assignment => (format!("replace `{old}` with `{new}`"), swapped()?),
            MutantKind::Unary => (format!("remove `{old}`"), swapped()?),
            MutantKind::Statement => {
                let exact = whole(&format!("if false {{ {old} }}"));
                ("leave out the statement".into(), (whole(new), exact))
            }
            MutantKind::Arm => {
                let pattern = parts.first()?.clone();
                let text = format!("{} if false", &self.text[pattern.clone()]);
                ("leave out the arm".into(), (whole(""), Edit { bytes: pattern, text }))
            }
            MutantKind::Field => {
                ("leave out the field".into(), (whole(""), whole(&line_breaks(old))))
            }
        };
        let id = self.id(site)?;
        let (tests, verdict) = (Vec::new(), Verdict::Pending);
        Some(Mutant {
            id,
            kind,
            function,
            section: *section,
            description,
            shown,
            exact,
            tests,
            verdict,
        })
    }

    /// It goes by the code of the mutant's first line, so that edits elsewhere leave it alone.
    fn id(&self, site: &MutantSite) -> Option<String> {
        let (start, line, repeats) = self.lines.get(site.section.line() as usize - 1)?;
        let before = self.text[*start..self.offset(site.section.start())?].trim_start();
        let (path, code, kind, new) =
            (site.section.file(), line.trim(), site.change.kind, site.change.text);
        let facts = format!("{path}\n{code}\n{repeats} {} {kind:?} {new}", before.len());
        Some(format!("{:012x}", xxh3_64(facts.as_bytes()) >> 16))
    }

    /// Keeps `text` from running into its neighbours, as in `a/*b` or `ifx`.
    fn spaced(&self, bytes: Range<usize>, text: &str) -> Edit {
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let is_operator = |c: char| "+-*/%&|^<>=!".contains(c);
        let gap = |left: Option<char>, right: Option<char>| match left.zip(right) {
            Some((left, right)) if is_word(left) && is_word(right) => " ",
            Some((left, right)) if is_operator(left) && is_operator(right) => " ",
            _ => "",
        };
        let before = self.text[..bytes.start].chars().next_back();
        let after = self.text[bytes.end..].chars().next();
        let (start, end) =
            (gap(before, text.chars().next().or(after)), gap(text.chars().next_back(), after));
        Edit { bytes, text: format!("{start}{text}{end}") }
    }

    /// `edit`, grown so that it also puts each of `parts` between its text and a `)`.
    fn enclosing(&self, edit: Edit, parts: &[(&str, Range<usize>)]) -> Option<Edit> {
        let bracket = |at: usize, text: &str| Edit { bytes: at..at, text: text.into() };
        let brackets =
            parts.iter().flat_map(|(open, it)| [bracket(it.start, open), bracket(it.end, ")")]);
        let mut edits = Vec::from_iter(brackets.chain([edit]));
        edits.sort_by_key(|edit| (edit.bytes.start, edit.bytes.end));
        let start = edits.first()?.bytes.start;
        let mut joined = bracket(start, "");
        for Edit { bytes, text } in edits {
            joined.text += self.text.get(joined.bytes.end..bytes.start)?;
            joined.text += &text;
            joined.bytes.end = bytes.end;
        }
        Some(joined)
    }

    fn bytes(&self, section: SourceSection) -> Option<Range<usize>> {
        Some(self.offset(section.start())?..self.offset(section.end())?).filter(|it| !it.is_empty())
    }

    fn offset(&self, (line, column): Position) -> Option<usize> {
        let (start, line, _) = self.lines.get((line as usize).checked_sub(1)?)?;
        let mut offsets = line.char_indices().map(|(at, _)| at).chain([line.len()]);
        Some(start + offsets.nth((column as usize).checked_sub(1)?)?)
    }
}

/// What must stay of `text` if no line after it is to move.
fn line_breaks(text: &str) -> String {
    text.replace(|c| c != '\n' && c != '\r', "")
}
