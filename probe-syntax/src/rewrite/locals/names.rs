//! The variables that patterns bind.

use super::tree::Origin;
use proc_macro2::Ident;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, FnArg, Pat};

#[derive(Default)]
pub struct Names(pub Vec<(Ident, Origin)>);

impl Names {
    pub fn of(pattern: &mut Pat) -> Self {
        let mut names = Self::default();
        names.visit_pat_mut(pattern);
        names
    }

    /// Adds those of the `let`s in a condition.
    pub fn of_condition(&mut self, condition: &mut Expr) {
        match condition {
            Expr::Let(test) => self.visit_pat_mut(&mut test.pat),
            Expr::Binary(chain) => {
                self.of_condition(&mut chain.left);
                self.of_condition(&mut chain.right);
            }
            _ => {}
        }
    }

    pub fn of_parameter(&mut self, parameter: FnArg) -> Vec<syn::Attribute> {
        match parameter {
            FnArg::Receiver(receiver) => {
                self.0.push((Ident::new("self", receiver.self_token.span), Origin::Bound));
                receiver.attrs
            }
            FnArg::Typed(mut typed) => {
                self.visit_pat_mut(&mut typed.pat);
                typed.attrs
            }
        }
    }
}

impl VisitMut for Names {
    fn visit_pat_ident_mut(&mut self, pattern: &mut syn::PatIdent) {
        // A pattern such as `None` looks the same, and names nothing new.
        let is_constant = pattern.ident.to_string().starts_with(char::is_uppercase);
        if !is_constant && self.0.iter().all(|(known, _)| *known != pattern.ident) {
            self.0.push((pattern.ident.clone(), Origin::Bound));
        }
        visit_mut::visit_pat_ident_mut(self, pattern);
    }

    fn visit_expr_mut(&mut self, _: &mut Expr) {}
}
