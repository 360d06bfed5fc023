//! Which operations the compiler can work out ahead.
//!
//! Written out, a mutant of one could make a later shift, division or index fail at compile time,
//! where behind its switch it fails at run time. So its source must hide an operand from the compiler.

use syn::{Expr, Ident, Local, Pat, Path};

/// The variables whose values are known, each with whether it is mutable.
#[derive(Default)]
pub struct Constants(Vec<(Ident, bool)>);

impl Constants {
    pub fn declare(&mut self, local: &Local) {
        let pattern = if let Pat::Type(typed) = &local.pat { &typed.pat } else { &local.pat };
        if let (Pat::Ident(name), Some(init)) = (pattern, &local.init)
            && self.has(&init.expr)
        {
            self.0.push((name.ident.clone(), name.mutability.is_some()));
        }
    }

    /// The compiler follows a mutable variable only as far as the next call or branch.
    pub fn pass(&mut self, expr: &Expr) {
        use Expr::{Call, ForLoop, Loop, Match, MethodCall, While};
        if matches!(expr, Call(_) | ForLoop(_) | Loop(_) | Match(_) | MethodCall(_) | While(_)) {
            self.0.retain(|(_, is_mutable)| !is_mutable);
        }
    }

    pub fn has(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Lit(_) => true,
            Expr::Path(it) => {
                is_constant(&it.path) || self.0.iter().any(|(known, _)| it.path.is_ident(known))
            }
            Expr::Binary(it) => self.has(&it.right) && self.has(&it.left),
            Expr::Array(syn::ExprArray { elems, .. })
            | Expr::Tuple(syn::ExprTuple { elems, .. }) => {
                elems.iter().all(|element| self.has(element))
            }
            Expr::Cast(syn::ExprCast { expr, .. })
            | Expr::Paren(syn::ExprParen { expr, .. })
            | Expr::Unary(syn::ExprUnary { expr, .. }) => self.has(expr),
            _ => false,
        }
    }
}

/// Whether `path` is spelled as a constant's is.
pub fn is_constant(path: &Path) -> bool {
    path.segments.last().is_some_and(|name| name.ident.to_string().starts_with(char::is_uppercase))
}
