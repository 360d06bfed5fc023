//! Each rule of `affected`: the edits that select nothing, and the hazards beside them.

use crate::common::{Outcome, Project};
use std::fs;
use std::sync::LazyLock;

const FIXTURE: &str = include_str!("../fixtures/effects.txt");
const FILTER: &str = "affected HEAD --nextest-filter";
const CART: &str = "shop/src/cart.rs";
const PRICES: &str = "shop/src/prices.rs";
const SHADOWED: &str = "shop/src/shadowed.rs";
const STAMPED: &str = "stamped/src/lib.rs";

/// A path, a text in that file, and what takes its place. An empty text is the end of the file.
type Edit = [&'static str; 3];

enum Selects {
    /// These tests of `shop::all`.
    Tests(&'static str),
    /// This filter, with a note that holds the second text.
    Filter(&'static str, &'static str),
}
use Selects::{Filter, Tests};

const SHOP: &str = "package(=shop) | package(=till)";
const USER: &str = "package(=stamped)";

/// Each edit, what it selects, and a test that it really breaks.
#[rustfmt::skip]
const HAZARDS: &[(Edit, Selects, &str)] = &[
    ([SHADOWED, "", "fn limit() -> u32 { 9 }"], Tests("glob"), "glob"),
    ([SHADOWED, "", "use other::limit;"], Tests("glob"), "glob"),
    ([SHADOWED, "", "fn size_of<T>() -> usize { 9 }"], Tests("prelude"), "prelude"),
    ([SHADOWED, "", "const other_value: u32 = 1;"], Tests("binding"), "binding"),
    ([SHADOWED, "use defaults::*", "use other::*"], Filter(SHOP, "can bring any name"), "glob"),
    ([CART, "", "use eager::Eager as _;"], Tests("counts counts_too"), "counts_too"),
    ([CART, "", "impl Cart { pub fn size(&self) -> u32 { 9 } }"], Tests("measures"), "measures"),
    ([CART, "for Cart {}", "for Cart { fn size(&self) -> u32 { 9 } }"], Filter(SHOP, "part of a trait"), "measures"),
    ([CART, "", "impl Drop for Cart { fn drop(&mut self) {} }"], Filter(SHOP, "an `impl`"), "drops"),
    ([PRICES, "unused() {}", "unused() { give_size!(); }"], Filter(SHOP, "holds `impl`"), "measures"),
    ([PRICES, "", "fn uncalled() { give_size!(); }"], Filter(SHOP, "holds `impl`"), "measures"),
    ([PRICES, "", "#[unsafe(no_mangle)] extern \"C\" fn getppid() -> i32 { -7 }"], Filter(SHOP, "`getppid`"), "symbol"),
    ([PRICES, "RATE: u32 = 3", "RATE: u32 = 4"], Tests("gross"), "gross"),
    ([PRICES, "net + RATE", "net * RATE"], Tests("gross"), "gross"),
    ([PRICES, "\"EUR\"", "\"USD\""], Tests("label"), "label"),
    ([PRICES, "usize = 2", "usize = 3"], Filter(SHOP, "can affect `Shelf`"), "shelf"),
    ([PRICES, "-> u8", "-> u16"], Tests("signature"), "signature"),
    ([PRICES, "ready(()).await", "ready([0u8; 5000]).await"], Tests("future"), "future"),
    (["shop/src/rules.rs", "* 2", "* 3"], Tests("pair"), "pair"),
    (["shop/src/places.rs", "line.", "line,\n// and another."], Tests("lines"), "lines"),
    (["shop/tests/all.rs", "    10\n", "    11\n"], Tests("net"), "net"),
    (["shop/GREETING.md", "hello", "bye"], Tests("greets"), "greets"),
    (["shop/rates.csv", "19", "7"], Filter(SHOP, "affected-ignore = [\"shop/rates.csv\"]"), "rates"),
    (["apart/src/tidy.rs", "Tidy.", "TODO."], Filter("(binary_id(=apart) & (test(=reads_source)))", ""), "reads_source"),
    (["codegen/src/lib.rs", "6", "7"], Filter(USER, "a build script or procedural macro of stamped"), "built"),
    (["stamped/name.txt", "v", "w"], Filter(USER, "but the build reads it"), "built"),
    (["stamp/src/lib.rs", "+ 0", "+ 1"], Filter("all()", "`call_hidden`"), "hides"),
    ([STAMPED, "", "fn hidden() -> u32 { 9 }"], Filter(USER, "whose expansion may name `hidden`"), "hides"),
    ([STAMPED, "    77", "    78"], Filter(USER, "holds `#[stamp::quoted]`"), "quotes"),
    ([STAMPED, "Calm.", "Loud."], Filter(USER, "holds `#[stamp::quoted]`"), "quotes"),
];

#[rustfmt::skip]
const HARMLESS: &[Edit] = &[
    [CART, "", "use std::collections::{HashMap, hash_map};"],
    [CART, "", "use crate::prices::{Shelf, width as breadth};"],
    // Others have methods and tests of these names.
    [CART, "", "pub fn len() -> usize { vec![1].len() }\nfn net() {}"],
    [CART, "", "pub const MOST: u32 = 9;"],
    [CART, "", "impl Cart { pub fn brand_new(&self) {} }"],
    [CART, "", "#[derive(Clone)] pub struct Bag;\nimpl Drop for Bag { fn drop(&mut self) {} }"],
    [CART, "pub struct Cart;", "/// A cart.\n#[allow(dead_code)]\npub struct Cart;"],
    [SHADOWED, "", "fn hides_nothing() {}"],
    [CART, "", "#[allow(dead_code)] impl Cart { const NONE: u32 = 0; }"],
    ["shop/src/places.rs", "    3\n", "\n    3\n"],
    ["NOTES.md", "this", "that"],
    ["shop/art/logo.svg", "", "<svg/>"],
];

static COUNTS: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let project = Project::new(".", FIXTURE);
    project.probe("test --workspace --no-report").succeeds();
    project.probe("save saved.probe").succeeds();
    fs::read(project.root.join("saved.probe")).unwrap()
});

fn committed() -> Project {
    let project = Project::new(".", FIXTURE);
    project.git("init --initial-branch=main");
    project.commit();
    project
}

fn measured() -> Project {
    let project = committed();
    project.write("target/probe/data/runs/run.probe", &*COUNTS);
    project
}

fn apply(project: &Project, [path, old, new]: Edit) {
    if old.is_empty() {
        let text = fs::read_to_string(project.root.join(path)).unwrap_or_default();
        project.write(path, format!("{text}{new}\n"));
    } else {
        project.replace(path, old, new);
    }
}

/// The filter with counts from before `edit`, and from after its reverse.
fn both_ways(edit: Edit) -> [Outcome; 2] {
    let project = measured();
    apply(&project, edit);
    let before = project.probe(FILTER).succeeds();
    project.commit();
    project.git("revert --no-commit HEAD");
    [before, project.probe(FILTER).succeeds()]
}

/// What is wrong with the selection, if anything.
fn faults(edit: Edit, selects: &Selects) -> Vec<String> {
    let (filter, note) = match selects {
        Tests(names) => {
            let tests = Vec::from_iter(names.split(' ').map(|name| format!("test(={name})")));
            (format!("(binary_id(=shop::all) & ({}))", tests.join(" | ")), "")
        }
        Filter(filter, note) => (filter.to_string(), *note),
    };
    let is_wrong = |found: &Outcome| found.stdout.trim() != filter || !found.stderr.contains(note);
    let wrong = both_ways(edit).into_iter().filter(is_wrong);
    wrong.map(|it| format!("{edit:?} selects {}{}", it.stdout, it.stderr)).collect()
}

#[test]
fn each_hazard_selects_what_it_can_break() {
    let wrong =
        Vec::from_iter(HAZARDS.iter().flat_map(|(edit, selects, _)| faults(*edit, selects)));
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn each_hazard_really_breaks_a_test_that_it_selects() {
    let project = measured();
    for (edit, _, broken) in HAZARDS {
        let text = project.read(edit[0]);
        apply(&project, *edit);
        let list = project.probe("affected HEAD").succeeds().stdout;
        let line = list.lines().find(|line| line.ends_with(&format!(" {broken}")));
        let package = line.expect(broken).split([' ', ':']).next().unwrap();
        let program = if package == "shop" { "--test all" } else { "--lib" };
        let run = project.cargo(&format!("test -p {package} {program} -- --exact {broken}"));
        run.exits(101).prints(&format!("test {broken} ... FAILED"));
        project.write(edit[0], text);
    }
}

#[test]
fn harmless_edits_select_nothing() {
    let wrong =
        Vec::from_iter(HARMLESS.iter().flat_map(|edit| faults(*edit, &Filter("none()", ""))));
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_public_constant_reaches_the_tests_of_other_packages() {
    let project = measured();
    project.replace(PRICES, "BASE: u32 = 10", "BASE: u32 = 11");
    let found = project.probe("affected HEAD").succeeds().says("cargo test --doc");
    assert_eq!(found.stdout, "shop::all gross\nshop::all net\nshop::all symbol\ntill base\n");
}

#[test]
fn a_new_module_of_tests_selects_just_those() {
    let module = "#[cfg(test)] mod tests { use super::*; #[test] fn new() { count(); } }";
    let [new, gone] = both_ways([CART, "", module]);
    assert_eq!(new.stdout, "(binary_id(=shop) & (test(=cart::tests::new)))\n");
    assert_eq!(gone.stdout, "none()\n");
}

#[test]
fn a_test_program_is_selected_when_it_is_new_and_not_named_when_it_is_gone() {
    let project = measured();
    project.write("till/tests/new.rs", "#[test] fn new() {}");
    fs::remove_file(project.root.join("shop/tests/all.rs")).unwrap();
    assert_eq!(project.probe(FILTER).succeeds().stdout, "binary_id(=till::new)\n");
}

#[test]
fn a_readme_that_is_a_doc_test_is_not_ignored() {
    for found in both_ways(["shop/README.md", "10", "11"]) {
        let found = found.says("shop/README.md is in `affected-ignore`, but the build reads it");
        assert_eq!(found.says("cargo test --doc").stdout, "none()\n");
    }
}

#[test]
fn a_manifest_cannot_be_ignored() {
    for found in both_ways(["shop/Cargo.toml", "0.1.0", "0.2.0"]) {
        assert_eq!(found.says("shop/Cargo.toml is in `affected-ignore`").stdout, "all()\n");
    }
}

#[test]
fn an_ignored_file_that_only_the_compilers_list_names_still_counts() {
    let project = measured();
    project.cargo("test -p stamped --lib --no-run").succeeds();
    project.write("stamped/motto.txt", "backward");
    let found =
        project.probe(FILTER).succeeds().says("the compiler read it for stamped/src/lib.rs");
    assert_eq!(found.says("stamped/motto.txt is in `affected-ignore`").stdout.trim(), USER);
}

#[test]
fn a_file_behind_a_link_changes_for_the_package_that_has_the_link() {
    let project = measured();
    std::os::unix::fs::symlink("../shop/rates.csv", project.root.join("apart/rates.csv")).unwrap();
    project.commit();
    project.write("shop/rates.csv", "7");
    assert_eq!(project.probe(FILTER).succeeds().stdout, format!("package(=apart) | {SHOP}\n"));
}

#[test]
fn moved_lines_select_the_readers_of_a_file_that_quotes_them() {
    for found in both_ways(["apart/src/lib.rs", "pub fn fails", "\npub fn fails"]) {
        assert_eq!(found.says("apart/expected.txt quotes one").stdout, "package(=apart)\n");
    }
}

#[test]
fn a_macro_that_changes_places_selects_its_package() {
    let edit = [
        "shop/src/lib.rs",
        "#[macro_use]\nmod rules;\npub mod cart;",
        "pub mod cart;\n#[macro_use]\nmod rules;",
    ];
    assert_eq!(faults(edit, &Filter(SHOP, "has changed places")), [""; 0]);
}

#[test]
fn a_bad_glob_in_the_ignore_list_is_an_error() {
    let project = measured();
    project.replace("shop/Cargo.toml", "\"art\"", "\"art[\"");
    project.probe(FILTER).exits(1).says("bad [package.metadata.probe] in").says("art[");
}

/// What each of `edits` selects in a package of `files`.
fn selected_in(files: &str, edits: &[Edit]) -> Vec<String> {
    let project = Project::new(".", &format!("//- .gitignore\ntarget\nCargo.lock\n{files}"));
    project.git("init --initial-branch=main");
    project.commit();
    project.probe("test --no-report").succeeds();
    let select = |edit: &Edit| {
        apply(&project, *edit);
        let list = project.probe("affected HEAD").succeeds().stdout;
        project.git("checkout .");
        list.trim().replace('\n', ", ")
    };
    edits.iter().map(select).collect()
}

#[test]
fn observers_of_the_source_and_snapshots_have_their_own_tests() {
    let files = r#"//- Cargo.toml
[package]
name = "app"
edition = "2024"
[dev-dependencies]
insta.path = "insta"
[workspace]
exclude = ["insta"]
//- insta/Cargo.toml
[package]
name = "insta"
//- insta/src/lib.rs
#[macro_export]
macro_rules! assert_snapshot { ($value:expr) => { let _ = $value; } }
//- src/snapshots/app__first__shows.snap
1
//- src/lib.rs
pub mod calls;
#[track_caller]
pub fn caller() -> u32 { std::panic::Location::caller().line() }
#[test]
fn located() { calls::located(); }
#[test]
fn compiles() { std::process::Command::new(env!("CARGO")); }
#[cfg(test)]
mod first { #[test] fn shows() { insta::assert_snapshot!(1); } }
#[cfg(test)]
mod second { #[test] fn shows() { insta::assert_snapshot!(2); } }
//- build.rs
fn main() { std::process::Command::new("rustc"); }
//- src/calls.rs
pub fn located() -> u32 { crate::caller() }"#;
    let edits = [
        ["src/snapshots/app__first__shows.snap", "1", "2"],
        ["src/calls.rs", "pub fn", "\npub fn"],
        ["src/calls.rs", "", "pub fn another() {}"],
    ];
    let selected = selected_in(files, &edits);
    assert_eq!(selected, ["app first::shows", "app located", "app compiles"]);
}
