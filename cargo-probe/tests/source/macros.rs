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

/// `marked` is a file with `«` and `»` wherever a call of `expansion!` must start and end.
#[track_caller]
fn assert_wrapped(marked: &str) {
    let text = marked.replace(['«', '»'], "");
    let package = Package::of(&format!("{text}\nfn last() {{}}"));
    let survey = package.survey();
    let mut spliced = package.spliced();
    for (_, end) in survey.rule_ends.iter().rev() {
        let mark = if spliced[end.bytes.clone()].contains("expansion!") { "«" } else { "»" };
        spliced.replace_range(end.bytes.clone(), mark);
    }
    let spliced = spliced.replace("#[::probe_core::probe(__recorded)]", "");
    assert_eq!(spliced.strip_suffix("\nfn last() {}"), Some(marked));
}

#[test]
fn a_rule_that_may_give_code_is_wrapped() {
    for rule in [
        "($name:ident) => {« fn $name() {} »}",
        "($($item:item)*) => («$(#[cfg(unix)] $item)*»)",
        "($e:expr) => {« $e + 1 »}",
        "($e:expr) => {« println!(\"{}\", $e) »;}",
        "($e:expr) => {« $e.clear()»; }",
        "($n:ident) => {« let $n = 1; »}",
        "($n:ident) => {« $n.a(); $n.b(); »}",
        "($n:ident) => {«{ $n.a() }»}",
        "($n:ident) => {« $n.next()? »}",
        "($n:ident) => {« paste::paste! { fn [<get_ $n>]() {} } »}",
    ] {
        assert_wrapped(&format!("macro_rules! m {{ {rule}; }}"));
    }
}

#[test]
fn a_rule_without_code_of_its_own_stays_as_it_is() {
    for rule in [
        "($t:ty) => { impl Marker for $t {} }",
        "($($t:ty)?) => { Vec<$($t)?> }",
        "($e:expr) => { stringify!($e) }",
        "($first:tt $($rest:tt)*) => { other!($first); m!(if $($rest)*); }",
        "($e:expr) => { #[doc = $e] struct S {} }",
    ] {
        assert_wrapped(&format!("macro_rules! m {{ {rule} }}"));
    }
}

#[test]
fn a_definition_is_found_wherever_it_cannot_be_quoted() {
    let rules = |open, close| format!("macro_rules! m {{ () => {{{open} if a {{}} {close}}} }}");
    let (wrapped, plain) = (rules("«", "»"), rules("", ""));
    assert_wrapped(&format!("fn f() {{ loop {{ {wrapped} }} }}"));
    assert_wrapped(&format!("cfg_rt! {{ {wrapped} }}"));
    assert_wrapped(&format!("macro_rules! outer {{ () => {{ {wrapped} }} }}"));
    assert_wrapped(
        "macro_rules! o { ($($n:ident)*) => { macro_rules! $m { $(($n) => {« a? »};)* } } }",
    );
    assert_wrapped(&format!("fn f() {{ quote! {{ {plain} }} }}"));
    assert_wrapped(&format!("const TEXT: &str = stringify!({plain});"));
    assert_wrapped(&format!("#[cfg(test)] {plain}"));
    assert_wrapped(&format!("// probe: skip\n{plain}"));
}

#[test]
fn functions_that_are_left_out_are_named_to_the_attribute_around_them() {
    let spliced = Package::of(
        "#[automock]
        mod store {
            // probe: skip
            pub fn open() {}
            #[cfg(test)] fn a() {} fn b() {}
        }",
    )
    .spliced();
    assert_eq!(spliced.matches("probe_core").count(), 1);
    assert!(spliced.starts_with("#[::probe_core::probe(__recorded, __skipped(4))]#[automock]"));
}

#[test]
fn a_namesake_of_a_well_known_macro_is_named_to_the_attribute() {
    let spliced = Package::of("macro_rules! ready { () => {} }\nfn f() {}").spliced();
    assert!(spliced.contains("probe(__recorded, __own(ready))"), "{spliced}");
}

#[test]
fn generated_code_is_listed_at_its_include() {
    let package = Package::of(r#"include!(concat!(env!("OUT_DIR"), "/tables.rs"));"#);
    assert_eq!(package.unmeasured(), ["shop::include! (inside a macro)"]);
}
