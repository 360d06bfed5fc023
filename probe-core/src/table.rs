//! Reads the site table that `#[probe]` writes for each function.
//!
//! The table is one string literal, because that is the cheapest thing to compile. The format is
//! described where it is written, in probe-syntax.

use crate::{
    DecisionSite, EvaluationPath, NodeKind, Outcome, Site, SourceSection, Unmeasured,
    UnmeasuredReason,
};

/// The sites of one function.
#[derive(Debug, Default)]
pub struct Table {
    /// Each site with the index of its counter. Sites that always run together share a counter.
    pub sites: Vec<(Site, u32)>,
    /// Each decision with the index of each of its paths' counters.
    pub decisions: Vec<(DecisionSite, Vec<u32>)>,
    /// The code that has no probes.
    pub unmeasured: Vec<Unmeasured>,
}

impl Table {
    /// Every counter that the table refers to.
    pub fn slots(&self) -> impl Iterator<Item = u32> {
        let of_paths = self.decisions.iter().flat_map(|(_, slots)| slots);
        self.sites.iter().map(|(_, slot)| slot).chain(of_paths).copied()
    }
}

/// Whether `cargo probe` inserted the probes. The program's own tools are not told of those,
/// because the plain program does not have them.
pub(crate) fn is_only_recorded(text: &str) -> bool {
    text.starts_with("recorded\n")
}

/// Reads `text`, leaving out what `cfgs` says was compiled out. `type_name` names an item nested
/// in the function. Returns `None` for text that the attribute did not write.
pub fn decode(text: &'static str, cfgs: &[bool], type_name: &str) -> Option<Table> {
    let function: &'static str = crate::name::function_name(type_name).leak();
    let mut table = Table::default();
    let (mut file, mut labels, mut compiled) = ("", Vec::new(), true);
    let (mut hides_suspensions, mut event_name) = (false, None);
    for record in text.split_terminator('\n') {
        let (word, rest) = record.split_once(' ').unwrap_or((record, ""));
        let mut fields = Fields { numbers: rest.split(' '), file };
        match word {
            "file" => file = rest,
            "label" => labels.push(rest),
            "event" => event_name = Some(rest),
            "hides-suspensions" => hides_suspensions = true,
            "recorded" => {}
            "always" => compiled = true,
            "cfg" => compiled = *cfgs.get(fields.number()? as usize)?,
            _ if !compiled => {}
            "decision" => {
                let (conditions, paths) = (Vec::new(), Vec::new());
                let site = DecisionSite { section: fields.section()?, function, conditions, paths };
                table.decisions.push((site, Vec::new()));
            }
            "operand" => table.decisions.last_mut()?.0.conditions.push(fields.section()?),
            "path" => {
                let (site, slots) = table.decisions.last_mut()?;
                slots.push(fields.number()?);
                let (evaluated, values) = (fields.number()?, fields.number()?);
                if evaluated.checked_shr(site.conditions.len() as u32)? != 0 {
                    return None;
                }
                site.paths.push(EvaluationPath {
                    evaluated,
                    values,
                    result: fields.number()? != 0,
                });
            }
            _ => match unmeasured_reason(word) {
                Some(reason) => {
                    let section = fields.section()?;
                    table.unmeasured.push(Unmeasured { section, function, reason });
                }
                None => {
                    let slot = fields.number()?;
                    let mut site = fields.site(word, function)?;
                    site.event_name = event_name;
                    site.labels.clone_from(&labels);
                    site.hides_suspensions = hides_suspensions && site.kind == NodeKind::Function;
                    table.sites.push((site, slot));
                }
            },
        }
    }
    Some(table)
}

struct Fields {
    numbers: std::str::Split<'static, char>,
    file: &'static str,
}

impl Fields {
    fn number(&mut self) -> Option<u32> {
        self.numbers.next()?.parse().ok()
    }

    fn section(&mut self) -> Option<SourceSection> {
        let start = (self.number()?, self.number()?);
        let end = (self.number()?, self.number()?);
        Some(SourceSection::new(self.file, start, end))
    }

    fn site(&mut self, word: &str, function: &'static str) -> Option<Site> {
        let section = self.section()?;
        let site = if word == "Arm" {
            let site = Site::for_outcome(Outcome::Arm(self.number()?), function);
            Site { pattern: self.section().map(Box::new), ..site }
        } else if let Some(outcome) = outcome(word) {
            Site::for_outcome(outcome, function)
        } else {
            Site::new(node_kind(word)?, function)
        };
        Some(site.with_section(section))
    }
}

/// Defines a function from the name of a variant to the variant.
macro_rules! by_name {
    ($function:ident -> $type:ident: $($variant:ident)*) => {
        fn $function(word: &str) -> Option<$type> {
            match word {
                $(stringify!($variant) => Some($type::$variant),)*
                _ => None,
            }
        }
    };
}

by_name!(node_kind -> NodeKind:
    Function Let Assign Call If Match Loop Return Break Continue Macro Expression Event);
by_name!(outcome -> Outcome:
    Then Else Repeat Exit Next Exhausted GuardPassed GuardFailed Matched Unmatched Unwrapped
    Propagated True False);
by_name!(unmeasured_reason -> UnmeasuredReason: ConstFn ConstContext Naked UnknownSyntax LargeDecision LongChain);
