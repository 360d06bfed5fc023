//! The programs that a careless rewrite changes, without their attributes and under the command.

use crate::common::{Lcov, Project, repository};

#[test]
fn each_program_prints_what_the_plain_one_prints() {
    let project = Project::new(".", "");
    let mut members = Vec::new();
    for entry in repository().join("tests/transparent").read_dir().unwrap() {
        let path = entry.unwrap().path();
        let (name, source) = (path.file_stem().unwrap().to_str().unwrap(), project.read(&path));
        let edition = &source.strip_prefix("//! edition: ").unwrap()[..4];
        let mut ours = vec!["#[probe]", "use probe_core::probe;", "extern crate probe_core;"];
        // As docs/limits.md says, the attribute cannot be named there.
        ours.extend((edition == "2015").then_some("#![no_implicit_prelude]"));
        let plain = source.lines().map(|line| if ours.contains(&line.trim()) { "" } else { line });
        project.write(format!("{name}/src/main.rs"), Vec::from_iter(plain).join("\n"));
        let manifest = format!("package = {{ name = '{name}', edition = '{edition}' }}");
        project.write(format!("{name}/Cargo.toml"), manifest);
        members.push(name.to_owned());
    }
    project.write("Cargo.toml", format!("workspace = {{ members = {members:?}, resolver = '2' }}"));
    project.cargo("build").succeeds();

    for name in &members {
        let plain = project.cargo(&format!("run --quiet -p {name}")).succeeds();
        let probed = project.probe(&format!("run --quiet --no-report -p {name}")).succeeds();
        assert_eq!((probed.stdout, probed.stderr), (plain.stdout, plain.stderr), "{name}");
    }
    let report = project.probe("report --lcov").succeeds();
    assert_eq!(Lcov::parse(&report.stdout).files().len(), members.len());
}
