//! `cargo probe dap`, under the client that the protocol's authors test adapters with.

use super::shop;
use crate::common::{Outcome, repository};
use std::fs::File;

#[test]
#[ignore = "needs Node.js and @vscode/debugadapter-testsupport, which .ci/install puts in target/node"]
fn an_editor_can_debug() {
    let project = &*shop();
    let adapter = project.command("dap");
    let mut node = project.start("node");
    node.envs(adapter.get_envs().filter_map(|(name, value)| Some((name, value?))));
    node.env("NODE_PATH", repository().join("target/node/node_modules"));
    node.env("ADAPTER", adapter.get_program());
    node.arg(repository().join("cargo-probe/tests/agent/debug/editor.cjs"));
    Outcome::of(&mut node).succeeds().prints("# fail 0");
}

#[test]
fn what_is_no_request_gets_an_error_that_names_it() {
    let project = &*shop();
    let serve = |input: &str| {
        project.write("target/requests", input);
        Outcome::of(
            project.command("dap").stdin(File::open(project.root.join("target/requests")).unwrap()),
        )
    };
    let framed = |body: &str| format!("Content-Length: {}\r\n\r\n{body}", body.len());
    serve("help\n").prints("`help` is no header; an editor runs this command");
    serve(&framed("[1")).prints("a message is not a request");
    serve(&framed(r#"{"seq":7,"command":"launch","arguments":{"args":"x"}}"#))
        .prints(r#""request_seq":7"#)
        .prints("in the arguments of `launch`: invalid type: string");
}
