//! WebAssembly, under Node.

use crate::COUNTS;
use crate::common::{Lcov, Outcome, Project, repository};
use crate::platforms::{CALLS, with_cross_rust};

/// The first script in the manual that has `text`.
fn script_in_manual(text: &str) -> String {
    let manual = std::fs::read_to_string(repository().join("docs/wasm.md")).unwrap();
    let scripts = manual.split("```js\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    scripts.into_iter().find(|script| script.contains(text)).unwrap().to_owned()
}

#[test]
#[ignore = "needs Node, and the Rust that .ci/install puts in target/"]
fn a_module_gives_its_host_the_known_counts_after_a_trap() {
    let project = Project::new(".", COUNTS);
    let example = "[[example]]\nname = 'app'\ncrate-type = ['cdylib']\n[workspace]";
    project.replace("Cargo.toml", "[workspace]", example);
    project.write(
        "examples/app.rs",
        format!("#[no_mangle] extern \"C\" fn run() {{ make_calls() }}\n{CALLS}"),
    );
    project.write("run.mjs", script_in_manual("probe_dump"));
    for profile in ["dev", "release"] {
        let words =
            format!("build --target wasm32-unknown-unknown --example app --profile {profile}");
        Outcome::of(with_cross_rust(&mut project.command(&words))).succeeds().prints("app.wasm");
        Outcome::of(project.start("node").arg("run.mjs")).exits(1).says("RuntimeError");
        let lcov = project.probe("report --dump counts.dump --lcov").succeeds();
        project.assert_counts(&Lcov::parse(&lcov.stdout), &["src/lib.rs"]);
    }
    Outcome::of(with_cross_rust(&mut project.command("build"))).exits(1).says("show-env");
}

#[test]
#[ignore = "needs Node, wasi-libc, and the Rust that .ci/install puts in target/"]
fn wasi_has_the_known_counts_through_a_runner() {
    let project = Project::new(".", COUNTS);
    let libc = "'-Clink-self-contained=no', '-L/usr/lib/wasm32-wasi', \
                '-Clink-arg=/usr/lib/wasm32-wasi/crt1-command.o'";
    project.write(
        ".cargo/config.toml",
        format!(
            "build.target = 'wasm32-wasip1'\nunstable.build-std = ['std', 'panic_abort']\n\
             [target.wasm32-wasip1]\nrunner = 'node --no-warnings wasi.mjs'\n\
             rustflags = [{libc}]\nrustdocflags = [{libc}]"
        ),
    );
    // Debian's C library is older than std, which imports two functions that no test calls.
    let missing = "{ ...wasi.getImportObject(), env: { pthread_join() {}, pthread_detach() {} } }";
    let runner = script_in_manual("node:wasi").replace("wasi.getImportObject()", missing);
    project.write("wasi.mjs", &runner);
    // WASI has no threads, and libtest passes over a test that must panic.
    project.replace("tests/orders.rs", "std::thread::spawn(|| counts", "Some(counts");
    project.replace("tests/orders.rs", "other.join()", "other");
    let source = project.read("src/lib.rs");
    project.write("src/lib.rs", source.replace("//= 3\n", "//= 2\n"));
    let test = |flags: &str| Outcome::of(with_cross_rust(&mut project.command(flags)));

    test("test").succeeds();
    project.assert_counts(&project.coverage(), &["src/lib.rs"]);

    project.write("wasi.mjs", runner.replace(r#""/": "/""#, ""));
    test("test --lib").exits(1).says("no module has left its counts");

    project.write("wasi.mjs", runner);
    project.replace("tests/orders.rs", "'o'", "'p'");
    test("test --tests").says("as when a program has trapped").omits("TOTAL");
    project.probe("report").exits(1);
}
