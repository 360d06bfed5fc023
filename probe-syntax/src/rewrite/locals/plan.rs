//! Decides before which statements each variable is lent, and where its guard lets go.

use super::facts::{Facts, Known, Reach};
use super::tree::{Block, End, Origin, Statement, Tree, Variable};
use crate::census::Point;
use probe_model::Absence;
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// What happens round one statement's probe. Each list has variables.
#[derive(Clone, Default)]
pub struct Step {
    /// Those in scope, each with the reason why it is not lent before the statement or during it.
    pub absences: BTreeMap<usize, Option<Absence>>,
    pub ended: Vec<usize>,
    /// Each with whether it is sure to have been lent before.
    pub lent: Vec<(usize, bool)>,
    /// After the probe, because the statement needs them.
    pub released: Vec<usize>,
}

/// A step for each statement.
pub fn make(tree: &Tree, facts: &Facts) -> Vec<Step> {
    let mut steps = vec![Step::default(); tree.statements.len()];
    let lives = Vec::from_iter(tree.variables.iter().map(|_| OnceCell::new()));
    // A variable hides those that come after it here.
    let mut order = Vec::from_iter((0..tree.variables.len()).rev());
    order.sort_by_key(|&it| matches!(tree.variables[it].origin, Origin::Captured(_)));
    for index in order {
        let (variable, known) = (&tree.variables[index], &facts.0[index]);
        let lack = (variable.origin == Origin::Declared).then_some(Absence::Unset);
        let mut walk = Walk {
            tree,
            index,
            known,
            lives: &lives,
            steps: &mut steps,
            jumped: None,
            was_lent: false,
        };
        walk.statements(&tree.blocks[variable.block].statements[variable.first..], lack, false);
    }
    steps
}

/// Why a variable has no value, if it may have none.
type Lack = Option<Absence>;

struct Walk<'a> {
    tree: &'a Tree,
    index: usize,
    known: &'a Known,
    lives: &'a [OnceCell<Life>],
    steps: &'a mut [Step],
    /// At the `break`s and `continue`s so far.
    jumped: Lack,
    was_lent: bool,
}

impl Walk<'_> {
    /// With `is_kept`, a guard in an outer block holds the variable throughout.
    fn statements(&mut self, statements: &[usize], mut lack: Lack, is_kept: bool) -> Lack {
        let (tree, mut has_guard, was_lent) = (self.tree, false, self.was_lent);
        for &at in statements {
            let statement = &tree.statements[at];
            lack = lack.or(self.known.lost_before.contains(&at).then_some(Absence::Moved));
            let (obstacle, need) = (self.obstacle(at, lack), self.need(at));
            let (step, name) = (&mut self.steps[at], &tree.variables[self.index].name);
            let hides =
                |it: &Variable| it.name == *name && !matches!(it.origin, Origin::Captured(_));
            let is_hidden = step.absences.keys().any(|&it| hides(&tree.variables[it]));
            if !is_hidden {
                step.absences.insert(self.index, obstacle.or(need));
            }
            if has_guard && obstacle.is_some() {
                step.ended.push(self.index);
            } else if !(has_guard || is_kept || is_hidden || obstacle.is_some()) {
                step.lent.push((self.index, std::mem::replace(&mut self.was_lent, true)));
                has_guard = true;
            }
            has_guard &= obstacle.is_none();
            if has_guard && need.is_some() {
                step.released.push(self.index);
                has_guard = false;
            }
            lack = self.through(statement, lack, is_kept || has_guard);
        }
        self.was_lent = was_lent;
        lack
    }

    /// Walks the statement's blocks, and gives the lack after it.
    fn through(&mut self, statement: &Statement, before: Lack, is_kept: bool) -> Lack {
        let (tree, known) = (self.tree, self.known);
        let own_moves = known.moves.iter().filter(|&&at| tree.is_directly_in(statement, at));
        let moved_by = |end: Point| own_moves.clone().any(|&at| at < end).then_some(Absence::Moved);
        let mut after = before.filter(|_| statement.may_skip_blocks || statement.blocks.is_empty());
        for block in statement.blocks.iter().map(|&it| &tree.blocks[it]) {
            let first = block
                .statements
                .first()
                .map_or(block.extent.end, |&it| tree.statements[it].extent.start);
            let by_pattern =
                has_any(&known.moves, block.extent.start..first).then_some(Absence::Moved);
            let lack = before.or(moved_by(block.extent.start)).or(by_pattern);
            let lack = self.statements(&block.statements, lack, is_kept);
            match block.end {
                End::FallsThrough => after = after.or(lack),
                End::Jumps => self.jumped = self.jumped.or(lack),
                End::Leaves => {}
            }
            after = after.or(self.jumped.filter(|_| block.takes_jumps));
        }
        after.or(moved_by(statement.extent.end)).filter(|_| statement.assigns != Some(self.index))
    }

    /// Why the variable cannot be read just before the statement.
    fn obstacle(&self, at: usize, lack: Lack) -> Option<Absence> {
        let (statement, uses) = (&self.tree.statements[at], &self.tree.variables[self.index].uses);
        let start = statement.extent.start;
        let is_borrowed = self.known.borrows.iter().any(|borrow| {
            borrow.extents.iter().any(|extent| extent.start < start && start < extent.end)
                || borrow.start < start
                    && borrow.holders.iter().any(|&it| self.life(it).before.contains(&at))
        });
        lack.or(is_borrowed.then_some(Absence::Borrowed)).or(match self.known.reach {
            Reach::Scope => None,
            Reach::UntilLastUse => {
                (!self.life(self.index).before.contains(&at)).then_some(Absence::Ended)
            }
            Reach::Uses if uses.iter().any(|&it| self.tree.is_directly_in(statement, it)) => None,
            Reach::Uses | Reach::Nowhere => Some(Absence::Unknown),
        })
    }

    /// Why it cannot be read while the statement runs.
    fn need(&self, at: usize) -> Option<Absence> {
        let (Known { moves, changes, conflicts, reach, .. }, statement) =
            (self.known, &self.tree.statements[at]);
        let has = |places| has_any(places, statement.extent.clone());
        if statement.rebinds.contains(&self.tree.variables[self.index].name) {
            Some(Absence::Shadowed)
        } else if has(moves) || has(changes) || statement.assigns == Some(self.index) {
            Some(Absence::InUse)
        } else if *reach >= Reach::Uses {
            Some(Absence::Unknown)
        } else {
            let is_over =
                *reach == Reach::UntilLastUse && !self.life(self.index).after.contains(&at);
            (is_over || has(conflicts)).then_some(Absence::Ended)
        }
    }

    fn life(&self, variable: usize) -> &Life {
        self.lives[variable].get_or_init(|| Life::of(self.tree, variable))
    }
}

fn has_any(places: &BTreeSet<Point>, extent: Range<Point>) -> bool {
    extent.start < extent.end && places.range(extent).next().is_some()
}

/// The statements before and after which a variable's value is still to be used.
#[derive(Default)]
struct Life {
    before: BTreeSet<usize>,
    after: BTreeSet<usize>,
}

impl Life {
    fn of(tree: &Tree, variable: usize) -> Self {
        let (mut life, own) = (Self::default(), &tree.variables[variable]);
        life.walk_back(tree, variable, &tree.blocks[own.block], own.first, [false; 2]);
        life
    }

    /// The pair says whether it is used after the block, and after a jump out of it.
    fn walk_back(
        &mut self,
        tree: &Tree,
        variable: usize,
        block: &Block,
        first: usize,
        [after, after_jump]: [bool; 2],
    ) {
        let uses = &tree.variables[variable].uses;
        let mut is_live = match block.end {
            End::FallsThrough => after,
            End::Jumps => after_jump,
            End::Leaves => false,
        };
        for &at in block.statements[first..].iter().rev() {
            let statement = &tree.statements[at];
            self.after.extend(is_live.then_some(at));
            is_live &= statement.assigns != Some(variable);
            let is_used = uses.iter().any(|it| statement.extent.contains(it));
            for inner in statement.blocks.iter().map(|&it| &tree.blocks[it]) {
                let follows =
                    |&it: &Point| it >= inner.extent.end && tree.is_directly_in(statement, it);
                let after = is_live || inner.takes_jumps && is_used || uses.iter().any(follows);
                self.walk_back(
                    tree,
                    variable,
                    inner,
                    0,
                    [after, after_jump || inner.takes_jumps && after],
                );
            }
            is_live |= is_used;
            self.before.extend(is_live.then_some(at));
        }
    }
}
