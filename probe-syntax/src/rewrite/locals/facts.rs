//! What the compiler's errors have shown about each variable.
//!
//! An error is tied to a loan by its spans, which no written code has. The `&variable` reaches from the
//! end of the variable's name to the start of the statement, and all else is empty and at that end.

use super::code::GUARD;
use super::tree::{Origin, Tree, Variable};
use super::{Clue, Label, Lessons};
use crate::census::Point;
use crate::position::Section;
use std::collections::BTreeSet;
use std::ops::Range;

/// After so many attempts with errors, each further one shortens the [`Reach`] of all of a function's variables.
const PATIENCE: usize = 6;

/// Where a variable is lent. A reference that is kept past its last use keeps its borrow alive.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd, Eq, Ord)]
pub enum Reach {
    #[default]
    Scope,
    UntilLastUse,
    /// Only just before the statements that use it.
    Uses,
    Nowhere,
}

impl Reach {
    fn less(self) -> Self {
        match self {
            Self::Scope => Self::UntilLastUse,
            Self::UntilLastUse => Self::Uses,
            _ => Self::Nowhere,
        }
    }
}

/// What is asked of a variable's type. One that is still being inferred seems to have everything.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Demand {
    #[default]
    All,
    Debug,
    Nothing,
}

/// A mutable borrow that outlasts the start of some statement.
#[derive(Clone)]
pub struct Borrow {
    pub start: Point,
    /// The variables that keep it while they are in use.
    pub holders: BTreeSet<usize>,
    /// Where it is kept in any case.
    pub extents: Vec<Range<Point>>,
    failures: usize,
}

#[derive(Clone, Default)]
pub struct Known {
    pub reach: Reach,
    pub demand: Demand,
    pub moves: BTreeSet<Point>,
    pub changes: BTreeSet<Point>,
    /// Where the program needs something that the variable borrows.
    pub conflicts: BTreeSet<Point>,
    /// The statements before which it has turned out to have no value.
    pub lost_before: BTreeSet<usize>,
    pub borrows: Vec<Borrow>,
}

/// By the variable's index.
#[derive(Clone)]
pub struct Facts(pub Vec<Known>);

/// The parts of loans that one label points at.
#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Loan { variable: usize, statement: usize },
    Guard { variable: usize },
}

impl Mark {
    fn variable(self) -> usize {
        let (Self::Loan { variable, .. } | Self::Guard { variable }) = self;
        variable
    }
}

impl Facts {
    /// `None` if the function must do without variables.
    pub fn learn(tree: &Tree, section: &Section, lessons: &Lessons) -> Option<Self> {
        let foreseen = |it: &Variable| Known { changes: it.changes.clone(), ..Known::default() };
        let mut facts = Self(tree.variables.iter().map(foreseen).collect());
        let is_own = |label: &&Label| {
            label.is_in(section) && !tree.foreign.iter().any(|it| it.contains(&label.extent.start))
        };
        let (mut floor, mut failures) = (Reach::Scope, 0);
        for round in &lessons.rounds {
            let mut lesson = Lesson { tree, before: facts.clone(), facts: &mut facts };
            let (mut has_failed, mut is_explained) = (false, true);
            for clue in round.iter().filter(|clue| clue.places.iter().any(|it| is_own(&it))) {
                has_failed = true;
                is_explained &=
                    lesson.take(clue, &Vec::from_iter(clue.places.iter().filter(is_own)));
            }
            failures += usize::from(has_failed);
            if has_failed && (!is_explained || failures >= PATIENCE) {
                floor = floor.less();
            }
            facts.0.iter_mut().for_each(|known| known.reach = known.reach.max(floor));
        }
        for (known, variable) in facts.0.iter_mut().zip(&tree.variables) {
            if variable.origin == Origin::Opaque {
                known.reach = Reach::Nowhere;
            }
        }
        (floor != Reach::Nowhere).then_some(facts)
    }
}

/// The errors of one attempt. Several may have one cause, so each is judged by what was known before.
struct Lesson<'a> {
    tree: &'a Tree,
    before: Facts,
    facts: &'a mut Facts,
}

impl Lesson<'_> {
    /// Returns whether a loan explains the error. `labels` are those in this function.
    fn take(&mut self, clue: &Clue, labels: &[&Label]) -> bool {
        let marks = Vec::from_iter(labels.iter().filter_map(|label| self.mark(label)));
        let (code, primary) = (clue.code.as_deref().unwrap_or_default(), labels[0]);
        match (code, self.mark(primary)) {
            ("E0277", Some(mark)) => self.demand_less(mark.variable(), &clue.message),
            ("E0381" | "E0382", Some(Mark::Loan { variable, statement })) => {
                if !self.facts.0[variable].lost_before.insert(statement) {
                    self.reach_less(variable);
                }
            }
            ("E0501" | "E0502", Some(Mark::Loan { variable, statement })) => {
                self.note_borrow(variable, statement, &labels[1..]);
            }
            (_, Some(mark)) => self.facts.0[mark.variable()].reach = Reach::Nowhere,
            // A future that is not `Send` names the variable that it holds.
            _ if marks.is_empty() => {
                let variables = self.tree.variables.iter().enumerate();
                let named = variables
                    .filter(|(_, it)| labels.iter().any(|at| at.extent.end == it.extent.end));
                let named = named.filter(|&(it, _)| {
                    code.is_empty() && self.before.0[it].reach != Reach::Nowhere
                });
                let named = Vec::from_iter(named.map(|(index, _)| index));
                named.iter().for_each(|&it| self.facts.0[it].reach = Reach::Nowhere);
                return !named.is_empty();
            }
            _ => {
                for variable in BTreeSet::from_iter(marks.iter().map(|it| it.variable())) {
                    let is_loan =
                        |it: &Mark| matches!(it, Mark::Loan { .. }) && it.variable() == variable;
                    let is_own_borrow =
                        marks.iter().any(is_loan) && marks.contains(&Mark::Guard { variable });
                    self.note_access(variable, primary.extent.start, is_own_borrow.then_some(code));
                }
            }
        }
        true
    }

    fn mark(&self, label: &Label) -> Option<Mark> {
        let Tree { variables, statements, .. } = self.tree;
        let named =
            label.text.split_once(GUARD).and_then(|(_, rest)| rest.split('`').next()?.parse().ok());
        if let Some(variable) = named.filter(|&it| it < variables.len()) {
            return Some(Mark::Guard { variable });
        }
        let Range { start, end } = label.extent;
        [(start, end), (end, start)].into_iter().find_map(|(own, other)| {
            let variable = variables.iter().position(|it| it.extent.end == own)?;
            if own == other {
                return Some(Mark::Guard { variable });
            }
            let statement = statements.iter().position(|it| it.extent.start == other)?;
            // A closure may use the variable at the very start of a statement.
            (label.extent != variables[variable].extent)
                .then_some(Mark::Loan { variable, statement })
        })
    }

    fn reach_less(&mut self, variable: usize) {
        let reach = &mut self.facts.0[variable].reach;
        *reach = self.before.0[variable].reach.less().max(*reach);
    }

    fn demand_less(&mut self, variable: usize, message: &str) {
        self.facts.0[variable].demand = match self.before.0[variable].demand {
            Demand::All if message.contains("Fields<") => Demand::Debug,
            Demand::All | Demand::Debug => Demand::Nothing,
            Demand::Nothing => return self.facts.0[variable].reach = Reach::Nowhere,
        };
    }

    /// The program needs at `at` what a guard holds. With the error's `code`, that is the variable
    /// itself, and otherwise something that it borrows.
    fn note_access(&mut self, variable: usize, at: Point, code: Option<&str>) {
        let Known { moves, changes, conflicts, reach, .. } = &self.before.0[variable];
        let is_new = match code {
            Some("E0505") => !moves.contains(&at),
            Some(_) => !changes.contains(&at),
            None => !conflicts.contains(&at),
        };
        if !is_new || code.is_none() && *reach == Reach::Scope {
            self.reach_less(variable);
        }
        let known = &mut self.facts.0[variable];
        match code {
            Some("E0505") => known.moves.insert(at),
            Some(_) => known.changes.insert(at),
            None => known.conflicts.insert(at),
        };
    }

    /// The variable could not be lent before `statement`. `labels` show the borrow and a later use.
    fn note_borrow(&mut self, variable: usize, statement: usize, labels: &[&Label]) {
        let tree = self.tree;
        let written = Vec::from_iter(labels.iter().filter(|it| self.mark(it).is_none()));
        let failed = &tree.statements[statement].extent;
        let start = written.iter().map(|it| it.extent.start).min().unwrap_or(failed.start);
        let Some(source) = tree.statement_at(start) else { return self.reach_less(variable) };

        let used = written.iter().filter(|it| it.extent.start != start);
        let is_used =
            |it: &usize| used.clone().any(|at| tree.variables[*it].uses.contains(&at.extent.start));
        // The guard of one that is used would be the next error, once the loan comes after that use.
        let users = (0..tree.variables.len()).filter(|&it| it != variable).filter(is_used);
        let guarded = labels.iter().filter_map(|it| Some(self.mark(it)?.variable()));
        let kept = Vec::from_iter(guarded.chain(users));
        let kept_too_long =
            Vec::from_iter(kept.iter().filter(|&&it| self.before.0[it].reach == Reach::Scope));
        kept_too_long.iter().for_each(|&&holder| self.reach_less(holder));
        let holders = (0..tree.variables.len()).filter(|&it| {
            it != variable && (tree.variables[it].statement == Some(source) || kept.contains(&it))
        });

        let earlier = self.before.0[variable].borrows.iter().find(|it| it.start == start);
        let (known_holders, failures) =
            earlier.map(|it| (it.holders.clone(), it.failures)).unwrap_or_default();
        let holders = BTreeSet::from_iter(holders);
        let is_stuck =
            kept_too_long.is_empty() && earlier.is_some() && holders.is_subset(&known_holders);
        let source = &tree.statements[source];
        let extent = match failures + usize::from(is_stuck) {
            0 if source.is_for_loop || holders.is_empty() => start..source.extent.end,
            0 => start..start,
            // Its holder has a destructor.
            1 => start..tree.blocks[source.block].extent.end,
            2 => tree.blocks[tree.statements[statement].block].extent.clone(),
            _ => return self.facts.0[variable].reach = Reach::Nowhere,
        };
        let borrows = &mut self.facts.0[variable].borrows;
        if borrows.iter().all(|it| it.start != start) {
            borrows.push(Borrow { start, holders: BTreeSet::new(), extents: Vec::new(), failures });
        }
        for borrow in borrows.iter_mut().filter(|it| it.start == start) {
            borrow.holders.extend(&holders);
            borrow.extents.push(extent.clone());
            borrow.failures = borrow.failures.max(failures + usize::from(is_stuck));
        }
    }
}
