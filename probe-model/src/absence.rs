//! Why a debugger cannot read a local variable.

use core::fmt;

/// A function with more arguments lends them only from its first statement on.
pub const MOST_ARGUMENTS: usize = 32;

/// Generated code gives one letter for each variable of a function, and [`Self::OUT_OF_SCOPE`] for
/// those that do not exist at that statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Absence {
    /// It, or a part of it, has been moved on some way to here.
    Moved = b'm',
    /// It has no value on some way to here.
    Unset = b'u',
    /// A mutable borrow of it is still in use.
    Borrowed = b'b',
    /// The statement that is running moves it, assigns to it, or borrows it mutably.
    InUse = b'c',
    /// The statement that is running may have another variable of its name.
    Shadowed = b's',
    /// It holds a borrow, and is past its last use.
    Ended = b'e',
    /// The code did not compile with it.
    Unknown = b'x',
}

impl Absence {
    /// The letter of a variable that is not in scope.
    pub const OUT_OF_SCOPE: u8 = b'-';
    /// That of one which is lent until its block ends.
    pub const KEPT: u8 = b'+';

    /// `None` for those two.
    pub fn from_letter(letter: u8) -> Option<Self> {
        use Absence::*;
        [Moved, Unset, Borrowed, InUse, Shadowed, Ended, Unknown]
            .into_iter()
            .find(|it| *it as u8 == letter)
    }
}

impl fmt::Display for Absence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Moved => "moved",
            Self::Unset => "uninitialised",
            Self::Borrowed => "mutably borrowed",
            Self::InUse => "in use by the running statement",
            Self::Shadowed => "may be shadowed in the running statement",
            Self::Ended => "its borrow has ended",
            Self::Unknown => "not captured",
        })
    }
}
