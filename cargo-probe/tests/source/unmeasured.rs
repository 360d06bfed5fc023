//! Which of the code without probes is worth naming.

use crate::Package;

fn in_a_function(code: &str) -> Vec<String> {
    Package::of(&format!("fn f() {{ {code} }}")).unmeasured()
}

#[test]
fn arguments_with_a_branch_a_closure_or_statements_are_named() {
    for arguments in [
        "if a { 1 } else { 2 }",
        "x, Some(n) if n > 0",
        "match x { _ => 1 }",
        "while a {}",
        "for x in all { g(x) }",
        "let Some(x) = y else { return };",
        "key = parse(text)?",
        "g()?.len()",
        "a && b",
        "a.b() || c",
        "|| g()",
        "all.map(|x| x + 1)",
        "on_click => move |_, _| { g() }",
        "async move { g().await }",
        "x = rx.recv() => { panic!() }",
        "a(); b();",
        "a(); panic!();",
        "fn g() -> u8 { 1 }",
        "[inner!(|x| x)]",
        "static ref A: u8 = if a { 1 } else { 2 };",
    ] {
        let named = in_a_function(&format!("other!({arguments})"));
        assert_eq!(named, ["shop::f (inside a macro)"], "{arguments}");
    }
}

#[test]
fn what_only_looks_like_code_is_not_named() {
    for arguments in [
        r#""{} if |x| x?", g(a, b)"#,
        "x, A | B | C",
        "x, | A | B",
        "| Some(a) | Ok(a) => 1, _ => 2",
        "a => 1, b => { c: 2 }, d => Some(3)",
        "flags |= a | b",
        "impl Marker for T {}",
        "T: ?Sized, F: for<'a> Fn(&'a u8), &&x",
        "?value, name = ?other",
        "if",
        "type F = fn(u8); fn abs(x: i32) -> i32;",
        "struct A(u8); enum B { C(u8) }",
        "|_| {}",
        "const A: u8 = if B { 1 } else { 2 };",
        "const { if B { 1 } else { 2 } }",
        "#[test] fn t() { if a {} }",
        "#[cfg(test)] mod tests { fn helper() { g() } }",
        "#[probe(skip)] fn g() { h() }",
        "stringify!(if a { b })",
    ] {
        assert_eq!(in_a_function(&format!("other!({arguments})")), [""; 0], "{arguments}");
    }
}

#[test]
fn quoted_code_is_text_only_if_the_macro_is_that_of_quote() {
    let body = "quote! { fn name() { if a { #b } } }";
    assert_eq!(in_a_function(&format!("use quote::quote; {body}")), [""; 0]);
    assert_eq!(in_a_function(body), ["shop::f (inside a macro)"]);
}

#[test]
fn a_skipped_call_and_test_code_are_not_named() {
    let skipped = in_a_function("\n// probe: skip\nother!(|| g());");
    assert_eq!(skipped, ["excluded by a comment"]);
    assert_eq!(in_a_function("#[cfg(test)] other!(|| g());"), [""; 0]);
    assert_eq!(Package::of("const _: () = other!(A && B);").unmeasured(), [""; 0]);
}

#[test]
fn an_attribute_with_a_branch_or_a_closure_is_named() {
    let package = Package::of(
        r#"#[derive(Error)] #[serde(rename_all = "if")] #[cfg_attr(test, fake(with = || 1))]
        enum Fault {
            #[error("{}", if *.0 { "open" } else { "shut" })] Door(bool),
            Size { #[arg(long, value_parser = |text: &str| text.parse::<u8>())] bytes: u8 },
        }"#,
    );
    let expected =
        ["error", "arg"].map(|it| format!("shop::#[{it}] (inside an attribute's arguments)"));
    assert_eq!(package.unmeasured(), expected);
}

#[test]
fn a_conditional_item_ends_where_it_ends() {
    for first in [
        "#[cfg(test)] const A: B<C, D> = B { c, d };",
        "#[cfg(test)] use a::{b, c};",
        "#[cfg(test)] impl<T: Fn() -> u8> A<{ 1 }> for T where T: B, { fn g() { h() } }",
        "#[cfg(test)] pub(crate) struct A(u8);",
        "#[cfg(test)] first! { fn g() { h() } }",
    ] {
        let package = Package::of(&format!("{first} other! {{ fn f() {{ g() }} }}"));
        assert_eq!(package.unmeasured(), ["shop::other! (inside a macro)"], "{first}");
    }
}

#[test]
fn the_code_of_the_workspaces_macros_is_known_only_after_a_run() {
    for rule in [
        "fn $name() {}",
        "fn $name() $body",
        "#[cfg(not(test))] fn f() {}",
        "#[test] fn $name() $body fn other() {}",
        "match $e { Some(x) => x, None => return }",
        "for x in $e {}",
        "let x = $e;",
    ] {
        let package = Package::of(&format!("macro_rules! m {{ () => {{ {rule} }} }}"));
        let expected = "shop::m! (gets its probes as a macro expands)";
        assert_eq!(package.listed(": known after a run: "), [expected], "{rule}");
    }
    let package = Package::of("macro_rules! m { ($i:item) => { $i } } m! { fn f() { g() } }");
    assert_eq!(package.listed(": known after a run: ").len(), 1);
    assert_eq!(package.unmeasured(), [""; 0]);
}

#[test]
fn a_rule_with_nothing_to_measure_is_not_listed() {
    for rule in [
        "impl Marker for $t {}",
        "type F = fn(u8);",
        "link!(\"libc\" fn abs(x: i32) -> i32);",
        "extern \"C\" { fn abs(x: i32) -> i32; }",
        "$($pattern)|+ $(, $rest)?",
        "other!($e, || $body);",
        "g($e);",
        "#[test] fn $name() { if $e {} }",
        "$(#[$attribute])* #[test] fn $name() $body",
        "#[cfg(test)] mod $name { fn helper() {} }",
    ] {
        let package = Package::of(&format!("macro_rules! m {{ () => {{ {rule} }} }}"));
        assert_eq!(package.list(), "", "{rule}");
    }
}
