//! Reads a guest program, one statement a line, and inserts its probes.

use probe_tools::probe_core::insert_probe;
use probe_tools::{NodeKind, Outcome, Probe, Site, SourceSection};

/// The guest has no functions, so all its probes share one name.
const FUNCTION: &str = "guest";

/// An operand, or two with an operator between them.
pub type Expression = Vec<&'static str>;

pub struct Statement {
    pub probe: Probe,
    pub action: Action,
}

pub enum Action {
    Assign(&'static str, Expression),
    Print(Expression),
    If(Branch),
    While(Branch),
}

pub struct Branch {
    pub condition: Expression,
    pub taken: Probe,
    pub not_taken: Probe,
    pub body: Vec<Statement>,
}

pub fn parse(file: &'static str, source: &'static str) -> Result<Vec<Statement>, String> {
    let mut lines = (1..).zip(source.lines()).map(|(number, text)| {
        let column = |rest: &str| (text.chars().count() - rest.chars().count() + 1) as u32;
        (text, SourceSection::new(file, (number, column(text.trim_start())), (number, column(""))))
    });
    block(&mut lines, None)
}

/// The statements up to the `end` that matches `opener`, or else up to the last line.
fn block(
    lines: &mut dyn Iterator<Item = (&'static str, SourceSection)>,
    opener: Option<SourceSection>,
) -> Result<Vec<Statement>, String> {
    let mut statements = Vec::new();
    while let Some((text, section)) = lines.next() {
        let insert = |site: Site| insert_probe(site.with_section(section));
        // Outcomes with the same section make up one branch.
        let mut branch = |condition: &[_], taken, not_taken| -> Result<_, String> {
            Ok(Branch {
                condition: condition.to_vec(),
                taken: insert(Site::for_outcome(taken, FUNCTION)),
                not_taken: insert(Site::for_outcome(not_taken, FUNCTION)),
                body: block(lines, Some(section))?,
            })
        };
        let (kind, action) = match text.split_whitespace().collect::<Vec<_>>().as_slice() {
            [] => continue,
            ["end"] if opener.is_some() => return Ok(statements),
            ["print", value @ ..] => (NodeKind::Call, Action::Print(value.to_vec())),
            ["if", test @ ..] => {
                (NodeKind::If, Action::If(branch(test, Outcome::Then, Outcome::Else)?))
            }
            ["while", test @ ..] => {
                (NodeKind::Loop, Action::While(branch(test, Outcome::Repeat, Outcome::Exit)?))
            }
            [name, "=", value @ ..] => (NodeKind::Assign, Action::Assign(name, value.to_vec())),
            _ => return Err(format!("{section}: expected a statement")),
        };
        statements.push(Statement { probe: insert(Site::new(kind, FUNCTION)), action });
    }
    opener.map_or(Ok(statements), |opener| Err(format!("{opener}: this has no `end`")))
}
