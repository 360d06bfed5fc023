//! What is lent where, given the errors that the compiler would report.

use super::facts::Facts;
use super::{fields, growing, plan};
use crate::lessons::{Clue, Label, Lessons};
use crate::options::Options;
use crate::position::Section;
use crate::rewrite::annotated_item;
use crate::{Compiler, Mode, item};
use quote::quote;
use std::ops::Range;

/// The columns of the first `text` in `source`, which has one line.
fn columns(source: &str, text: &str) -> Range<u32> {
    let start = source.find(text).unwrap() as u32 + 1;
    start..start + text.len() as u32
}

/// An error with these columns and texts. The file is set later.
fn error(code: &str, labels: &[(Range<u32>, &str)]) -> Clue {
    let label = |(at, text): &(Range<u32>, &str)| Label {
        file: String::new(),
        extent: (1, at.start)..(1, at.end),
        text: (*text).to_owned(),
    };
    Clue {
        code: Some(code.into()),
        message: String::new(),
        places: labels.iter().map(label).collect(),
    }
}

/// The error for an access `at` some text, while the variable of this index and `binding` is lent
/// before `statement`.
fn access(
    source: &str,
    code: &str,
    at: &str,
    (index, binding): (usize, &str),
    statement: &str,
) -> Clue {
    let loan = columns(source, binding).end..columns(source, statement).start;
    let guard = format!("when `__probe_lent_{index}` is dropped");
    error(code, &[(columns(source, at), ""), (loan, ""), (columns(source, "}"), &guard)])
}

/// For each statement, the variables in scope with the letter of any absence. `None` if it gave up.
fn states(source: &str, mut rounds: Vec<Vec<Clue>>) -> Option<Vec<String>> {
    let function = item::split(source.parse().unwrap()).remove(0);
    let braces = function.body.clone().unwrap();
    let section = Section::between(function.head[0].span(), braces.span_close());
    let labels = rounds.iter_mut().flatten().flat_map(|clue| &mut clue.places);
    labels.for_each(|label| label.file.clone_from(&section.file));
    let tree = growing::grow(&mut syn::parse2(quote!(#braces)).unwrap(), &function, &[]).unwrap();
    let facts = Facts::learn(&tree, &section, &Lessons { rounds, trial: None })?;
    let describe = |step: plan::Step| {
        let variables = step.absences.iter().map(|(&index, absence)| {
            let variable = &tree.variables[index];
            let (name, fields) = (&variable.name, &variable.fields);
            let letter = absence.map(|it| format!(":{}", char::from(it as u8))).unwrap_or_default();
            format!("{}{letter}", quote!(#name #(.#fields)*).to_string().replace(' ', ""))
        });
        Vec::from_iter(variables).join(" ")
    };
    Some(plan::make(&tree, &facts).into_iter().map(describe).collect())
}

#[test]
fn a_move_reaches_only_the_statements_that_may_follow_it() {
    let source = "fn f(name: T) { loop { if a() { eat(name); return; } if b() { \
                  drop(name); break; } c(); } d(); name = e(); g(); }";
    let moves = ["name); return", "name); break"]
        .map(|at| access(source, "E0505", at, (0, "name"), "loop"));
    let expected = "name:c|name:c|name:c|name:m|name:c|name:c|name:m|name|name:m|name:m|name";
    assert_eq!(states(source, vec![moves.into()]).unwrap().join("|"), expected);
}

#[test]
fn a_variable_without_a_value_gets_one_only_if_every_branch_gives_it() {
    let source = "fn f() { let (a, b); if c() { a = 1; b = 1; } else { a = 2; } d(); }";
    assert_eq!(states(source, Vec::new()).unwrap().last().unwrap(), "a b:u");
}

#[test]
fn a_borrow_hides_its_variable_until_the_last_use_of_its_holder() {
    let source = "fn f(mut list: T) { let last = list.last_mut(); a(); use_it(last); b(); }";
    let failed = columns(source, "list").end..columns(source, "a()").start;
    let borrow = columns(source, "list.last_mut");
    let by_guard = (columns(source, "}"), "`__probe_lent_1` is dropped");
    for later_use in [by_guard, (columns(source, "last); b"), "")] {
        let labels = [(failed.clone(), ""), (borrow.clone(), ""), later_use];
        let first = access(source, "E0502", "list.last_mut", (0, "list"), "let last");
        let found = states(source, vec![vec![first], vec![error("E0502", &labels)]]).unwrap();
        assert_eq!(found, ["list:c", "list:b last", "list:b last:e", "list last:e"]);
    }
}

#[test]
fn a_closure_has_what_it_is_sure_to_capture_and_a_guard_hides_a_namesake() {
    let source = "fn f(p: T, k: T, q: T) { g(|y| { let _ = q; println!(\"{k}\"); y + p.x }); \
                  match h() { Some(k) if ok(k) => {} _ => {} } m!(|q| 1); }";
    let found = states(source, Vec::new()).unwrap();
    assert_eq!([&found[3], &found[4], &found[5]], ["y k p.x", "p k:s q", "p k q:s"]);
}

#[test]
fn an_error_that_no_loan_explains_costs_a_function_its_variables_in_the_end() {
    let source = "fn f(a: T) { g(a); h(); }";
    let after = |count| {
        let round = |_| vec![error("E0308", &[(columns(source, "h()"), "")])];
        states(source, (0..count).map(round).collect()).map(|it| it.join("|"))
    };
    let expected = [Some("a|a"), Some("a:e|a:e"), Some("a:x|a:x"), None];
    assert_eq!([0, 1, 2, 3].map(after), expected.map(|it| it.map(str::to_owned)));
}

#[test]
fn a_guard_lets_go_between_a_statement_s_probe_and_the_statement() {
    let mut compiler = Compiler::new(std::iter::empty());
    compiler.lessons = Some(Lessons::default().into());
    let function = "fn f(mut n: u8) { g(async { 1 }); n += 1; n += 2; h(); }".parse().unwrap();
    let options = Options::within(compiler.describe(false), quote!(__watched(0))).unwrap();
    let code = annotated_item(function, options, Mode::On).unwrap().unwrap().to_string();
    let wanted = [
        "announce_lending",
        "__probe_lend",
        "hit_by_call",
        "release",
        "+=",
        "glimpse_again",
        "end_glimpses",
        "again",
        "__probe_lending",
    ];
    let words = code.split([' ', '(', ')']).filter(|word| wanted.contains(word));
    let expected = "announce_lending __probe_lend hit_by_call __probe_lending hit_by_call release += \
 glimpse_again hit_by_call end_glimpses += again hit_by_call";
    assert_eq!(Vec::from_iter(words).join(" "), expected);
}

#[test]
fn a_struct_lists_its_fields_unless_it_is_packed() {
    let listed = |source: &str| {
        let code =
            fields::implement(source.parse().unwrap(), &quote!(runtime), &Lessons::default());
        code.map(|it| Vec::from_iter(it.to_string().split('"').skip(1).step_by(2)).join(" "))
    };
    assert_eq!(listed("struct A { r#type: u8, #[cfg(unix)] b: u8 }").unwrap(), "type b");
    assert_eq!(listed("struct A<T>(T, #[cfg(unix)] u8, u8);").unwrap(), "0 0");
    assert_eq!(listed("#[repr(C, packed)] struct A(u8);"), None);
}
