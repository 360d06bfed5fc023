//! Where the effects of each kind of edit start.

use super::code::{Entry, Id};
use super::edits::Edit;
use super::impact::{Depth, Impact, Suspects};
use crate::source::PieceKind;
use std::collections::{HashMap, HashSet};

/// Keywords of the items that a macro's expansion in the same body can see.
const ITEM_WORDS: [&str; 10] =
    ["const", "enum", "fn", "macro_rules", "mod", "static", "struct", "trait", "type", "use"];

pub fn follow(impact: &mut Impact, edits: &[Edit]) {
    let fresh = Fresh::among(impact, edits);
    for edit in edits {
        match *edit {
            Edit::Lone { id, is_new } => lone(impact, id, is_new, &fresh),
            Edit::Changed(counted, other) => changed(impact, counted, other),
            Edit::Reordered(id) => {
                let cause = format!("{} has changed places", impact.entry(id).describe());
                impact.give_up(id, &cause, "may define a macro, whose scope depends on the order");
            }
            Edit::Moved(_) => {}
        }
    }
}

/// What only one version has, and nothing in the other version takes the place of.
struct Fresh {
    pieces: HashSet<Id>,
    /// The paths of the types, traits and modules among them, each with its file.
    containers: HashSet<(String, String)>,
}

impl Fresh {
    fn among(impact: &Impact, edits: &[Edit]) -> Self {
        let lone = Vec::from_iter(edits.iter().filter_map(|edit| match *edit {
            Edit::Lone { id, is_new } => Some((id, impact.entry(id), is_new)),
            _ => None,
        }));
        let mut sides = HashMap::<&str, HashSet<bool>>::new();
        for (_, entry, is_new) in &lone {
            sides.entry(&entry.name).or_default().insert(*is_new);
        }
        let fresh = lone.iter().filter(|(_, entry, _)| sides[&*entry.name].len() == 1);
        let is_container = |it: &Entry| {
            matches!(it.kind, PieceKind::Type | PieceKind::Trait | PieceKind::InlineModule)
        };
        // Under a `cfg`, the name may mean something older.
        let is_alone = |it: &Entry| {
            impact.code.in_module(&it.module).filter(|(_, own)| own.name == it.name).count() == 1
        };
        let containers =
            fresh.clone().map(|(_, it, _)| *it).filter(|it| is_container(it) && is_alone(it));
        Self {
            containers: containers
                .map(|it| (it.path.to_owned(), format!("{}::{}", it.module, it.name)))
                .collect(),
            pieces: fresh.map(|(id, ..)| *id).collect(),
        }
    }

    fn has_owner_of(&self, entry: &Entry) -> bool {
        let name = entry
            .owner
            .as_ref()
            .and_then(|owner| owner.name.as_ref())
            .filter(|_| entry.kind != PieceKind::Trait);
        name.is_some_and(|name| {
            self.containers.contains(&(entry.path.to_owned(), format!("{}::{name}", entry.module)))
        })
    }

    fn has_module_of(&self, entry: &Entry) -> bool {
        self.containers.contains(&(entry.path.to_owned(), entry.module.clone()))
    }
}

fn lone(impact: &mut Impact, id: Id, is_new: bool, fresh: &Fresh) {
    let (entry, scopes) = (impact.entry(id), impact.scopes());
    let cause = format!("{} is {}", entry.describe(), if is_new { "new" } else { "gone" });
    impact.select.affected.includes_doc_tests |= entry.remarks.contains("doc ");
    let unseen = impact.macros.anywhere_in(id);
    if let Some(word) = unseen.escape().filter(|_| entry.kind != PieceKind::Macro) {
        return impact.holds(id, &cause, word);
    }
    match &entry.kind {
        PieceKind::Remarks => {}
        _ if impact.is_test(id) => impact.touch(id, Depth::Whole, &cause),
        // Only code that has changed can make a value of the type, or see into the module.
        _ if fresh.has_owner_of(entry) && entry.kind != PieceKind::Other => {}
        PieceKind::Import(_) if fresh.has_module_of(entry) => {}
        PieceKind::Function
        | PieceKind::Value
        | PieceKind::Type
        | PieceKind::Alias
        | PieceKind::Trait
        | PieceKind::InlineModule
        | PieceKind::Import(_)
            if fresh.pieces.contains(&id)
                && !entry.is_glob()
                && entry.name != "main"
                && (entry.owner.is_none() || entry.kind == PieceKind::Trait) =>
        {
            if scopes.may_shadow(entry) {
                impact.touch_users(id, &cause);
            } else {
                // Code that named it would not compile in the version that lacks it.
                impact.touch_mentions(id, scopes.with_in_scope(entry), Suspects::None, &cause);
            }
            if matches!(entry.kind, PieceKind::Import(_)) {
                impact.bring_into_scope(id, &cause);
            }
        }
        _ => impact.touch(id, Depth::Whole, &cause),
    }
}

fn changed(impact: &mut Impact, counted: Id, other: Id) {
    let (macros, both) = (impact.macros, [counted, other]);
    let [first, second] = both.map(|id| impact.entry(id));
    let cause = format!("{} changed", first.describe());
    let remarks_differ = first.remarks != second.remarks;
    impact.select.affected.includes_doc_tests |=
        remarks_differ || both.iter().any(|&id| impact.entry(id).body.contains("(doc = "));
    let is_read_by_a_macro = both.iter().any(|&id| macros.in_head(id).unknown.is_some());
    let is_head_changed = first.head != second.head || remarks_differ && is_read_by_a_macro;
    if !is_head_changed && first.body == second.body {
        return;
    }
    // A call that is the same expands to the same, unless an item or a `cfg` beside it has changed.
    let has_items = |it: &Entry| {
        !it.in_body.attributes.is_empty()
            || ITEM_WORDS.iter().any(|word| it.in_body.names.contains(*word))
    };
    let may_differ = is_head_changed
        || has_items(first)
        || has_items(second)
        || first.in_body.names.contains("impl")
        || second.in_body.names.contains("impl")
        || macros.escaping_calls(first) != macros.escaping_calls(second);
    if let Some(word) =
        both.iter().find_map(|&id| macros.in_body(id).escape()).filter(|_| may_differ)
    {
        return impact.holds(counted, &cause, word);
    }
    if is_head_changed {
        both.iter().for_each(|&id| impact.touch(id, Depth::Whole, &cause));
    } else {
        impact.touch(counted, Depth::Body, &cause);
    }
}
