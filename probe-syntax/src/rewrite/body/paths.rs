//! The evaluation paths of a decision, for MC/DC.
//!
//! If every operand is reached by one edge, as in `a && b && c`, the last outcome tells the whole
//! path and its counter serves. Otherwise the paths that reach each place are numbered from 0. A
//! local holds the number so far: where edges meet, each adds the paths of the edges before it.
//! The decision's end then hits a counter for that number.

use super::decisions::chain_in;
use crate::emit::{generated, number};
use crate::position::Section;
use crate::table::Slot;
use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;
use syn::{BinOp, Expr};

/// Sixteen operands can have 2,584 paths, and each further one multiplies that by 1.6.
const MAX_OPERANDS: usize = 16;

/// The index and the value of each operand that one evaluation reaches.
type Path = Vec<(usize, bool)>;

/// One outcome of one operand.
pub(super) struct Edge {
    /// The operand's first slot.
    pub operand: Slot,
    /// The paths that end with this outcome.
    pub paths: Vec<Path>,
}

/// What is gathered about one decision while its operands are probed.
pub(super) struct Paths {
    pub operands: Vec<Section>,
    pub is_measured: bool,
    pub has_counters: bool,
}

impl Paths {
    pub fn new(decision: &Expr) -> Self {
        let (mut operands, mut has_join) = (0, false);
        exits(decision, &mut operands, &mut has_join);
        let is_measured = operands <= MAX_OPERANDS;
        Self { operands: Vec::new(), is_measured, has_counters: is_measured && has_join }
    }

    /// Adds an operand that `from` lead to, and returns its paths when true and when false.
    pub fn through(&mut self, operand: Section, from: Option<&[Edge]>) -> [Vec<Path>; 2] {
        let index = self.operands.len();
        self.operands.push(operand);
        let before: Vec<Path> = match from {
            _ if !self.is_measured => return Default::default(),
            Some(edges) => edges.iter().flat_map(|edge| &edge.paths).cloned().collect(),
            None => vec![Path::default()],
        };
        [true, false]
            .map(|value| before.iter().map(|path| [path, &[(index, value)][..]].concat()).collect())
    }

    /// Code that renumbers the path where `edges` meet.
    pub fn join(&self, edges: &[Edge], place: Span) -> TokenStream {
        if !self.has_counters || edges.len() < 2 {
            return TokenStream::new();
        }
        let operands = edges[1..].iter().map(|edge| number(edge.operand));
        let earlier = edges.iter().scan(0, |sum, edge| {
            *sum += edge.paths.len();
            Some(number(*sum))
        });
        quote_spanned! {generated(place)=>
            __probe_path += match __probe_last { #(#operands => #earlier,)* _ => 0 };
        }
    }
}

/// How many edges leave `expr` when it is true and when it is false.
fn exits(expr: &Expr, operands: &mut usize, has_join: &mut bool) -> [usize; 2] {
    match expr {
        _ if chain_in(expr).is_none() => {
            *operands += 1;
            [1, 1]
        }
        Expr::Binary(chain) => {
            let short = usize::from(matches!(chain.op, BinOp::And(_)));
            let left = exits(&chain.left, operands, has_join);
            *has_join |= left[1 - short] > 1;
            let mut right = exits(&chain.right, operands, has_join);
            right[short] += left[short];
            right
        }
        Expr::Unary(not) => {
            let [when_true, when_false] = exits(&not.expr, operands, has_join);
            [when_false, when_true]
        }
        Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
            exits(expr, operands, has_join)
        }
        _ => unreachable!("`chain_in` looks through nothing else"),
    }
}
