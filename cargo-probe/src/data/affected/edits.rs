//! Compares two versions of a file, piece by piece.

use super::code::{Code, Id};
use crate::source::{Piece, PieceKind, SourceFile};
use std::collections::{HashMap, VecDeque};

/// Which version is the newer one makes no difference: the tests that can tell them apart are the
/// same.
pub enum Edit {
    /// Only one version has it.
    Lone { id: Id, is_new: bool },
    /// The first is from the version of the counts.
    Changed(Id, Id),
    /// Its text is the same, but not its place.
    Moved(Id),
    /// It is on the other side of a macro, whose scope depends on the order.
    Reordered(Id),
}

pub struct Versions {
    pub counted: Vec<Piece>,
    pub other: Vec<Piece>,
    pub is_counted_new: bool,
}

/// Adds the pieces of both versions to `code`.
pub fn compare<'a>(
    code: &mut Code<'a>,
    file: (&'a str, &'a SourceFile),
    versions: Versions,
) -> Vec<Edit> {
    let Versions { counted, other, is_counted_new } = versions;
    let partners = pair(&counted, &other);
    let crossing = crossing_a_macro(&counted, &partners);
    let (mut other, mut edits) = (Vec::from_iter(other.into_iter().map(Some)), Vec::new());
    for (at, (piece, partner)) in counted.into_iter().zip(partners).enumerate() {
        let partner = partner.and_then(|at| other[at].take());
        let id = code.add(file, piece, true);
        edits.extend((crossing == Some(at)).then_some(Edit::Reordered(id)));
        let piece = &code.entries[id];
        match partner {
            None => edits.push(Edit::Lone { id, is_new: is_counted_new }),
            Some(partner) => {
                edits.extend((piece.layout != partner.layout).then_some(Edit::Moved(id)));
                if text(piece) != text(&partner) {
                    edits.push(Edit::Changed(id, code.add(file, partner, false)));
                }
            }
        }
    }
    for piece in other.into_iter().flatten() {
        edits.push(Edit::Lone { id: code.add(file, piece, false), is_new: !is_counted_new });
    }
    for edit in &edits {
        if let Edit::Lone { id, is_new } = *edit {
            code.lone.insert(id, is_new);
        }
    }
    edits
}

fn text(piece: &Piece) -> [&str; 3] {
    [&piece.head, &piece.body, &piece.remarks]
}

/// For each of `counted`, the index of the same piece in `other`. Equal texts are paired first.
fn pair(counted: &[Piece], other: &[Piece]) -> Vec<Option<usize>> {
    let (mut partners, mut is_taken) = (vec![None; counted.len()], vec![false; other.len()]);
    for is_exact in [true, false] {
        fn key(piece: &Piece, is_exact: bool) -> impl std::hash::Hash + Eq {
            // An impl has no name but its header.
            let has_text = is_exact || piece.kind == PieceKind::Impl;
            (
                &piece.context,
                &piece.kind,
                &piece.name,
                has_text.then_some([&piece.head, &piece.body]),
            )
        }
        let mut free = HashMap::<_, VecDeque<usize>>::new();
        for (at, piece) in other.iter().enumerate().filter(|(at, _)| !is_taken[*at]) {
            free.entry(key(piece, is_exact)).or_default().push_back(at);
        }
        for (piece, partner) in counted.iter().zip(&mut partners).filter(|(_, it)| it.is_none()) {
            *partner = free.get_mut(&key(piece, is_exact)).and_then(VecDeque::pop_front);
            partner.inspect(|&at| is_taken[at] = true);
        }
    }
    partners
}

/// The first piece that may define a macro and has changed places with one that may call it.
fn crossing_a_macro(counted: &[Piece], partners: &[Option<usize>]) -> Option<usize> {
    let is_ordered =
        |at: &usize| !matches!(counted[*at].kind, PieceKind::Import(_) | PieceKind::Remarks);
    let paired =
        Vec::from_iter((0..counted.len()).filter(|&at| partners[at].is_some()).filter(is_ordered));
    paired.iter().copied().find(|&at| {
        let piece = &counted[at];
        let may_define = matches!(piece.kind, PieceKind::Macro | PieceKind::Other)
            || piece.in_head.attributes.contains("macro_use");
        may_define && paired.iter().any(|&it| (it < at) != (partners[it] < partners[at]))
    })
}
