//! The table as text, because one string literal is the cheapest thing to compile.
//!
//! Each line is a record. `PLACE` is the line and column of a start and of an end.
//!
//! | Record | Meaning |
//! |---|---|
//! | `recorded` | `cargo probe` inserted the probes. It comes first. |
//! | `version N` | The codec's version, if it is not 1. A new kind of record needs a new one. |
//! | `hides-suspensions` | The function may be suspended inside a macro call |
//! | `const` | The compiler may evaluate the code too, which no probe counts |
//! | `dormant` | The function runs without its probes while no tool is enabled. Since version 3. |
//! | `expansion` | A macro's rule made the code, so some may be from a file that is not measured |
//! | `label TEXT` | The sites have this label |
//! | `file PATH` | Later places are in this file |
//! | `cfg N`, `always` | Later records count only if the unit's Nth `cfg` holds, or always |
//! | `KIND SLOT PLACE` | A site; `KIND` is a variant of `NodeKind` or `Outcome` |
//! | `Arm SLOT PLACE INDEX [PLACE]` | A match arm's outcome, and its pattern |
//! | `True SLOT PLACE PLACE` | An alternative, and its or-pattern |
//! | `event NAME` | The name of the next `Event` |
//! | `decision PLACE`, then `operand PLACE` for each | A decision, for MC/DC |
//! | `path SLOT EVALUATED VALUES RESULT` | A path of the last decision, with a bit an operand |
//! | `mutant SLOT PLACE KEY KIND PRESENCE LIST LIST TEXT` | A mutant. Each list is a count and places: its parts, then its constant. Since version 4. |
//! | `REASON PLACE` | Code without probes; `REASON` is a variant of `UnmeasuredReason` |
//!
//! Stored runs hold this text, so every version stays readable.

use super::{Entry, Mutant, Place, Subject, Table};
use crate::{EvaluationPath, MutantKind, NodeKind, Outcome, Presence, UnmeasuredReason, Variant};
use alloc::vec::Vec;
use core::fmt::{self, Display, Formatter};

const NEWEST_VERSION: u32 = 4;
const SPLICED: &str = "recorded\n";

/// [`Table::is_spliced`], without decoding or allocating.
pub fn is_spliced(text: &str) -> bool {
    text.starts_with(SPLICED)
}

impl<S: Display> Display for Table<S> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_spliced { SPLICED } else { "" })?;
        // A run of coverage has neither of the newer records, so its format stays as it is.
        let has_mutants = self.entries.iter().any(|it| matches!(it.subject, Subject::Mutant(_)));
        writeln!(f, "version {}", if has_mutants { 4 } else { 2 + u8::from(self.is_dormant) })?;
        f.write_str(if self.is_dormant { "dormant\n" } else { "" })?;
        f.write_str(if self.hides_suspensions { "hides-suspensions\n" } else { "" })?;
        f.write_str(if self.is_const { "const\n" } else { "" })?;
        f.write_str(if self.is_expansion { "expansion\n" } else { "" })?;
        self.labels.iter().try_for_each(|label| writeln!(f, "label {label}"))?;
        let (mut current_file, mut current_cfg) = (None, None);
        let mut enter =
            |f: &mut Formatter<'_>, place: &Place| match current_file.replace(place.file) {
                Some(same) if same == place.file => Ok(()),
                _ => writeln!(f, "file {}", self.files[place.file]),
            };
        for Entry { cfg, place, subject } in &self.entries {
            enter(f, place)?;
            match core::mem::replace(&mut current_cfg, *cfg) {
                same if same == *cfg => {}
                _ => match cfg {
                    Some(index) => writeln!(f, "cfg {index}")?,
                    None => writeln!(f, "always")?,
                },
            }
            match subject {
                Subject::Node { slot, kind } => writeln!(f, "{kind:?} {slot}{place}")?,
                Subject::Outcome { slot, outcome, pattern } => {
                    match outcome {
                        Outcome::Arm(index) => write!(f, "Arm {slot}{place} {index}")?,
                        _ => write!(f, "{outcome:?} {slot}{place}")?,
                    }
                    pattern.iter().try_for_each(|pattern| pattern.fmt(f))?;
                    writeln!(f)?;
                }
                Subject::Event { slot, name } => writeln!(f, "event {name}\nEvent {slot}{place}")?,
                Subject::Decision { conditions, paths } => {
                    writeln!(f, "decision{place}")?;
                    for place in conditions {
                        enter(f, place)?;
                        writeln!(f, "operand{place}")?;
                    }
                    for (slot, EvaluationPath { evaluated, values, result }) in paths {
                        writeln!(f, "path {slot} {evaluated} {values} {}", u8::from(*result))?;
                    }
                }
                Subject::Unmeasured(reason) => writeln!(f, "{reason:?}{place}")?,
                Subject::Mutant(Mutant { slot, key, kind, presence, text, parts, constant }) => {
                    write!(f, "mutant {slot}{place} {key} {kind:?} {presence:?}")?;
                    for places in [parts, constant.as_slice()] {
                        write!(f, " {}", places.len())?;
                        places.iter().try_for_each(|place| place.fmt(f))?;
                    }
                    writeln!(f, " {text}")?;
                }
            }
        }
        Ok(())
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, " {} {} {} {}", self.start.0, self.start.1, self.end.0, self.end.1)
    }
}

impl<'a> Table<&'a str> {
    /// `None` for text that is damaged or of a newer version.
    pub fn decode(text: &'a str) -> Option<Self> {
        let mut table = Self { is_spliced: is_spliced(text), ..Self::default() };
        let (mut cfg, mut event, mut decision) = (None, None, None);
        for record in text.strip_prefix(SPLICED).unwrap_or(text).split_terminator('\n') {
            let (word, rest) = record.split_once(' ').unwrap_or((record, ""));
            let mut fields = Fields { rest, file: table.files.len().checked_sub(1) };
            match word {
                "version" => {
                    fields.number().filter(|&version| version <= NEWEST_VERSION).map(drop)?
                }
                "hides-suspensions" => table.hides_suspensions = true,
                "const" => table.is_const = true,
                "dormant" => table.is_dormant = true,
                "expansion" => table.is_expansion = true,
                "label" => table.labels.push(rest),
                "file" => table.files.push(rest),
                "event" => event = Some(rest),
                "always" => cfg = None,
                "cfg" => cfg = Some(fields.number()?),
                "operand" | "path" => {
                    let entry: &mut Entry<_> = table.entries.get_mut(decision?)?;
                    let Subject::Decision { conditions, paths } = &mut entry.subject else {
                        return None;
                    };
                    match word {
                        "operand" => conditions.push(fields.place()?),
                        _ => paths.push(fields.path(conditions.len())?),
                    }
                }
                _ => {
                    decision =
                        if word == "decision" { Some(table.entries.len()) } else { decision };
                    let (place, subject) = fields.entry(word, event)?;
                    table.entries.push(Entry { cfg, place, subject });
                }
            }
        }
        Some(table)
    }
}

struct Fields<'a> {
    rest: &'a str,
    file: Option<usize>,
}

impl<'a> Fields<'a> {
    fn word(&mut self) -> &'a str {
        let word;
        (word, self.rest) = self.rest.split_once(' ').unwrap_or((self.rest, ""));
        word
    }

    fn number(&mut self) -> Option<u32> {
        self.word().parse().ok()
    }

    fn mutant(&mut self, slot: u32) -> Option<Mutant<&'a str, Place>> {
        let (key, kind) = (self.word().parse().ok()?, MutantKind::named(self.word())?);
        let presence = Presence::named(self.word())?;
        let mut list = || (0..self.number()?).map(|_| self.place()).collect::<Option<Vec<_>>>();
        let (parts, constant) = (list()?, list()?.pop());
        Some(Mutant { slot, key, kind, presence, text: self.rest, parts, constant })
    }

    fn place(&mut self) -> Option<Place> {
        let (start, end) = ((self.number()?, self.number()?), (self.number()?, self.number()?));
        Some(Place { file: self.file?, start, end })
    }

    fn path(&mut self, conditions: usize) -> Option<(u32, EvaluationPath)> {
        let (slot, evaluated, values) = (self.number()?, self.number()?, self.number()?);
        let path = EvaluationPath { evaluated, values, result: self.number()? != 0 };
        (evaluated.checked_shr(conditions as u32)? == 0).then_some((slot, path))
    }

    fn entry(&mut self, word: &str, event: Option<&'a str>) -> Option<(Place, Subject<&'a str>)> {
        if word == "decision" {
            return Some((
                self.place()?,
                Subject::Decision { conditions: Vec::new(), paths: Vec::new() },
            ));
        } else if let Some(reason) = UnmeasuredReason::named(word) {
            return Some((self.place()?, Subject::Unmeasured(reason)));
        }
        let (slot, place) = (self.number()?, self.place()?);
        let subject = match (word, Outcome::named(word)) {
            ("Event", _) => Subject::Event { slot, name: event? },
            ("mutant", _) => Subject::Mutant(self.mutant(slot)?),
            ("Arm", _) => Subject::Outcome {
                slot,
                outcome: Outcome::Arm(self.number()?),
                pattern: self.place(),
            },
            (_, Some(outcome)) => Subject::Outcome { slot, outcome, pattern: self.place() },
            _ => Subject::Node { slot, kind: NodeKind::named(word)? },
        };
        Some((place, subject))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use alloc::format;
    use alloc::string::ToString;

    const EVERY_RECORD: &str = "recorded\nversion 2\nhides-suspensions\nconst\nexpansion\n\
        label a b\nfile src/a b.rs\n\
        Function 0 1 1 9 2\ncfg 0\nArm 1 2 5 2 9 3 3 9 3 12\nArm 2 2 5 2 9 4\nalways\n\
        decision 4 5 4 11\noperand 4 5 4 6\nfile other.rs\noperand 1 1 1 2\npath 3 3 1 0\n\
        event cache:miss\nEvent 4 5 1 5 9\nTrue 5 1 1 1 2\nConstFn 7 1 8 2\n";

    #[test]
    fn a_table_is_written_as_it_was_read() {
        let table = Table::decode(EVERY_RECORD).unwrap();
        assert_eq!(table.to_string(), EVERY_RECORD);
        let count = |holds| table.sites("f", |_| holds).map(|found| found.sites.len());
        assert_eq!([Some(true), Some(false), None].map(count), [Some(5), Some(3), None]);
    }

    #[test]
    fn the_records_of_version_2_survive_a_round_trip() {
        for record in ["True 0 1 1 1 2 1 1 1 6", "Bailed 0 1 1 1 8", "OrPattern 1 1 1 6"] {
            let text = format!("recorded\nversion 2\nfile a\n{record}\n");
            assert_eq!(Table::decode(&text).unwrap().to_string(), text);
        }
    }

    #[test]
    fn a_mutant_keeps_its_parts_and_the_spaces_in_its_text() {
        let text = "version 4\nfile a\nmutant 1 2 3 2 4 257 Arithmetic Built 1 2 1 2 6 1 2 5 2 6 *\n\
                    mutant 0 1 9 3 2 513 Body Refused 0 0 (0, 1)\nmutant 2 2 1 2 2 769 Unary Suspected 0 0 \n";
        let table = Table::decode(text).unwrap();
        assert_eq!(table.to_string(), text);
        let mutants = table.sites("f", |_| None).unwrap().mutants;
        let facts = mutants.iter().map(|it| (it.change.text, it.change.parts.len()));
        assert_eq!(Vec::from_iter(facts), [("*", 1), ("(0, 1)", 0), ("", 0)]);
    }

    #[test]
    fn a_newer_version_and_damaged_records_are_refused() {
        assert!(Table::decode("version 1\nfile a\nLet 0 1 1 1 2\n").is_some());
        for text in
            ["version 5", "Let 0 1 1 1", "Novel 0 1 1 1 2", "path 0 0 0 0", "Event 0 1 1 1 2"]
        {
            assert_eq!(Table::decode(&format!("file a\n{text}\n")), None, "{text}");
        }
        assert_eq!(Table::decode("Let 0 1 1 1 2\n"), None);
    }
}
