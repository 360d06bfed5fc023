//! Runs the trees, and notes every event that the manual promises.

use super::dice::{self, Dice};
use super::syntax::{Arm, Block, Condition, Else, Function, If, Line, Statement, Style};

pub struct Noted {
    pub line: Line,
    /// The probe's outcome, or else its kind.
    pub name: String,
    pub event: &'static str,
}

/// The events of calling each function as the driver does.
pub fn interpret(functions: &[Function]) -> Vec<Noted> {
    let mut machine = Machine { functions, dice: Dice::START, noted: Vec::new(), current: 0 };
    for function in 0..functions.len() {
        for _ in 0..dice::CALLS {
            machine.dice.fuel = dice::FUEL;
            let _ = machine.call(function);
        }
    }
    machine.noted
}

#[derive(PartialEq)]
enum Jump {
    Panic,
    Return { is_ok: bool },
    Break(Line),
    Continue(Line),
}

type Flow<T = ()> = Result<T, Jump>;

struct Machine<'a> {
    functions: &'a [Function],
    dice: Dice,
    noted: Vec<Noted>,
    /// The line of the running function.
    current: Line,
}

impl Machine<'_> {
    fn reach(&mut self, line: Line, name: &str) {
        self.noted.push(Noted { line, name: name.into(), event: "Enter" });
    }

    fn note_call(&mut self, event: &'static str) {
        self.noted.push(Noted { line: self.current, name: "Function".into(), event });
    }

    fn decide(&mut self, line: Line, value: bool, [yes, no]: [&str; 2]) -> bool {
        self.reach(line, if value { yes } else { no });
        value
    }

    fn pick(&mut self, sides: u64) -> Flow<u64> {
        self.dice.throw(sides).ok_or(Jump::Panic)
    }

    /// Whether the function returns `Ok`.
    fn call(&mut self, function: usize) -> Flow<bool> {
        let Function { line, style, body } = &self.functions[function];
        let caller = std::mem::replace(&mut self.current, *line);
        self.note_call("Enter");
        let result = match self.block(body) {
            Err(Jump::Return { is_ok }) => Ok(is_ok),
            _ => Err(Jump::Panic),
        };
        self.note_call(match result {
            Ok(false) if *style == Style::Values => "ErrorReturn",
            Ok(_) => "Return",
            Err(_) => "Unwind",
        });
        self.current = caller;
        result
    }

    fn block(&mut self, block: &Block) -> Flow {
        let mut fragile = 0;
        let flow = block.iter().try_for_each(|(line, statement)| {
            fragile += usize::from(matches!(statement, Statement::Fragile));
            self.statement(*line, statement)
        });
        if flow != Err(Jump::Panic) {
            (0..fragile).try_for_each(|_| self.pick(2).map(drop))?;
        }
        flow
    }

    fn statement(&mut self, line: Line, statement: &Statement) -> Flow {
        use Statement as S;
        let kind = match statement {
            S::Work | S::Pause | S::Try(_) | S::Catch(_) | S::Ok => "Call",
            S::Fragile | S::Call(_) | S::LetElse(_) => "Let",
            S::If(_) => "If",
            S::While(..) | S::For(_) | S::Loop(_) => "Loop",
            S::Match(_) => "Match",
            S::Return { .. } => "Return",
            S::Break(_) => "Break",
            S::Continue(_) => "Continue",
        };
        self.reach(line, kind);
        match statement {
            S::Work => _ = self.pick(2)?,
            S::Fragile => {}
            S::Pause => ["Suspend", "Resume"].into_iter().for_each(|it| self.note_call(it)),
            S::Call(function) => _ = self.call(*function)?,
            S::Try(function) => {
                let is_ok = self.call(*function)?;
                if !self.decide(line, is_ok, ["Unwrapped", "Propagated"]) {
                    return Err(Jump::Return { is_ok });
                }
            }
            S::Catch(body) => _ = self.block(body),
            S::If(branch) => self.branch(branch)?,
            S::While(condition, body) => {
                while self.test(line, condition, ["Repeat", "Exit"])? && self.turn(line, body)? {}
            }
            S::For(body) => {
                let mut items = 0..self.pick(4)?;
                while self.decide(line, items.next().is_some(), ["Next", "Exhausted"])
                    && self.turn(line, body)?
                {}
            }
            S::Loop(body) => while self.turn(line, body)? {},
            S::Match(arms) => self.choose(line, arms)?,
            S::LetElse(otherwise) => {
                let is_match = self.pick(3)? > 0;
                if !self.decide(line, is_match, ["Matched", "Unmatched"]) {
                    self.block(otherwise)?;
                }
            }
            &S::Return { is_ok } => return Err(Jump::Return { is_ok }),
            S::Ok => return Err(Jump::Return { is_ok: true }),
            &S::Break(to) => return Err(Jump::Break(to)),
            &S::Continue(to) => return Err(Jump::Continue(to)),
        }
        Ok(())
    }

    /// Runs the body of the loop on `line`, and returns whether the loop goes on.
    fn turn(&mut self, line: Line, body: &Block) -> Flow<bool> {
        match self.block(body) {
            Err(Jump::Break(to)) if to == line => Ok(false),
            Err(Jump::Continue(to)) if to == line => Ok(true),
            flow => flow.map(|()| true),
        }
    }

    fn branch(&mut self, If { line, condition, then, otherwise }: &If) -> Flow {
        match (self.test(*line, condition, ["Then", "Else"])?, otherwise) {
            (true, _) => self.block(then),
            (false, Else::Block(block)) => self.block(block),
            (false, Else::If(next)) => self.branch(next),
        }
    }

    fn choose(&mut self, line: Line, arms: &[Arm]) -> Flow {
        let number = self.pick(2)? as usize;
        for (index, Arm { guard, body }) in arms.iter().enumerate() {
            let is_chosen = match guard {
                _ if index + 1 == arms.len() => true,
                _ if index / 2 != number => false,
                Some((line, guard)) => self.test(*line, guard, ["GuardPassed", "GuardFailed"])?,
                None => true,
            };
            if is_chosen {
                self.reach(line, &format!("Arm({index})"));
                return self.block(body);
            }
        }
        unreachable!("the last arm takes any number")
    }

    fn test(&mut self, line: Line, condition: &Condition, outcomes: [&str; 2]) -> Flow<bool> {
        let value = match condition {
            Condition::Operand(_) => self.pick(2)? == 1,
            chain => self.chain(chain)?,
        };
        Ok(self.decide(line, value, outcomes))
    }

    fn chain(&mut self, condition: &Condition) -> Flow<bool> {
        Ok(match condition {
            Condition::Operand(line) => {
                let value = self.pick(2)? == 1;
                self.decide(*line, value, ["True", "False"])
            }
            Condition::And(both) => self.chain(&both[0])? && self.chain(&both[1])?,
            Condition::Or(both) => self.chain(&both[0])? || self.chain(&both[1])?,
        })
    }
}
