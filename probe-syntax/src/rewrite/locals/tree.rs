//! A function as blocks, statements and variables. The parts refer to each other by index.

use crate::census::Point;
use proc_macro2::{Ident, Span};
use std::collections::BTreeSet;
use std::ops::Range;
use syn::Member;

#[derive(Default)]
pub struct Tree {
    pub variables: Vec<Variable>,
    /// The first is the function's own.
    pub blocks: Vec<Block>,
    pub statements: Vec<Statement>,
    /// Those of the items in the function.
    pub foreign: Vec<Range<Point>>,
}

pub struct Variable {
    pub name: Ident,
    /// Those that lead to the part of it which a closure captures.
    pub fields: Vec<Member>,
    /// The last token of all that, where it is bound or where the closure uses it.
    pub last_token: Span,
    /// That token's.
    pub extent: Range<Point>,
    /// It is in scope in this block, from the statement at `first` on.
    pub block: usize,
    pub first: usize,
    /// The statement that binds it.
    pub statement: Option<usize>,
    pub origin: Origin,
    pub uses: Vec<Point>,
    /// Where it is assigned to, or written after `&mut`. The compiler would report only the first.
    pub changes: BTreeSet<Point>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Bound,
    /// By a `let` without a value.
    Declared,
    /// The closure captures this variable, or these fields of it, anyway, so lending it changes nothing.
    Captured(usize),
    /// It is a secret, or a `cfg` may remove it.
    Opaque,
}

pub struct Block {
    /// For an arm, it starts with the pattern.
    pub extent: Range<Point>,
    pub statements: Vec<usize>,
    /// The block of the function, closure or async block that it is in. Each of those has a table.
    pub body: usize,
    /// Whether it repeats, or has a label.
    pub takes_jumps: bool,
    pub end: End,
}

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    FallsThrough,
    Jumps,
    Leaves,
}

pub struct Statement {
    pub extent: Range<Point>,
    pub first_token: Span,
    pub block: usize,
    /// Those directly in it, without closures.
    pub blocks: Vec<usize>,
    /// Whether it can end without having run any of those.
    pub may_skip_blocks: bool,
    pub is_for_loop: bool,
    /// The variable that it gives a whole new value.
    pub assigns: Option<usize>,
    /// The names that may mean something else in a part of it that has no block, such as a guard.
    pub rebinds: Vec<Ident>,
}

impl Tree {
    /// The innermost statement that has `at`.
    pub fn statement_at(&self, at: Point) -> Option<usize> {
        self.statements.iter().rposition(|it| it.extent.contains(&at))
    }

    /// Whether `at` is in the statement, and in none of its blocks.
    pub fn is_directly_in(&self, statement: &Statement, at: Point) -> bool {
        statement.extent.contains(&at)
            && !statement.blocks.iter().any(|&it| self.blocks[it].extent.contains(&at))
    }

    pub fn body_of(&self, variable: usize) -> usize {
        self.blocks[self.variables[variable].block].body
    }
}
