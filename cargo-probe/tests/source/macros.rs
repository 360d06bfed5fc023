use crate::Package;
use cargo_probe::source::Treatment;

#[test]
fn functions_in_cfg_if_and_cfg_select_are_measured() {
    let package = Package::of(
        "cfg_if::cfg_if! {
            if #[cfg(unix)] { fn a() {} }
            else if #[cfg(test)] { fn mock() {} }
            else { cfg_if! { if #[cfg(windows)] { impl T { fn b() {} } } } }
        }
        cfg_select! { all(test, unix) => { fn mock() {} }, _ => { fn c() {} } }",
    );
    let expected = ["a", "T::b", "c"].map(|name| format!("shop::{name} (if its cfg holds)"));
    assert_eq!(package.functions(), expected);
    assert_eq!(package.unmeasured(), [""; 0]);
}

#[test]
fn a_module_in_the_test_branch_of_cfg_if_is_test_code() {
    let library = "cfg_if! { if #[cfg(test)] { mod mock; } else { mod real; } }";
    let package =
        Package::new(&[("src/lib.rs", library), ("src/mock.rs", ""), ("src/real.rs", "")]);
    assert_eq!(package.treatment("src/mock.rs"), Some(Treatment::TestCode));
    assert_eq!(package.treatment("src/real.rs"), Some(Treatment::Probed));
}

#[test]
fn a_macro_with_functions_or_branches_is_listed() {
    for rules in [
        "fn $name() {}",
        "fn $name() $body",
        "#[cfg(not(test))] fn f() {}",
        "fn test(probe: u8) {}",
        "#[test] fn $name() {} fn other() {}",
        "match $e { Some(x) => x, None => return }",
        "for x in $e {}",
        "let x = $e;",
    ] {
        let package = Package::of(&format!("macro_rules! m {{ () => {{ {rules} }} }}"));
        assert_eq!(package.unmeasured(), ["shop::m! (inside a macro)"], "{rules}");
    }
}

#[test]
fn a_macro_with_nothing_to_measure_is_not_listed() {
    for rules in [
        "impl Marker for $t {}",
        "type F = fn(u8);",
        "link!(\"libc\" fn abs(x: i32) -> i32);",
        "extern \"C\" { fn abs(x: i32) -> i32; }",
        "#[test] fn $name() { if $e {} }",
        "$(#[$attribute])* #[test] fn $name() $body",
        "#[cfg(test)] mod $name { fn helper() {} }",
        "#[probe] impl $t { fn f() {} }",
    ] {
        let package = Package::of(&format!("macro_rules! m {{ () => {{ {rules} }} }}"));
        assert_eq!(package.list(), "", "{rules}");
    }
}

#[test]
fn a_macro_defined_in_a_function_is_listed() {
    let package = Package::of(
        "fn f() {
            loop { macro_rules! next { () => { if done { break } } } }
            #[cfg(test)] macro_rules! trace { () => { if verbose {} } }
        }",
    );
    assert_eq!(package.unmeasured(), ["shop::next! (inside a macro)"]);
}

#[test]
fn generated_code_is_listed_at_its_include() {
    let package = Package::of(r#"include!(concat!(env!("OUT_DIR"), "/tables.rs"));"#);
    assert_eq!(package.unmeasured(), ["shop::include! (inside a macro)"]);
}

#[test]
fn a_function_that_an_attribute_may_make_const_gets_no_probes() {
    let package = Package::of(
        "#[versions::attr(since(1.61), const)] fn a() {}
        #[cfg_attr(unix, const_fn)] fn b() {}
        #[allow(clippy::missing_const_for_fn)] fn c() {}",
    );
    assert_eq!(package.unmeasured(), ["shop::a (const fn)", "shop::b (const fn)"]);
    assert_eq!(package.functions(), ["shop::c"]);
}
