//! Builds a function's site table, and the statement that declares its unit.

use crate::emit::UnitName;
use crate::options::{Declared, Options};
use crate::position::{Section, Template};
use crate::{effects, firmware, spans};
use probe_model::table::{self, Entry, Mutant, Place, Subject};
use probe_model::{EvaluationPath, NodeKind, Outcome, UnmeasuredReason};
use proc_macro2::{LineColumn, Literal, TokenStream};
use quote::{quote, quote_spanned};

/// The index of a counter in its function.
pub type Slot = usize;

#[derive(Default)]
pub struct Table {
    table: table::Table<String>,
    slots: usize,
    /// Each `cfg`, joined with those around it.
    cfgs: Vec<TokenStream>,
    /// The `cfg` of the code being visited.
    cfg: Option<usize>,
    template: Option<Template>,
    /// Whether the code calls probe-core's stand-in for macros.
    has_stand_in: bool,
}

impl Table {
    pub fn new(options: &Options) -> Self {
        let mut new = Self { template: options.template.clone(), ..Self::default() };
        new.table.labels.clone_from(&options.labels);
        new
    }

    /// A table that only says why `section` has no probes.
    pub fn unmeasured(reason: UnmeasuredReason, section: &Section) -> Self {
        let mut table = Self::default();
        table.note_unmeasured(reason, section);
        table
    }

    pub fn is_empty(&self) -> bool {
        self.table.entries.is_empty()
    }

    pub fn has_slots(&self) -> bool {
        self.slots > 0
    }

    /// Reserves `count` slots in a row and returns the first.
    pub fn new_slots(&mut self, count: usize) -> Slot {
        self.slots += count;
        self.slots - count
    }

    pub fn site(&mut self, kind: NodeKind, slot: Slot, section: &Section) {
        self.add(section, Subject::Node { slot: slot as u32, kind });
    }

    pub fn outcome(&mut self, outcome: Outcome, slot: Slot, section: &Section) {
        self.add(section, Subject::Outcome { slot: slot as u32, outcome, pattern: None });
    }

    pub fn arm(&mut self, slot: Slot, section: &Section, index: usize, pattern: &Section) {
        let (point, pattern) = (self.place(section), self.place(pattern));
        let pattern = Some(pattern).filter(|it| it.file == point.file && it.start >= point.start);
        let (slot, outcome) = (slot as u32, Outcome::Arm(index as u32));
        self.add(section, Subject::Outcome { slot, outcome, pattern });
    }

    /// One alternative of the or-pattern at `whole`.
    pub fn alternative(&mut self, slot: Slot, section: &Section, whole: &Section) {
        let (own, whole) = (self.place(section), self.place(whole));
        // A macro's call can supply alternatives to a rule in another file.
        let pattern = Some(if whole.file == own.file { whole } else { own });
        self.add(section, Subject::Outcome { slot: slot as u32, outcome: Outcome::True, pattern });
    }

    pub fn event(&mut self, name: String, section: &Section) {
        let slot = self.new_slots(1) as u32;
        self.add(section, Subject::Event { slot, name });
    }

    pub fn note_unmeasured(&mut self, reason: UnmeasuredReason, section: &Section) {
        self.add(section, Subject::Unmeasured(reason));
    }

    pub fn decision(&mut self, section: &Section, operands: &[Section]) {
        let conditions = operands.iter().map(|operand| self.place(operand)).collect();
        self.add(section, Subject::Decision { conditions, paths: Vec::new() });
    }

    /// Adds a path to the last decision.
    pub fn path(&mut self, slot: Slot, path: EvaluationPath) {
        for entry in self.table.entries.iter_mut().rev() {
            if let Subject::Decision { paths, .. } = &mut entry.subject {
                return paths.push((slot as u32, path));
            }
        }
    }

    pub fn mutant(&mut self, mutant: Mutant<String, &Section>, section: &Section) {
        let mutant = mutant.map(|text| text, |part| self.place(part));
        self.add(section, Subject::Mutant(mutant));
    }

    pub fn mark_hidden_suspensions(&mut self) {
        self.table.hides_suspensions = true;
    }

    pub fn import_stand_in(&mut self) {
        self.has_stand_in = true;
    }

    pub fn mark_dormant(&mut self) {
        self.table.is_dormant = true;
    }

    pub fn mark_const(&mut self) {
        self.table.is_const = true;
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

    /// The statement that declares the function's unit.
    pub fn declaration(&self, options: &Options) -> TokenStream {
        let (is_spliced, is_expansion) = (options.recorded, options.template.is_some());
        let table = table::Table { is_spliced, is_expansion, ..self.table.clone() };
        let (runtime, text, cfgs) = (options.runtime(), table.to_string(), &self.cfgs);
        let slots = Literal::usize_unsuffixed(self.slots);
        let recordings = options.compilation.recordings.as_deref().unwrap_or_default();
        let description = if options.compilation.is_firmware {
            let (text, key) = (firmware::for_assembler(&text), effects::new_key());
            quote!(#text #key)
        } else {
            quote!(#text #recordings)
        };
        let functions = options.functions.clone();
        options.declared.borrow_mut().push(Declared { functions, table });
        let (name, span) = (UnitName::new(options), spans::mixed_site());
        let (unit, constructor) = (name.constant(span), name.constructor(span));
        let stand_in = self.has_stand_in.then(|| name.stand_in(span)).into_iter();
        quote_spanned! {span=>
            #runtime::__private::unit!(#unit #constructor #slots #description #(#cfgs),*);
            #(use #runtime::__private::stand_in as #stand_in;)*
        }
    }

    fn add(&mut self, section: &Section, subject: Subject<String>) {
        let (cfg, place) = (self.cfg.map(|index| index as u32), self.place(section));
        self.table.entries.push(Entry { cfg, place, subject });
    }

    fn place(&mut self, section: &Section) -> Place {
        let confined = self.template.as_ref().map(|template| template.confine(section));
        let Section { file, start, end, .. } = confined.as_ref().unwrap_or(section);
        let (files, name) = (&mut self.table.files, file.replace('\n', " "));
        let file = files.iter().position(|known| *known == name).unwrap_or(files.len());
        files.extend((file == files.len()).then_some(name));
        let position = |at: &LineColumn| (at.line as u32, at.column as u32 + 1);
        Place { file, start: position(start), end: position(end) }
    }
}
