//! Lends a function's variables to the debugger of `cargo probe debug`.
//!
//! A guard holds a shared borrow of each variable across as many statements as it can. The rewriter
//! has no types, so at first it holds every variable for all of its scope. The compiler's errors
//! then say where one is moved, changed or borrowed, and the next attempt lets go of it there.
//! Whatever compiles is sound, however wrong a guess may be.

mod code;
mod facts;
pub mod fields;
mod growing;
mod names;
mod plan;
#[cfg(test)]
mod tests;
mod tree;

pub use code::{Opening, is_preparation, is_release};

use crate::item::Item;
use crate::lessons::{Clue, Label, Lessons};
use crate::options::Options;
use crate::position::Section;
use crate::signature::{may_be_opaque, signature};
use crate::tokens::{self, is_word};
use facts::Facts;
use syn::Block;

impl Label {
    fn is_in(&self, section: &Section) -> bool {
        self.file == section.file && section.extent().contains(&self.extent.start)
    }
}

impl Clue {
    fn touches(&self, section: &Section) -> bool {
        self.places.iter().any(|label| label.is_in(section))
    }
}

/// Whether a trial can do without the body of `function`. Nothing else may depend on it, and it must
/// be another compiler's to check, or have had no error last time.
pub fn is_left_out(
    function: &Item,
    section: &Section,
    options: &Options,
    lessons: &Lessons,
) -> bool {
    let Some(share) = lessons.trial else { return false };
    // A function inside another is seen only by the compiler that has that one.
    let is_outermost = options.functions.len() == 1 && options.template.is_none();
    let is_foreign = is_outermost && !share.has((&section.file, section.extent().start));
    let is_settled =
        lessons.rounds.last().is_some_and(|last| !last.iter().any(|it| it.touches(section)));
    let may_matter = |token: &_| is_word(token, &["impl", "const", "macro_export"]);
    (is_foreign || is_settled)
        && !function.has_qualifier("const")
        && signature(&function.head).is_some_and(|(_, it)| !may_be_opaque(quote::quote!(#it)))
        && !tokens::contains(function.body.iter().flat_map(|it| it.stream()), may_matter)
}

/// Puts the loans into `body`, unless the function has to do without.
pub fn lend(
    body: &mut Block,
    section: &Section,
    function: &Item,
    options: &Options,
    lessons: &Lessons,
) -> Option<Opening> {
    let mut marked = body.clone();
    let tree = growing::grow(&mut marked, function, options.captured_values()?)?;
    let facts = Facts::learn(&tree, section, lessons)?;
    let (plan, is_trial) = (plan::make(&tree, &facts), lessons.trial.is_some());
    let writer = code::Writer { tree: &tree, facts: &facts, plan, options, is_trial };
    *body = marked;
    Some(writer.fill(body))
}
