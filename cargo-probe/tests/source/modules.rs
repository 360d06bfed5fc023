use crate::Package;
use cargo_probe::source::Treatment;

const CODE: &str = "fn f() {}";

/// Each of `files` is given a function, and exactly those named by `expected` must be found.
#[track_caller]
fn assert_finds(declarations: &[(&str, &str)], files: &[&str], expected: &[&str]) {
    let files = files.iter().map(|&path| (path, CODE));
    let package = Package::new(&Vec::from_iter(declarations.iter().copied().chain(files)));
    let found: Vec<_> = package.survey().spliced.into_keys().collect();
    assert_eq!(found, Vec::from_iter(expected.iter().map(std::path::Path::new)));
}

#[test]
fn children_lie_beside_a_mod_rs_and_below_any_other_file() {
    assert_finds(
        &[("src/lib.rs", "mod a; mod r#b;"), ("src/a/mod.rs", "mod x;"), ("src/b.rs", "mod y;")],
        &["src/a/x.rs", "src/b/y.rs", "src/x.rs", "src/y.rs"],
        &["src/a/x.rs", "src/b/y.rs"],
    );
}

#[test]
fn an_inline_module_adds_a_folder_and_a_name() {
    let package = Package::new(&[("src/lib.rs", "mod a { pub mod b; }"), ("src/a/b.rs", CODE)]);
    assert_eq!(package.functions(), ["shop::a::b::f"]);
}

#[test]
fn a_path_starts_beside_its_file_unless_it_is_in_an_inline_module() {
    let paths = r#"#[path = "x.rs"] mod x; mod inner { #[path = "y.rs"] mod y; }
        #[path = "other"] mod renamed { mod z; }"#;
    assert_finds(
        &[("src/lib.rs", "mod a;"), ("src/a.rs", paths)],
        &["src/x.rs", "src/a/x.rs", "src/y.rs", "src/a/inner/y.rs", "src/other/z.rs"],
        &["src/a/inner/y.rs", "src/other/z.rs", "src/x.rs"],
    );
}

#[test]
fn a_file_named_by_a_path_has_its_children_beside_it() {
    assert_finds(
        &[("src/lib.rs", r#"#[path = "../far/a.rs"] mod a;"#), ("far/a.rs", "mod b;")],
        &["far/b.rs", "far/a/b.rs"],
        &["far/b.rs"],
    );
}

#[test]
fn every_path_that_a_cfg_attr_may_choose_is_followed() {
    let library = r#"#[cfg_attr(unix, path = "u.rs")] #[cfg_attr(windows, path = "w.rs")] mod os;"#;
    let files = ["src/os.rs", "src/u.rs", "src/w.rs"];
    assert_finds(&[("src/lib.rs", library)], &files, &files);
}

#[test]
fn an_included_file_belongs_to_the_including_module() {
    let library = r#"mod a { include!("parts/x.rs",); }"#;
    let package = Package::new(&[("src/lib.rs", library), ("src/parts/x.rs", CODE)]);
    assert_eq!(package.functions(), ["shop::a::f"]);
}

#[test]
fn modules_in_a_macros_arguments_are_followed() {
    let library = "with_std! { pub mod a; mod b { mod c; } }";
    let files = ["src/a.rs", "src/b/c.rs"];
    assert_finds(&[("src/lib.rs", library)], &files, &files);
}

#[test]
fn a_module_declared_in_a_function_is_followed() {
    let library = r#"fn outer() { #[path = "a.rs"] mod a; }
        #[cfg(test)] fn helper() { #[path = "b.rs"] mod b; }"#;
    let package = Package::new(&[("src/lib.rs", library), ("src/a.rs", CODE), ("src/b.rs", CODE)]);
    assert_eq!(package.treatment("src/a.rs"), Some(Treatment::Probed));
    assert_eq!(package.treatment("src/b.rs"), Some(Treatment::TestCode));
}

#[test]
fn code_in_a_file_that_no_module_item_names_is_listed() {
    let package = Package::new(&[
        ("src/lib.rs", "macro_rules! declare { ($name:ident) => { mod $name; } } declare!(a);"),
        ("src/a.rs", CODE),
        ("src/table.rs", "[1, 2, 3]"),
        ("src/nested/Cargo.toml", ""),
        ("src/nested/lib.rs", CODE),
    ]);
    assert_eq!(package.list(), "src/a.rs: not measured: no `mod` item names it\n");
}

#[test]
fn a_file_shared_with_a_build_script_is_measured_in_the_library() {
    let package = Package::new(&[
        ("src/lib.rs", "mod shared;"),
        ("src/shared.rs", CODE),
        ("build.rs", r#"#[path = "src/shared.rs"] mod shared; fn main() {}"#),
    ]);
    assert_eq!(package.functions(), ["shop::shared::f"]);
}

#[test]
fn a_file_behind_an_absolute_path_is_named_as_not_measured() {
    let package = Package::new(&[("src/far.rs", "mod inner;"), ("src/inner.rs", CODE)]);
    let far = package.folder.path().join("src/far.rs");
    std::fs::write(far.with_file_name("lib.rs"), format!("#[path = {far:?}] mod far;")).unwrap();
    assert!(package.list().contains("src/inner.rs: not measured: an absolute path leads to it\n"));
    assert!(package.survey().spliced.is_empty());
}

#[test]
fn cycles_and_missing_files_are_left_to_the_compiler() {
    let package = Package::new(&[
        ("src/lib.rs", "mod a; mod missing;"),
        ("src/a.rs", r#"#[path = "../src/lib.rs"] mod again; fn f() {}"#),
    ]);
    assert_eq!(package.functions(), ["shop::a::f"]);
}

#[cfg(unix)]
#[test]
fn a_linked_file_is_reported_under_the_links_name() {
    let package = Package::new(&[("src/lib.rs", "mod a;"), ("common/real.rs", CODE)]);
    let source = package.folder.path().join("src");
    std::os::unix::fs::symlink("../common/real.rs", source.join("a.rs")).unwrap();
    std::os::unix::fs::symlink(".", source.join("circle")).unwrap();
    assert_eq!(package.list(), "src/a.rs:1:1: Function in shop::a::f\n");
}

#[test]
fn a_file_that_is_not_made_of_tokens_is_listed_with_the_line() {
    let package = Package::of("fn f() {}\nfn g() { \"open }\n");
    assert_eq!(package.unmeasured(), ["it has a syntax error on line 2"]);
}
