//! Input past a stated limit.

use crate::common::Project;
use crate::format_1::checkout;
use std::fs::File;

#[test]
fn a_huge_data_file_is_refused() {
    let project = checkout();
    File::create(project.root.join("huge.probe")).unwrap().set_len((1 << 30) + 1).unwrap();
    project.probe("report huge.probe").exits(1).says("huge.probe").says("limit of 1024 MiB");
}

#[test]
fn a_huge_or_deeply_nested_source_file_is_named_as_not_measured() {
    let project = checkout();
    let nested = |depth| format!("fn main() {}{}", "{".repeat(depth), "}".repeat(depth));
    project.write("src/main.rs", nested(128));
    project.probe("list").succeeds().prints("src/main.rs:1:1: Function");
    for (text, why) in [
        (nested(129), "its brackets nest over 128 deep on line 1"),
        (nested(100_000), "its brackets nest over 128 deep on line 1"),
        (" ".repeat((16 << 20) + 1), "it is over the limit of 16 MiB"),
    ] {
        project.write("src/main.rs", text);
        project.probe("list").succeeds().prints(&format!("src/main.rs: not measured: {why}"));
    }
}

#[test]
fn nested_conditional_paths_do_not_multiply() {
    let project = checkout();
    let open = r#"#[cfg_attr(unix, path = ".")] mod inner {"#.repeat(60);
    project.write("src/main.rs", format!("{open} mod stray; {}", "}".repeat(60)));
    project.probe("list").succeeds().prints("src/stray.rs:1:1: Function");
}

#[test]
fn a_chain_that_would_crash_the_compiler_is_named_as_not_measured() {
    let function = |name, else_ifs| {
        let links = (0..=else_ifs).map(|n| format!("if x == {n} && x != 9999 {{ {n} }} else "));
        format!("fn {name}(x: u32) -> u32 {{ {}{{ 0 }} }}\n", links.collect::<String>())
    };
    let project = Project::new(".", "//- Cargo.toml\npackage = { name = 'app', edition = '2021' }");
    let main = "fn main() { assert_eq!(longest(200) + over(201) + far_over(1000), 1401) }".into();
    let functions = [function("longest", 200), function("over", 201), function("far_over", 1000)];
    project.write("src/main.rs", [&functions[..], &[main]].concat().concat());
    project.probe("run").succeeds().prints("more than 200 `else if`s").prints("app::far_over");
    project.probe("report").succeeds().prints("app::over").omits("app::longest");
    assert_eq!(project.coverage().count("src/main.rs", 1), 1);
}
