//! The views, in the real debuggers.

#[path = "../attribute_support/mod.rs"]
mod attribute_support;
mod session;
mod traps;
mod views;

/// Makes a test of each check for each debugger.
macro_rules! in_every_debugger {
    ($($check:ident),*) => {$(
        mod $check {
            use crate::session::Debugger;

            #[test]
            #[ignore = "needs gdb"]
            fn gdb() {
                super::$check(Debugger::Gdb);
            }

            #[test]
            #[ignore = "needs gdb"]
            fn rust_gdb() {
                super::$check(Debugger::RustGdb);
            }

            #[test]
            #[ignore = "needs lldb-19"]
            fn lldb() {
                super::$check(Debugger::Lldb);
            }

            #[test]
            #[ignore = "needs lldb-19"]
            fn rust_lldb() {
                super::$check(Debugger::RustLldb);
            }
        }
    )*};
}
use in_every_debugger;
