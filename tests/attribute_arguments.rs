//! What each argument does, alone and inherited.

#![allow(dead_code, reason = "probes exist whether or not anything calls their function")]

mod counts_support;

use counts_support::{Run, probes_of};
use probe_core::{SyntaxTag, probe, probe as other};

/// The first tag of each probe of `function`, as its initial.
fn tags(function: &str) -> String {
    let initial =
        |probe: probe_core::Probe| probe.site().tags().next().unwrap().to_string().remove(0);
    probes_of(function).into_iter().map(initial).collect()
}

fn labels(function: &str) -> Vec<&'static str> {
    let label = |tag| if let SyntaxTag::Label(label) = tag { Some(label) } else { None };
    let labels =
        |probe: probe_core::Probe| probe.site().tags().filter_map(label).collect::<Vec<_>>();
    let mut all: Vec<_> = probes_of(function).into_iter().map(labels).collect();
    all.dedup();
    let [mut shared] = all.try_into().expect("every probe has the same labels");
    shared.sort_unstable();
    shared
}

#[test]
fn skip_leaves_out_an_item_and_all_inside_it() {
    #[probe]
    mod partly {
        pub fn kept() {}
        #[probe(skip)]
        pub fn skipped() {
            fn within() {}
        }
        pub struct Unit;
        impl Unit {
            #[probe(skip)]
            fn skipped_method() {}
            #[cfg_attr(test, probe_core::probe(skip))]
            fn skipped_in_tests() {}
            #[cfg_attr(not(test), probe_core::probe(skip))]
            fn kept_in_tests() {}
        }
        #[probe(skip)]
        pub static CLOSURE: fn() = || ();
    }
    assert_eq!(["kept", "kept_in_tests"].map(tags), ["F", "F"]);
    assert_eq!(["skipped", "within", "skipped_method", "skipped_in_tests"].map(tags), [""; 4]);
    assert!(probe_core::unmeasured().iter().all(|it| !it.function.ends_with("CLOSURE")));
}

#[test]
fn only_inserts_the_named_kinds_with_the_same_counts() {
    macro_rules! variants {
        ($($name:ident: $($kind:ident)*;)*) => {$(
            #[probe(only($($kind),*))]
            fn $name(n: u8) -> u8 {
                match n { _ if n > 0 && n < 3 => 1, _ => 2 }
            }
        )*};
    }
    variants! {
        every: functions statements branches conditions;
        functions: functions;
        statements: statements;
        branches: branches;
        conditions: conditions;
    }
    let run = Run::of(|| {
        [every, functions, statements, branches, conditions].map(|f| [0, 1, 1, 3].map(f))
    });
    let names = ["functions", "statements", "branches", "conditions"];
    assert_eq!(names.map(tags), ["F", "SSS", "BBBB", "CCCC"]);

    let mut apart = names.map(|name| run.all(name)).concat();
    let mut together = run.all("every");
    apart.sort();
    together.sort();
    assert_eq!(apart, together);
}

#[test]
fn labels_add_up_and_an_inner_only_replaces_the_outer() {
    #[probe(label = "outer", label = "two words", only(functions))]
    mod labelled {
        pub fn inherits() -> u8 {
            1
        }
        #[probe(label = "inner", label = "outer")]
        pub fn adds() -> u8 {
            1
        }
        #[probe(only(statements))]
        pub fn replaces() -> u8 {
            1
        }
    }
    assert_eq!(["inherits", "adds", "replaces"].map(tags), ["F", "F", "S"]);
    assert_eq!(labels("inherits"), ["outer", "two words"]);
    assert_eq!(labels("adds"), ["inner", "outer", "two words"]);
    assert_eq!(labels("replaces"), ["outer", "two words"]);
}

#[test]
fn cfg_attr_decides_whether_there_are_probes() {
    #[cfg_attr(test, probe)]
    fn in_tests() {}
    #[cfg_attr(not(test), probe)]
    fn outside_tests() {}
    assert_eq!(["in_tests", "outside_tests"].map(tags), ["F", ""]);
}

#[test]
fn a_site_has_one_probe_however_often_it_is_annotated() {
    #[probe]
    #[probe_core::probe]
    fn twice() -> u8 {
        1
    }
    #[probe]
    #[other]
    fn alias_last() -> u8 {
        1
    }
    #[other]
    #[probe]
    fn alias_first() -> u8 {
        1
    }
    #[probe]
    #[other]
    mod both {
        use super::{other, probe};
        #[probe]
        pub fn inside() -> u8 {
            1
        }
        #[other]
        pub fn alias_inside() -> u8 {
            1
        }
        #[other]
        pub const fn constant() {}
        pub static CLOSED: fn() = || ();
    }
    assert_eq!(
        ["twice", "alias_last", "alias_first", "inside", "alias_inside"].map(tags),
        ["FS"; 5]
    );
    let listed = probe_core::unmeasured();
    assert_eq!(listed.iter().filter(|it| it.function.contains("::both::")).count(), 2);
}
