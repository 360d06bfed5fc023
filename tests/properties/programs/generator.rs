//! Writes a random program as source and as trees, with no two probes of a name on one line.

use super::syntax::{Arm, Block, Condition, Else, Function, If, Line, Statement, Style};
use fastrand::Rng;

/// The source of `count` functions and of `FUNCTIONS`, and their trees.
pub fn generate(seed: u64, count: usize) -> (String, Vec<Function>) {
    let mut writer = Writer { random: Rng::with_seed(seed), lines: Vec::new(), calls: Vec::new() };
    let functions = (0..count).map(|_| writer.function()).collect();
    let entries: Vec<_> = writer.calls.iter().map(|call| format!("|| {call}")).collect();
    writer.line(format!("const FUNCTIONS: &[fn() -> Result<(), ()>] = &[{}];", entries.join(",")));
    (writer.lines.join("\n"), functions)
}

struct Writer {
    random: Rng,
    lines: Vec<String>,
    /// How to call each function so far.
    calls: Vec<String>,
}

#[derive(Clone)]
struct Place {
    depth: u32,
    loops: Vec<Line>,
    is_async: bool,
}

impl Writer {
    fn next_line(&self) -> Line {
        self.lines.len() as Line + 1
    }

    fn line(&mut self, text: impl Into<String>) -> Line {
        self.lines.push(text.into());
        self.lines.len() as Line
    }

    fn function(&mut self) -> Function {
        let name = format!("f{}", self.calls.len());
        let styles = [Style::Plain, Style::Plain, Style::Values, Style::Async];
        let style = styles[self.calls.len() % styles.len()];
        let (start, call) = match style {
            Style::Plain => ("#[probe] fn", format!("{name}()")),
            Style::Values => ("#[probe(values)] fn", format!("{name}()")),
            Style::Async => ("#[probe] async fn", format!("block_on({name}())")),
        };
        let line = self.line(format!("{start} {name}() -> Result<(), ()> {{"));
        let body = self.body(&Place { depth: 3, loops: vec![], is_async: style == Style::Async });
        self.line("}");
        self.calls.push(call);
        Function { line, style, body }
    }

    fn body(&mut self, place: &Place) -> Block {
        let mut body = self.statements(place);
        body.push((self.line("Ok(())"), Statement::Ok));
        body
    }

    fn statements(&mut self, place: &Place) -> Block {
        let count = if place.depth == 3 { 4 } else { self.random.usize(0..3) };
        (0..count).map(|_| (self.next_line(), self.statement(place))).collect()
    }

    /// The rest of a block whose brace is open.
    fn block(&mut self, place: &Place, must_jump: bool) -> Block {
        let mut block = self.statements(place);
        if must_jump || self.random.u32(0..6) == 0 {
            block.push((self.next_line(), self.jump(place)));
            // Dead code must stay at 0.
            if !must_jump && self.random.bool() {
                block.push((self.line("flip();"), Statement::Work));
            }
        }
        self.line("}");
        block
    }

    fn jump(&mut self, place: &Place) -> Statement {
        let target = self.random.choice(&place.loops).copied();
        let (text, statement) = match (target, self.random.u32(0..6)) {
            (Some(to), 0 | 1) => (format!("break 'l{to};"), Statement::Break(to)),
            (Some(to), 2 | 3) => (format!("continue 'l{to};"), Statement::Continue(to)),
            (_, 0 | 2 | 4) => ("return Ok(());".into(), Statement::Return { is_ok: true }),
            _ => ("return Err(());".into(), Statement::Return { is_ok: false }),
        };
        self.line(text);
        statement
    }

    fn simple(&mut self, place: &Place) -> Statement {
        let callee = self.random.choice(0..self.calls.len());
        let (text, statement) = match (self.random.u32(0..6), callee) {
            (0, _) => ("let _fragile = Fragile;".into(), Statement::Fragile),
            (1, Some(f)) => (format!("let _ = {};", self.calls[f]), Statement::Call(f)),
            (2, Some(f)) => (format!("{}?;", self.calls[f]), Statement::Try(f)),
            (3 | 4, _) if place.is_async => ("pause().await;".into(), Statement::Pause),
            _ => ("flip();".into(), Statement::Work),
        };
        self.line(text);
        statement
    }

    fn statement(&mut self, place: &Place) -> Statement {
        let Some(depth) = place.depth.checked_sub(1) else { return self.simple(place) };
        let (line, inner) = (self.next_line(), Place { depth, ..place.clone() });
        let in_loop = Place { loops: [&place.loops[..], &[line]].concat(), ..inner.clone() };
        match self.random.u32(0..15) {
            0 | 1 => Statement::If(self.branch(&inner, false)),
            2..=4 => Statement::If(self.branch(&inner, true)),
            5 => {
                let condition = self.condition(format!("'l{line}: while"), "{");
                Statement::While(condition, self.block(&in_loop, false))
            }
            6 => {
                self.line(format!("'l{line}: for _ in 0..pick(4) {{"));
                Statement::For(self.block(&in_loop, false))
            }
            7 => {
                self.line(format!("'l{line}: loop {{"));
                // Each turn throws the dice, and so the loop ends.
                let exit = (self.next_line(), Statement::If(self.branch(&in_loop, true)));
                Statement::Loop([exit].into_iter().chain(self.block(&in_loop, false)).collect())
            }
            8 => {
                self.line("match pick(2) {");
                let count = self.random.usize(1..5);
                let arms = (0..count).map(|index| self.arm(&inner, index, count)).collect();
                self.line("}");
                Statement::Match(arms)
            }
            9 => {
                self.line("let 1.. = pick(3) else {");
                let otherwise = self.block(&inner, true);
                self.line(";");
                Statement::LetElse(otherwise)
            }
            10 => {
                self.line("catch(|| {");
                let body = self.body(&Place { depth, loops: vec![], is_async: false });
                self.line("});");
                Statement::Catch(body)
            }
            _ => self.simple(place),
        }
    }

    /// A guard clause has no `else`, and ends with a jump.
    fn branch(&mut self, place: &Place, is_guard_clause: bool) -> If {
        let (line, condition) = (self.next_line(), self.condition("if".into(), "{"));
        let then = self.block(place, is_guard_clause);
        let otherwise = match self.random.u32(0..3) {
            1 if !is_guard_clause => {
                self.line("else {");
                Else::Block(self.block(place, false))
            }
            2 if !is_guard_clause => {
                self.line("else");
                let is_guard_clause = self.random.bool();
                Else::If(Box::new(self.branch(place, is_guard_clause)))
            }
            _ => Else::Block(Vec::new()),
        };
        If { line, condition, then, otherwise }
    }

    fn arm(&mut self, place: &Place, index: usize, count: usize) -> Arm {
        let guard = if index + 1 == count {
            self.line("_ => {");
            None
        } else if self.random.u32(0..3) == 0 {
            self.line(format!("{} => {{", index / 2));
            None
        } else {
            Some((self.next_line(), self.condition(format!("{} if", index / 2), "=> {")))
        };
        Arm { guard, body: self.block(place, false) }
    }

    fn condition(&mut self, before: String, after: &str) -> Condition {
        self.line(before);
        let size = self.random.choice([1, 1, 1, 2, 3, 4]).unwrap();
        let condition = self.chain(size);
        self.line(after);
        condition
    }

    fn chain(&mut self, size: usize) -> Condition {
        if size == 1 {
            return Condition::Operand(self.line("flip()"));
        }
        let (left_size, is_and) = (self.random.usize(1..size), self.random.bool());
        self.line("(");
        let left = self.chain(left_size);
        self.line(if is_and { "&&" } else { "||" });
        let both = Box::new([left, self.chain(size - left_size)]);
        self.line(")");
        if is_and { Condition::And(both) } else { Condition::Or(both) }
    }
}
