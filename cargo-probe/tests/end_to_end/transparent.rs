//! The programs that a careless rewrite changes, without their attributes and under the command.

use crate::common::{Lcov, Project, unannotated_programs};

#[test]
fn each_program_prints_what_the_plain_one_prints() {
    let project = Project::new(".", "");
    let mut members = Vec::new();
    for (name, edition, source) in unannotated_programs() {
        project.write(format!("{name}/src/main.rs"), source);
        let manifest = format!("package = {{ name = '{name}', edition = '{edition}' }}");
        project.write(format!("{name}/Cargo.toml"), manifest);
        members.push(name);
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
