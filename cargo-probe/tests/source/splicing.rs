use crate::Package;
use std::collections::BTreeSet;

const ATTRIBUTE: &str = "#[::probe_core::probe(__recorded)]";

/// `marked` is a file with an `@` wherever the attribute must go.
#[track_caller]
fn assert_spliced(marked: &str) {
    assert_eq!(Package::of(&marked.replace('@', "")).spliced().replace(ATTRIBUTE, "@"), marked);
}

#[test]
fn an_attribute_goes_on_an_earlier_line_than_its_item() {
    assert_spliced("use a::b;@ // why\n\nfn f() {}@\nimpl T {\n    fn g() {}\n}\n");
    assert_spliced("mod inner {@\n    fn f() {}\n}\n");
    assert_spliced("@/// Docs.\n#[inline]\nfn f() {}\n");
    assert_spliced("@// A licence.\nfn f() {}\n");
}

#[test]
fn an_attribute_follows_inner_attributes_and_stays_out_of_comments() {
    assert_spliced("#![no_std]@\nfn f() {}\n");
    assert_spliced("//! Docs.\n@\nfn f() {}\n");
    assert_spliced("//! Docs.\n@fn f() {}\n");
    assert_spliced("/*! Docs. */@\nfn f() {}\n");
    assert_spliced("/* A\nlicence. */\n@fn f() {}\n");
    assert_spliced("/* A\n\n*/ @fn f() {}\n");
}

#[test]
fn a_byte_order_mark_and_a_shebang_stay_first() {
    assert_spliced("\u{feff}@fn f() {}");
    assert_spliced("#!/usr/bin/env run\n@fn f() {}");
    assert_spliced("\u{feff}#!/usr/bin/env run\n@\nfn f() {}");
}

#[test]
fn no_attribute_splits_a_crlf() {
    assert_spliced("//! Docs.\r\n@\r\nfn f() {}@\r\nfn g() {}\r\n");
}

#[test]
fn items_without_code_get_no_attribute() {
    assert_spliced("struct S;\nconst N: u8 = 1;\ntrait T { fn f(); }\nimpl U for S {}@\nfn g() {}");
}

#[test]
fn shifts_give_back_the_columns_of_code_that_had_to_move() {
    let text = "fn é() { X } fn g() { X }\n/// Docs.\nfn h() { X } #[inline] fn i() { X }";
    let marks = |text: &str| -> BTreeSet<(u32, u32)> {
        let characters = text.lines().zip(1..).flat_map(|(text, line)| {
            text.chars().zip(1..).map(move |(character, column)| (character, (line, column)))
        });
        characters.filter(|(character, _)| *character == 'X').map(|(_, at)| at).collect()
    };
    let package = Package::of(text);
    let moved = marks(&package.spliced());
    let shifts = &package.survey().inventory.files["src/lib.rs"].shifts;
    assert_ne!(moved, marks(text));
    assert_eq!(BTreeSet::from_iter(moved.into_iter().map(|at| shifts.undo(at))), marks(text));
}

#[test]
fn positions_do_not_depend_on_how_a_file_was_saved() {
    let text = "fn f() { a(); }\n/// Docs.\n// probe: skip\nfn g() {}\nfn h() {} // probe: skip\n";
    let expected = Package::of(text).list();
    assert!(expected.starts_with("src/lib.rs:1:1: Function in shop::f\nsrc/lib.rs:1:10: Call"));
    for saved in [format!("\u{feff}{text}"), text.replace('\n', "\r\n"), text.trim().to_owned()] {
        assert_eq!(Package::of(&saved).list(), expected, "{saved:?}");
    }
}
