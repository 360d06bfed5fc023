//! Every tool finds a method by the name that its user would write.

use probe_core::{NodeKind, probe};
use probe_tools::debugger::Place;
use probe_tools::profiler::FunctionError;
use probe_tools::{CoverageTracker, Debugger, Filter, Profiler};

#[probe]
mod tree {
    pub struct Tree<T>(pub T);

    impl<T> Tree<T> {
        pub fn grow(&self) {}
    }

    impl Tree<Option<u8>> {
        pub fn prune(&self) {}
    }

    impl Iterator for &Tree<Option<u8>> {
        type Item = ();

        fn next(&mut self) -> Option<()> {
            None
        }
    }

    pub fn grow() {}
}

#[test]
fn a_method_is_named_without_its_type_s_arguments() {
    let (coverage, profiler) = (CoverageTracker::for_test(), Profiler::for_test());
    tree::Tree(None).prune();
    coverage.assert_fully_covered("Tree::prune");
    assert_eq!(profiler.snapshot().function("tree::Tree::prune").unwrap().calls(), 1);
    Debugger::new().breakpoints().add(Place::function("Tree::prune")).unwrap();
}

#[test]
fn a_pattern_for_a_module_or_a_type_takes_in_all_their_methods() {
    let passed = |pattern| {
        let filter = Filter::new().function(pattern).unwrap();
        let functions =
            probe_core::probes().into_iter().filter(|it| it.kind() == NodeKind::Function);
        functions.filter(|&probe| filter.matches(probe)).count()
    };
    let patterns =
        ["function_names::tree::.*", ".*::Tree::[a-z]+", "<.* as .*>::next", "Tree::next"];
    assert_eq!(patterns.map(passed), [4, 3, 1, 0]);
}

#[test]
fn a_profile_does_not_guess_which_function_is_meant() {
    let profiler = Profiler::for_test();
    tree::Tree(()).grow();
    tree::grow();
    let profile = profiler.snapshot();
    assert_eq!(profile.function("tree::grow").unwrap().calls(), 1);
    assert!(matches!(profile.function("prune"), Err(FunctionError::NotCalled { .. })));
    assert_eq!(
        profile.function("grow").unwrap_err().to_string(),
        "`grow` could be any of function_names::tree::Tree::grow, function_names::tree::grow"
    );
}
