//! Finds a variant by its name, for the formats that store one.

use crate::{MutantKind, NodeKind, Outcome, Presence, SyntaxTag, UnmeasuredReason};

/// An enum that is stored as `Debug` shows it.
pub trait Variant: Sized {
    /// The variant without fields that has this name.
    fn named(name: &str) -> Option<Self>;
}

macro_rules! variants {
    ($type:ident: $($variant:ident)* $(, except $other:ident)?) => {
        impl Variant for $type {
            fn named(name: &str) -> Option<Self> {
                // A new variant must be listed, or this does not compile.
                let _is_complete = |($(Self::$variant)|* $(| Self::$other(_))?): Self| ();
                match name {
                    $(stringify!($variant) => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

variants!(NodeKind:
    Function Let Assign Call If Match Loop Return Break Continue Macro Expression Outcome Event);
variants!(Outcome:
    Then Else Repeat Exit Next Exhausted GuardPassed GuardFailed Matched Unmatched Unwrapped
    Propagated True False Ensured Bailed, except Arm);
variants!(SyntaxTag: Function Statement Branch Condition Call Loop Event, except Label);
variants!(UnmeasuredReason:
    ConstFn ConstContext Naked UnknownSyntax LargeDecision InMacro CannotTakeAttribute CountsLost
    LongChain InAttribute LeftOutByCfg NeverExpanded BrokeBuild OrPattern NotCompiled);
variants!(MutantKind:
    Body Condition Guard Operand Logical Comparison Arithmetic Assignment Unary Statement Arm Field);
variants!(Presence: Built Suspected Refused);
