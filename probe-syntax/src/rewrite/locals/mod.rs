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
use crate::tokens::{self, is_punct, is_word};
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

/// Whether a trial can do without the body of `function`, because that had no error last time and
/// nothing else depends on it.
pub fn is_settled(function: &Item, section: &Section, lessons: &Lessons) -> bool {
    let may_matter = |token: &_| is_word(token, &["impl", "const", "macro_export"]);
    let output = crate::signature::signature(&function.head).map(|(_, it)| quote::quote!(#it));
    let hides_type = |token: &_| is_word(token, &["impl"]) || is_punct(token, '!');
    lessons.is_trial
        && lessons.rounds.last().is_some_and(|last| !last.iter().any(|it| it.touches(section)))
        && !function.has_qualifier("const")
        && output.is_some_and(|output| !tokens::contains(output, hides_type))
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
    let (plan, is_trial) = (plan::make(&tree, &facts), lessons.is_trial);
    let writer = code::Writer { tree: &tree, facts: &facts, plan, options, is_trial };
    *body = marked;
    Some(writer.fill(body))
}
