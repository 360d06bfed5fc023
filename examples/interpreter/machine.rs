//! Runs a guest program and hits its probes.

use crate::parser::{Action, Branch, Statement};
use std::collections::HashMap;

/// Returns the numbers that `program` prints.
pub fn run(program: &[Statement]) -> Result<Vec<i64>, String> {
    let mut machine = Machine::default();
    machine.block(program)?;
    Ok(machine.output)
}

#[derive(Default)]
struct Machine {
    variables: HashMap<&'static str, i64>,
    output: Vec<i64>,
}

impl Machine {
    fn block(&mut self, statements: &[Statement]) -> Result<(), String> {
        for Statement { probe, action } in statements {
            probe.hit();
            match action {
                Action::Assign(name, value) => _ = self.variables.insert(name, self.value(value)?),
                Action::Print(value) => self.output.push(self.value(value)?),
                Action::If(branch) => _ = self.branch(branch)?,
                Action::While(branch) => while self.branch(branch)? {},
            }
        }
        Ok(())
    }

    /// Runs the body if the condition holds, and returns whether it did.
    fn branch(&mut self, branch: &Branch) -> Result<bool, String> {
        let holds = self.value(&branch.condition)? != 0;
        if holds {
            branch.taken.hit();
            self.block(&branch.body)?;
        } else {
            branch.not_taken.hit();
        }
        Ok(holds)
    }

    fn value(&self, expression: &[&str]) -> Result<i64, String> {
        let value = match *expression {
            [word] => word.parse().ok().or_else(|| self.variables.get(word).copied()),
            [left, operator, right] => {
                let (left, right) = (self.value(&[left])?, self.value(&[right])?);
                match operator {
                    "+" => left.checked_add(right),
                    "*" => left.checked_mul(right),
                    "/" => left.checked_div(right),
                    "%" => left.checked_rem(right),
                    ">" => Some((left > right).into()),
                    _ => None,
                }
            }
            _ => None,
        };
        value.ok_or_else(|| format!("`{}` has no value", expression.join(" ")))
    }
}
