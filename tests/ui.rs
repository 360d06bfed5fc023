//! Misuse and mistakes in annotated code get errors that point at the user's tokens.
//!
//! `TRYBUILD=overwrite` records the messages again.

#[test]
fn errors_point_at_the_mistake() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
