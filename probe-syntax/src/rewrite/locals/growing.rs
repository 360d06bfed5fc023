//! Reads a function into a [`Tree`], and marks the places for the loans.

use super::code::{body_marker, statement_marker};
use super::names::{self, Names, member_name};
use super::tree::{Block, End, Origin, Statement, Tree, Variable};
use crate::census::Point;
use crate::item::Item;
use crate::position::{self, Section, first_token, last_span, point};
use crate::signature::signature;
use crate::tokens::{is_assignment, is_word};
use crate::{attributes, emit, spans};
use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use std::ops::Range;
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Member, Pat, Stmt, Token};

/// The macros that never return. Being wrong about one costs only another attempt.
const LEAVING: [&str; 5] = ["bail", "panic", "todo", "unimplemented", "unreachable"];
/// The macros that are sure to use a variable that they are given.
const USING: [&str; 6] = ["eprintln", "format", "print", "println", "write", "writeln"];

/// Reads `body`, and marks the places in it for the code. Arguments in `secrets` are not lent.
pub fn grow(body: &mut syn::Block, function: &Item, secrets: &[String]) -> Option<Tree> {
    let mut names = Names::default();
    for parameter in signature(&function.head)?.0 {
        let (known, attributes) = (names.0.len(), names.of_parameter(parameter));
        for (name, origin) in &mut names.0[known..] {
            if !attributes::cfg_predicates(&attributes).is_empty()
                || secrets.contains(&name.unraw().to_string())
            {
                *origin = Origin::Opaque;
            }
        }
    }
    let mut grower = Grower::default();
    grower.block(body, Opening { names, is_body: true, ..Opening::default() });
    let mut tree = grower.tree;
    for index in 0..tree.variables.len() {
        if let Origin::Captured(outer) = tree.variables[index].origin {
            tree.variables[index].uses = tree.variables[outer].uses.clone();
            tree.variables[index].changes = tree.variables[outer].changes.clone();
        }
    }
    Some(tree)
}

/// How a block begins.
#[derive(Default)]
struct Opening {
    names: Names,
    start: Option<Point>,
    is_body: bool,
    takes_jumps: bool,
}

#[derive(Default)]
struct Grower {
    tree: Tree,
    scope: Vec<usize>,
    statement: Option<usize>,
    body: usize,
    /// Whether a variable here may be used only in part, or not at all.
    is_partial: bool,
    is_conditional: bool,
}

impl Grower {
    fn block(&mut self, block: &mut syn::Block, opening: Opening) {
        let (index, braces) = (self.tree.blocks.len(), block.brace_token.span);
        let outer = (self.scope.len(), self.statement, self.body, self.is_conditional);
        if opening.is_body {
            self.body = index;
        } else if let Some(statement) = self.statement {
            self.tree.statements[statement].blocks.push(index);
        }
        let Range { start, end } = Section::between(braces.open(), braces.close()).extent();
        self.tree.blocks.push(Block {
            extent: opening.start.unwrap_or(start)..end,
            statements: Vec::new(),
            body: self.body,
            takes_jumps: opening.takes_jumps,
            end: block.stmts.last().map_or(End::FallsThrough, end_of),
        });
        self.declare(opening.names, index);
        let mut marked = Vec::from_iter(opening.is_body.then(|| body_marker(index)));
        let mut follows_cfg = false;
        for mut statement in std::mem::take(&mut block.stmts) {
            let has_cfg =
                !attributes::cfg_predicates(attributes::of_statement(&mut statement)).is_empty();
            match (&statement, section_of(&statement)) {
                (Stmt::Item(item), _) => self.tree.foreign.push(Section::of_tokens(item).extent()),
                (_, None) => {}
                (_, Some(section)) => {
                    // Nothing may stand after one that becomes the tail when the next is removed.
                    if !(has_cfg && follows_cfg) {
                        marked.push(statement_marker(self.begin_statement(index, &section)));
                    }
                    let own = self.tree.blocks[index].statements.last().copied();
                    own.inspect(|&it| self.tree.statements[it].extent.end = section.extent().end);
                    (self.statement, self.is_conditional) = (own, outer.3 || has_cfg);
                    self.statement(&mut statement, index, has_cfg);
                    follows_cfg = has_cfg;
                }
            }
            marked.push(statement);
        }
        block.stmts = marked;
        if let Some(&last) = self.tree.blocks[index].statements.last() {
            // Generated braces are where their contents start.
            let end = &mut self.tree.blocks[index].extent.end;
            *end = self.tree.statements[last].extent.end.max(*end);
        }
        self.scope.truncate(outer.0);
        (_, self.statement, self.body, self.is_conditional) = outer;
    }

    fn begin_statement(&mut self, block: usize, section: &Section) -> usize {
        let index = self.tree.statements.len();
        self.tree.blocks[block].statements.push(index);
        self.tree.statements.push(Statement {
            extent: section.extent(),
            first_token: section.first_span(),
            block,
            blocks: Vec::new(),
            may_skip_blocks: false,
            is_for_loop: false,
            assigns: None,
            rebinds: Vec::new(),
        });
        index
    }

    fn statement(&mut self, statement: &mut Stmt, block: usize, has_cfg: bool) {
        self.current().may_skip_blocks |= has_cfg;
        match statement {
            Stmt::Local(local) => {
                let mut names = Names::of(&mut local.pat);
                if let Some(init) = &mut local.init {
                    self.place(&mut init.expr);
                    if let Some((_, otherwise)) = &mut init.diverge {
                        self.current().may_skip_blocks = true;
                        self.visit_expr_mut(otherwise);
                    }
                }
                for (_, origin) in &mut names.0 {
                    match (has_cfg, &local.init) {
                        (true, _) => *origin = Origin::Opaque,
                        (_, None) => *origin = Origin::Declared,
                        _ => {}
                    }
                }
                self.declare(names, block);
            }
            Stmt::Expr(Expr::Assign(assignment), _) if !has_cfg => {
                let target = name_in(&assignment.left).and_then(|name| self.resolve(name));
                self.current().assigns = target;
                self.note_change(&assignment.left);
                if target.is_none() {
                    self.visit_expr_mut(&mut assignment.left);
                }
                self.visit_expr_mut(&mut assignment.right);
            }
            other => self.visit_stmt_mut(other),
        }
    }

    fn current(&mut self) -> &mut Statement {
        &mut self.tree.statements[self.statement.expect("every expression is in a statement")]
    }

    fn declare(&mut self, names: Names, block: usize) {
        for (name, origin) in names.0 {
            self.scope.push(self.tree.variables.len());
            self.add_variable(name, origin, block, self.tree.blocks[block].statements.len());
        }
    }

    fn add_variable(&mut self, name: Ident, origin: Origin, block: usize, first: usize) {
        self.tree.variables.push(Variable {
            extent: Section::between(name.span(), name.span()).extent(),
            last_token: name.span(),
            name,
            fields: Vec::new(),
            block,
            first,
            statement: self.statement,
            origin,
            uses: Vec::new(),
            changes: Default::default(),
        });
    }

    fn resolve(&self, name: &Ident) -> Option<usize> {
        self.scope.iter().rfind(|&&it| self.tree.variables[it].name == *name).copied()
    }

    fn note_use(&mut self, name: &Ident) {
        let index = self.resolve(name);
        index.inspect(|&it| self.tree.variables[it].uses.push(point(spans::start(name.span()))));
    }

    /// Notes a use of all of `name.fields`, which a closure must then capture.
    fn note_capture(&mut self, name: &Ident, fields: Vec<Member>, is_quoted: bool) {
        let Some(index) = self.resolve(name) else { return };
        let (origin, body) = (Origin::Captured(index), self.body);
        let is_opaque = self.tree.variables[index].origin == Origin::Opaque;
        if self.is_conditional || is_opaque || self.tree.body_of(index) == body {
            return;
        }
        let known = self.tree.variables.iter().position(|it| {
            let own = fields.iter().map(member_name).take(it.fields.len());
            it.origin == origin && it.block == body && own.eq(it.fields.iter().map(member_name))
        });
        let at = known.unwrap_or(self.tree.variables.len());
        if known.is_none() {
            self.add_variable(name.clone(), origin, body, 0);
            self.tree.variables[at].fields.clone_from(&fields);
        }
        // The names in one text share a span, by which their errors could not be told apart.
        if !is_quoted {
            let own = &mut self.tree.variables[at];
            let last = fields[..own.fields.len()].last();
            own.last_token = last.map_or(name.span(), |it| Section::of_tokens(it).first_span());
            own.extent = Section::between(own.last_token, own.last_token).extent();
        }
    }

    /// `names` are in scope for more of the statement than the block that gets them.
    fn note_rebinding(&mut self, names: &Names) {
        self.current().rebinds.extend(names.0.iter().map(|(name, _)| name.clone()));
    }

    fn note_change(&mut self, mut place: &Expr) {
        while let Expr::Field(syn::ExprField { base: inner, .. })
        | Expr::Index(syn::ExprIndex { expr: inner, .. })
        | Expr::Paren(syn::ExprParen { expr: inner, .. })
        | Expr::Unary(syn::ExprUnary { expr: inner, .. }) = place
        {
            place = inner;
        }
        if let Some((name, index)) = name_in(place).and_then(|it| Some((it, self.resolve(it)?))) {
            self.tree.variables[index].changes.insert(point(spans::start(name.span())));
        }
    }

    /// Visits an expression of which a closure may capture only a part.
    fn place(&mut self, expr: &mut Expr) {
        self.is_partial = true;
        self.visit_expr_mut(expr);
    }

    /// Visits the body of an arm or a closure, which gets braces if it has none.
    fn braced(&mut self, body: &mut Expr, opening: Opening) {
        if !matches!(body, Expr::Block(syn::ExprBlock { label: None, .. })) {
            let place = first_token(body).span;
            emit::prefix(body, TokenStream::new(), place);
        }
        if let Expr::Block(inner) = body {
            self.block(&mut inner.block, opening);
        }
    }

    /// Code that is not parsed. With `is_sure`, it is the arguments of a macro that uses each.
    fn tokens(&mut self, tokens: TokenStream, is_sure: bool) {
        self.note_rebinding(&Names::perhaps_in(tokens.clone()));
        let mut quoted = Vec::new();
        for name in names::mentioned(tokens.clone(), &mut quoted).iter().chain(&quoted) {
            self.note_use(name);
        }
        let arguments = Punctuated::<Expr, Token![,]>::parse_terminated.parse2(tokens);
        for argument in arguments.iter().flatten().filter(|_| is_sure) {
            place_in(argument)
                .into_iter()
                .for_each(|(name, fields)| self.note_capture(name, fields, false));
        }
        // Any other text may have braces by chance, and so may a format that names its arguments.
        let is_format = |it: &Expr| matches!(it, Expr::Lit(_));
        let has_names = arguments.iter().flatten().any(|it| matches!(it, Expr::Assign(_)));
        if let Some(format) =
            arguments.iter().flatten().find(|it| is_sure && !has_names && is_format(it))
        {
            quoted.clear();
            names::mentioned(format.to_token_stream(), &mut quoted);
            quoted.iter().for_each(|name| self.note_capture(name, Vec::new(), true));
        }
    }
}

impl VisitMut for Grower {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let is_partial = std::mem::take(&mut self.is_partial);
        let mut names = Names::default();
        match expr {
            Expr::Assign(inner) => self.note_change(&inner.left),
            Expr::Binary(inner) if is_assignment(inner.op) => self.note_change(&inner.left),
            Expr::Reference(inner) if inner.mutability.is_some() => self.note_change(&inner.expr),
            _ => {}
        }
        if let Some((name, fields)) = place_in(expr).filter(|_| !is_partial) {
            self.note_capture(name, fields, false);
        }
        match expr {
            Expr::Path(_) => _ = name_in(expr).inspect(|name| self.note_use(name)),
            Expr::Field(inner) => self.place(&mut inner.base),
            Expr::Paren(syn::ExprParen { expr: inner, .. })
            | Expr::Let(syn::ExprLet { expr: inner, .. })
            | Expr::Unary(syn::ExprUnary { expr: inner, .. }) => self.place(inner),
            Expr::If(inner) => {
                self.current().may_skip_blocks |= inner.else_branch.is_none();
                self.visit_expr_mut(&mut inner.cond);
                names.of_condition(&mut inner.cond);
                if let Expr::Binary(_) = *inner.cond {
                    self.note_rebinding(&names);
                }
                self.block(&mut inner.then_branch, Opening { names, ..Opening::default() });
                inner.else_branch.iter_mut().for_each(|(_, it)| self.visit_expr_mut(it));
            }
            Expr::While(inner) => {
                self.current().may_skip_blocks = true;
                self.visit_expr_mut(&mut inner.cond);
                names.of_condition(&mut inner.cond);
                if let Expr::Binary(_) = *inner.cond {
                    self.note_rebinding(&names);
                }
                self.block(
                    &mut inner.body,
                    Opening { names, takes_jumps: true, ..Opening::default() },
                );
            }
            Expr::ForLoop(inner) => {
                (self.current().may_skip_blocks, self.current().is_for_loop) = (true, true);
                self.visit_expr_mut(&mut inner.expr);
                let names = Names::of(&mut inner.pat);
                self.block(
                    &mut inner.body,
                    Opening { names, takes_jumps: true, ..Opening::default() },
                );
            }
            Expr::Loop(syn::ExprLoop { body: block, .. })
            | Expr::Block(syn::ExprBlock { block, label: Some(_), .. }) => {
                self.block(block, Opening { takes_jumps: true, ..Opening::default() });
            }
            Expr::Match(inner) => {
                self.place(&mut inner.expr);
                for arm in &mut inner.arms {
                    let mut names = Names::of(&mut arm.pat);
                    let is_conditional = self.is_conditional;
                    self.is_conditional |= !arm.attrs.is_empty();
                    if let Pat::Guard(guarded) = &mut arm.pat {
                        self.tokens(guarded.guard.to_token_stream(), false);
                        names.of_condition(&mut guarded.guard);
                        self.note_rebinding(&names);
                    }
                    let start = Some(Section::of_tokens(&arm.pat).extent().start);
                    self.braced(&mut arm.body, Opening { names, start, ..Opening::default() });
                    self.is_conditional = is_conditional;
                }
            }
            Expr::Closure(inner) if inner.asyncness.is_some() => {
                self.tokens(inner.body.to_token_stream(), false);
            }
            Expr::Closure(inner) => {
                inner.inputs.iter_mut().for_each(|input| names.visit_pat_mut(input));
                if !matches!(*inner.body, Expr::Block(_)) {
                    emit::prefix_closure(inner, TokenStream::new());
                    emit::keep_captures(inner);
                }
                self.braced(
                    &mut inner.body,
                    Opening { names, is_body: true, ..Opening::default() },
                );
            }
            Expr::Async(inner) => {
                self.block(&mut inner.block, Opening { is_body: true, ..Opening::default() });
            }
            Expr::Const(_) => {}
            Expr::Repeat(inner) => self.visit_expr_mut(&mut inner.expr),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        self.block(block, Opening::default());
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        self.tokens(call.tokens.clone(), is_one_of(call, &USING));
    }

    // Any expression inside these is a constant.
    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}
    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
    fn visit_pat_mut(&mut self, _: &mut Pat) {}
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
}

fn name_in(expr: &Expr) -> Option<&Ident> {
    let Expr::Path(inner) = expr else { return None };
    inner.path.get_ident().filter(|_| inner.qself.is_none())
}

/// The variable and the fields, if `expr` is nothing else.
fn place_in(expr: &Expr) -> Option<(&Ident, Vec<Member>)> {
    let Expr::Field(inner) = expr else { return Some((name_in(expr)?, Vec::new())) };
    let (name, mut fields) = place_in(&inner.base)?;
    fields.push(inner.member.clone());
    Some((name, fields))
}

fn is_one_of(call: &syn::Macro, names: &[&str]) -> bool {
    call.path.segments.last().is_some_and(|it| is_word(&it.ident.clone().into(), names))
}

/// `None` for what is no code of the user's.
fn section_of(statement: &Stmt) -> Option<Section> {
    Some(match statement {
        Stmt::Item(_) | Stmt::Expr(Expr::Verbatim(_), _) => return None,
        Stmt::Local(local) => Section::between(local.let_token.span, local.semi_token.span),
        Stmt::Macro(call) => {
            let first = position::path_start(&None, &call.mac.path).span;
            Section::between(first, position::macro_end(&call.mac))
        }
        Stmt::Expr(expr, _) => Section::between(first_token(expr).span, last_span(expr)),
    })
}

fn end_of(last: &Stmt) -> End {
    match last {
        Stmt::Expr(Expr::Return(_), _) => End::Leaves,
        Stmt::Expr(Expr::Break(_) | Expr::Continue(_), _) => End::Jumps,
        Stmt::Expr(Expr::Macro(syn::ExprMacro { mac, .. }), _)
        | Stmt::Macro(syn::StmtMacro { mac, .. })
            if is_one_of(mac, &LEAVING) =>
        {
            End::Leaves
        }
        _ => End::FallsThrough,
    }
}
