use crate::Package;
use cargo_probe::source::Treatment;

#[test]
fn items_and_members_that_exist_only_for_tests_are_left_out() {
    let mut package = Package::of(
        r#"#[test] fn a() {}
        #[runtime::test(threads = 2)] async fn b() {}
        #[cfg(all(unix, test))] mod c { fn f() {} }
        mod d { #![cfg(test)] fn f() {} }
        impl T { #[cfg(test)] fn e() {} fn kept() {} }"#,
    );
    assert_eq!(package.functions(), ["shop::T::kept"]);
    package.wanted.include_tests = true;
    assert_eq!(package.functions().len(), 6);
}

#[test]
fn code_that_other_builds_have_too_is_measured() {
    for cfg in ["not(test)", "any(test, unix)", r#"feature = "test""#, "all(not(test), unix)"] {
        assert_eq!(Package::of(&format!("#[cfg({cfg})] fn f() {{}}")).probes(), "1 Function");
    }
}

#[test]
fn the_files_below_a_test_module_are_test_code() {
    let package = Package::new(&[
        ("src/lib.rs", "#[cfg(test)] mod a; mod b;"),
        ("src/a.rs", "mod deep;"),
        ("src/a/deep.rs", "fn f() {}"),
        ("src/b.rs", "#![cfg(test)]\nfn f() {}"),
    ]);
    assert_eq!(package.treatment("src/a/deep.rs"), Some(Treatment::TestCode));
    assert_eq!(package.treatment("src/b.rs"), Some(Treatment::TestCode));
}

#[test]
fn statements_arms_fields_and_tails_for_tests_are_left_out() {
    let package = Package::of(
        "fn f() {
            #[cfg(test)] if a { b(); }
            match x {
                #[cfg(test)] 0 => c(),
                _ => S { #[cfg(test)] field: d()?, other },
            };
            #[cfg(test)] e(g()?)
        }",
    );
    assert_eq!(package.probes(), "1 Function, 3 Match, 3 Arm(1), 5 Expression");
}

#[test]
fn a_marker_on_its_own_line_skips_the_next_item_or_statement() {
    let package = Package::of(
        "// probe: skip (needs a printer)
        #[inline]
        fn a() { b(); }
        impl T {
            /// Docs.
            // probe: skip
            fn c() { d(); }
            fn e() {
                // probe: skip
                if x {
                    f();
                }
                g();
            }
        }",
    );
    assert_eq!(package.probes(), "8 Function, 13 Call");
    assert_eq!(package.unmeasured(), ["excluded by a comment"; 3]);
}

#[test]
fn a_trailing_marker_skips_its_line_and_the_block_that_opens_there() {
    let package = Package::of(
        "fn f() {
            a(); // probe: skip: flaky
            if x {
                b();
            } else { // probe: skip
                c();
            }
        }",
    );
    assert_eq!(package.probes(), "1 Function, 3 If, 3 Then, 4 Call");
}

#[test]
fn a_marker_after_the_brace_of_a_long_signature_skips_the_item() {
    let package = Package::of(
        "fn f(
            x: u8,
        ) { // probe: skip
            a();
        }
        impl<T> S<T>
        where T: Copy,
        { // probe: skip
            fn g() {}
        }
        fn kept() {}",
    );
    assert_eq!(package.probes(), "11 Function");
}

#[test]
fn strings_docs_and_prose_hold_no_markers() {
    let package = Package::of(
        r#"/// probe: skip
        fn f() {
            a("// probe: skip-file");
            b(); // see probe: skip
            c(); // probe: skipped elsewhere
        }"#,
    );
    assert_eq!(package.probes(), "2 Function, 3 Call, 4 Call, 5 Call");
}

#[test]
fn a_marker_skips_one_file_or_a_module_with_all_its_files() {
    let package = Package::new(&[
        ("src/lib.rs", "// probe: skip-file, generated\nmod a;\nmod b; // probe: skip\nfn f() {}"),
        ("src/a.rs", "fn f() {}"),
        ("src/b.rs", "mod c;"),
        ("src/b/c.rs", "fn f() {}"),
    ]);
    assert_eq!(package.functions(), ["shop::a::f"]);
    assert_eq!(package.unmeasured(), ["excluded"; 3]);
}

#[test]
fn unreachable_code_and_the_outcome_that_leads_to_it_have_no_probes() {
    let package = Package::of(
        r#"fn f() {
            match x {
                0 => a(),
                1 => ::core::unreachable!("why"),
                _ => unsafe { hint::unreachable_unchecked() },
            }
            let Some(y) = x else { unreachable!() };
            if z { unreachable!(); }
        }"#,
    );
    assert_eq!(
        package.probes(),
        "1 Function, 2 Match, 2 Arm(0), 3 Call, 7 Let, 7 Matched, 8 If, 8 Else"
    );
}

#[test]
fn code_before_an_unreachable_is_still_measured() {
    let package = Package::of("fn f() { if x {\na();\nunreachable!() } }");
    assert_eq!(package.probes(), "1 Function, 1 If, 1 Then, 1 Else, 2 Call");
}

#[test]
fn rustcs_own_attribute_skips_too_unless_the_file_undoes_it() {
    let off = "cfg_attr(coverage_nightly, coverage(off))";
    let source = format!(
        "mod whole; #[{off}] fn a() {{}} mod b {{ #![{off}] fn f() {{}} }}
        impl T {{ #[coverage(off)] fn c() {{}} fn kept() {{ #[{off}] fn inner() {{}} }} }}"
    );
    let whole = format!("#![{off}]\nfn f() {{}}");
    let package = Package::new(&[("src/lib.rs", &source), ("src/whole.rs", &whole)]);
    assert_eq!(package.functions(), ["shop::T::kept"]);
    assert_eq!(package.treatment("src/whole.rs"), Some(Treatment::Excluded));

    let undone = "#[coverage(off)] mod a { #[coverage(on)] fn f() {} }";
    assert_eq!(Package::of(undone).functions(), ["shop::a::f"]);
}
