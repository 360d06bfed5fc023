//! The local variables that code built by `cargo probe debug` lends to the debugger.
//!
//! Each function, closure and async block has a table on its stack. A variable is in it only while
//! a guard holds a shared borrow of it, so the compiler has proved that it may be read.

mod fields;
mod table;
mod variable;

pub use fields::{Bare, Fields, Shown};
pub(crate) use table::with_arguments;
pub use table::{Lend, Lending, Lent, Linked, Local, Owner, Table, with_frame};
pub use variable::{ByDebug, Choose, Look, Opaque, Variable, Visit};
