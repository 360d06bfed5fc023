//! The attribute adds no warning, even from lints that are off by default.

mod attribute_support;

use attribute_support::{
    Folder, check_each, edition_of, silently, succeed, text, transparent_cases, without_probes,
};
use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;
use std::sync::Mutex;

/// Checks that no lint fires more often in an annotated case than in the plain one. Some plain
/// case must raise `witness`, which shows that `flags` took effect.
fn assert_no_new_warnings(compiler: &str, flags: &[String], witness: &str) {
    let (folder, seen) = (Folder::new(), Mutex::new(BTreeSet::new()));
    check_each(transparent_cases(), |name, source| {
        let warnings = |source: &str| {
            let mut command = folder.compiler(compiler, name, edition_of(source), source);
            command.args(["--emit=metadata", "--error-format=json", "--cap-lints=warn"]);
            let mut by_lint = BTreeMap::<String, Vec<String>>::new();
            for line in text(&succeed(command.args(flags)).stderr).lines() {
                let message: serde_json::Value = serde_json::from_str(line).unwrap();
                if let Some(lint) = message["code"]["code"].as_str() {
                    let rendered = message["rendered"].as_str().unwrap().to_owned();
                    by_lint.entry(lint.to_owned()).or_default().push(rendered);
                }
            }
            by_lint
        };
        let plain = warnings(&without_probes(source));
        seen.lock().unwrap().extend(plain.keys().cloned());
        let mut annotated = warnings(source);
        annotated.retain(|lint, messages| messages.len() > plain.get(lint).map_or(0, Vec::len));
        let gained: String = annotated.into_values().flatten().collect();
        assert!(gained.is_empty(), "{name}:\n{gained}");
    });
    assert!(seen.into_inner().unwrap().contains(witness), "`{witness}` is not on");
}

#[test]
fn no_rustc_lint_fires_more_often() {
    let help = silently(Command::new("rustc").arg("-Whelp"));
    let off_by_default = help.lines().filter_map(|line| {
        let mut words = line.split_whitespace();
        words.next().filter(|_| words.next() == Some("allow"))
    });
    // These two see a function's guard and an added `else`. The manual lists them as limits.
    let lints =
        off_by_default.filter(|lint| !["tail-expr-drop-order", "if-let-rescope"].contains(lint));
    let flags: Vec<String> = lints.map(|lint| format!("-W{lint}")).collect();
    assert_no_new_warnings("rustc", &flags, "unreachable_pub");
}

#[test]
#[ignore = "needs Clippy"]
fn no_clippy_lint_fires_more_often() {
    // One case imports the attribute, and nothing else, through a glob.
    let flags = ["-Wclippy::pedantic", "-Wclippy::nursery", "-Aclippy::wildcard-imports"];
    assert_no_new_warnings("clippy-driver", &flags.map(str::to_owned), "clippy::cast_lossless");
}
