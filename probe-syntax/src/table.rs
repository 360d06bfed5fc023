//! Writes a function's site table, which probe-core reads.
//!
//! The table is text, one record a line. `SECTION` is the line and column of a start and an end.
//!
//! | Record | Meaning |
//! |---|---|
//! | `file PATH` | Later sections are in this file |
//! | `label TEXT` | Later sites have this label |
//! | `cfg N`, `always` | Later records count only if the unit's Nth `cfg` holds, or always |
//! | `event NAME` | The next site is the user's own event |
//! | `recorded` | `cargo probe` inserted the probes |
//! | `hides-suspensions` | The function may be suspended inside a macro call |
//! | `KIND SLOT SECTION` | A site; `KIND` is a variant of `NodeKind` or `Outcome` |
//! | `Arm SLOT SECTION INDEX [SECTION]` | A match arm's outcome, and its pattern |
//! | `decision SECTION`, then `operand SECTION` for each | A decision, for MC/DC |
//! | `path SLOT EVALUATED VALUES RESULT` | A path of the last decision, with a bit an operand |
//! | `REASON SECTION` | Code without probes; `REASON` is a variant of `UnmeasuredReason` |

use crate::options::Options;
use crate::position::Section;
use proc_macro2::{Literal, Span, TokenStream};
use quote::{quote, quote_spanned};

/// The index of a counter in its function.
pub type Slot = usize;

/// The operands that one evaluation of a decision reaches and their values, a bit each.
#[derive(Clone, Copy, Default)]
pub struct Path {
    evaluated: u32,
    values: u32,
}

impl Path {
    pub fn then(self, operand: usize, value: bool) -> Self {
        Self {
            evaluated: self.evaluated | 1 << operand,
            values: self.values | u32::from(value) << operand,
        }
    }
}

#[derive(Default)]
pub struct Table {
    text: String,
    slots: usize,
    /// Each `cfg`, joined with those around it.
    cfgs: Vec<TokenStream>,
    /// The `cfg` of the code being visited.
    cfg: Option<usize>,
    written_cfg: Option<usize>,
    written_file: Option<String>,
}

impl Table {
    pub fn new(options: &Options) -> Self {
        let text = options.labels.iter().map(|label| format!("label {label}\n")).collect();
        Self { text, ..Self::default() }
    }

    /// A table that only says why `section` has no probes.
    pub fn unmeasured(reason: &str, section: &Section) -> Self {
        let mut table = Self::default();
        table.note_unmeasured(reason, section);
        table
    }

    pub fn has_slots(&self) -> bool {
        self.slots > 0
    }

    /// Reserves `count` slots in a row and returns the first.
    pub fn new_slots(&mut self, count: usize) -> Slot {
        self.slots += count;
        self.slots - count
    }

    pub fn site(&mut self, kind: &str, slot: Slot, section: &Section) {
        self.record(&format!("{kind} {slot}"), section, "");
    }

    pub fn arm(&mut self, slot: Slot, section: &Section, index: usize, pattern: &Section) {
        let pattern = if pattern.file == section.file { numbers(pattern) } else { String::new() };
        self.record(&format!("Arm {slot}"), section, &format!(" {index}{pattern}"));
    }

    pub fn event(&mut self, name: &str, section: &Section) {
        self.text.extend(["event ", name, "\n"]);
        let slot = self.new_slots(1);
        self.site("Event", slot, section);
    }

    pub fn note_unmeasured(&mut self, reason: &str, section: &Section) {
        self.record(reason, section, "");
    }

    pub fn decision(&mut self, section: &Section, operands: &[Section]) {
        self.record("decision", section, "");
        operands.iter().for_each(|operand| self.record("operand", operand, ""));
    }

    pub fn path(&mut self, slot: Slot, Path { evaluated, values }: Path, result: bool) {
        self.text += &format!("path {slot} {evaluated} {values} {}\n", u8::from(result));
    }

    pub fn mark_hidden_suspensions(&mut self) {
        self.text.insert_str(0, "hides-suspensions\n");
    }

    /// Makes later records depend on `predicates` too. Returns what `leave_cfg` needs.
    pub fn enter_cfg(&mut self, predicates: &[TokenStream]) -> Option<usize> {
        let outer = self.cfg;
        if !predicates.is_empty() {
            let all = outer.map(|outer| &self.cfgs[outer]).into_iter().chain(predicates);
            self.cfgs.push(quote!(all(#(#all),*)));
            self.cfg = Some(self.cfgs.len() - 1);
        }
        outer
    }

    pub fn leave_cfg(&mut self, outer: Option<usize>) {
        self.cfg = outer;
    }

    /// The statement that declares the function's unit, `__PROBE`.
    pub fn declaration(&self, options: &Options) -> TokenStream {
        let (runtime, text, cfgs) = (options.runtime(), &self.text, &self.cfgs);
        let text = if options.recorded { &format!("recorded\n{text}") } else { text };
        let slots = Literal::usize_unsuffixed(self.slots);
        quote_spanned!(Span::mixed_site()=> #runtime::__private::unit!(#slots #text #(#cfgs),*);)
    }

    fn record(&mut self, start: &str, section: &Section, end: &str) {
        if self.written_file.as_ref() != Some(&section.file) {
            self.text.extend(["file ", &section.file.replace('\n', " "), "\n"]);
            self.written_file = Some(section.file.clone());
        }
        if std::mem::replace(&mut self.written_cfg, self.cfg) != self.cfg {
            self.text += &self.cfg.map_or("always\n".to_owned(), |index| format!("cfg {index}\n"));
        }
        self.text.extend([start, &numbers(section), end, "\n"]);
    }
}

fn numbers(Section { start, end, .. }: &Section) -> String {
    format!(" {} {} {} {}", start.line, start.column + 1, end.line, end.column + 1)
}
