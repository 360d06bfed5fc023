//! Where the source needs parentheses, so that with another operator it keeps its structure.

use super::Mutator;
use crate::position::{Section, first_token, last_span};
use crate::spans;
use quote::ToTokens;
use syn::{BinOp, Expr, ExprBinary};

const COMPARISON: u8 = 3;

impl Mutator {
    /// Call it before the operands of `binary` are planned.
    pub(super) fn note_operands(&mut self, binary: &ExprBinary) {
        for (operand, floor) in floors(binary, &text_of(&binary.op)) {
            if let Expr::Binary(inner) = operand {
                self.floors.insert(Section::of_tokens(&inner.op).start, floor);
            }
        }
    }

    /// The parts of `binary` that need parentheses if its operator becomes `new`.
    pub(super) fn enclosures(&self, binary: &ExprBinary, new: &str) -> Vec<Section> {
        // After a type, a `<` would start its arguments.
        let is_ambiguous = new.starts_with('<') && ends_in_cast(&binary.left);
        let operands = floors(binary, new).into_iter().zip([is_ambiguous, false]);
        let loose = operands.filter(|((operand, floor), is_ambiguous)| {
            *is_ambiguous
                || matches!(operand, Expr::Binary(it) if binding(&text_of(&it.op)) < *floor)
        });
        let mut parts = Vec::from_iter(loose.map(|((operand, _), _)| Section::of_expr(operand)));
        let floor = self.floors.get(&spans::start(Section::of_tokens(&binary.op).first_span()));
        parts.extend(floor.filter(|&&floor| binding(new) < floor).map(|_| section_of(binary)));
        parts
    }
}

pub fn section_of(binary: &ExprBinary) -> Section {
    Section::between(first_token(&binary.left).span, last_span(&binary.right))
}

pub fn text_of(operator: &BinOp) -> String {
    operator.to_token_stream().to_string()
}

pub fn is_comparison(operator: &str) -> bool {
    binding(operator) == COMPARISON
}

pub fn is_assignment(operator: &str) -> bool {
    binding(operator) == 0
}

/// How tightly each operand must bind under `operator`.
fn floors<'a>(binary: &'a ExprBinary, operator: &str) -> [(&'a Expr, u8); 2] {
    let own = binding(operator);
    [(&binary.left, own + u8::from(own == COMPARISON)), (&binary.right, own + u8::from(own > 0))]
}

fn binding(operator: &str) -> u8 {
    match operator {
        "*" | "/" | "%" => 9,
        "+" | "-" => 8,
        "<<" | ">>" => 7,
        "&" => 6,
        "^" => 5,
        "|" => 4,
        "==" | "!=" | "<" | ">" | "<=" | ">=" => COMPARISON,
        "&&" => 2,
        "||" => 1,
        _ => 0,
    }
}

fn ends_in_cast(expr: &Expr) -> bool {
    match expr {
        Expr::Binary(binary) => ends_in_cast(&binary.right),
        _ => matches!(expr, Expr::Cast(_)),
    }
}
