//! A small part of Rust, as trees. A node has the line on which its source starts.

pub type Line = u32;
pub type Block = Vec<(Line, Statement)>;

pub struct Function {
    pub line: Line,
    pub style: Style,
    pub body: Block,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Plain,
    Values,
    Async,
}

pub enum Statement {
    /// A call that may panic.
    Work,
    /// A local whose destructor may panic.
    Fragile,
    Pause,
    Call(usize),
    Try(usize),
    /// A closure whose panic is caught.
    Catch(Block),
    If(If),
    While(Condition, Block),
    For(Block),
    Loop(Block),
    /// Arm `n` takes the number `n / 2` if its guard allows. The last takes any number.
    Match(Vec<Arm>),
    LetElse(Block),
    Return {
        is_ok: bool,
    },
    /// Each names the line of its loop.
    Break(Line),
    Continue(Line),
    /// The tail of a function or closure.
    Ok,
}

pub struct If {
    pub line: Line,
    pub condition: Condition,
    pub then: Block,
    pub otherwise: Else,
}

pub enum Else {
    Block(Block),
    If(Box<If>),
}

pub struct Arm {
    pub guard: Option<(Line, Condition)>,
    pub body: Block,
}

pub enum Condition {
    Operand(Line),
    And(Box<[Condition; 2]>),
    Or(Box<[Condition; 2]>),
}
