//! The programs that a careless rewrite changes, with all their mutants built in and none picked.

use crate::Mutant;
use crate::common::{Outcome, Project, unannotated_programs};

const COMPARISON: &str = r#"
#[test]
fn each_program_prints_what_the_plain_one_prints() {
    for entry in std::fs::read_dir("plain").unwrap().flatten() {
        let folder = std::env::current_exe().unwrap().parent().unwrap().with_file_name("");
        let output = std::process::Command::new(folder.join(entry.file_name())).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(printed, std::fs::read_to_string(entry.path()).unwrap(), "{entry:?}");
    }
}"#;

#[test]
fn with_no_mutant_picked_a_program_is_the_plain_one() {
    let (project, programs) = (Project::new(".", ""), unannotated_programs());
    let mut manifest = "[package]\nname = 'programs'\nedition = '2021'\n[workspace]\n".to_owned();
    for (name, edition, source) in &programs {
        project.write(format!("src/bin/{name}.rs"), source);
        manifest += &format!("[[bin]]\nname = '{name}'\nedition = '{edition}'\ntest = false\n");
    }
    project.write("Cargo.toml", manifest);
    project.write("tests/compare.rs", COMPARISON);
    project.cargo("build").succeeds();
    for (name, ..) in &programs {
        let plain = Outcome::of(&mut project.start(&format!("target/debug/{name}"))).succeeds();
        project.write(format!("plain/{name}"), plain.stdout + &plain.stderr);
    }

    // The baseline is the comparison. The shard leaves no mutant to run after it.
    project.probe("mutants --shard 1/100000").succeeds().says("Baseline of 1 test");
    let listed = Mutant::all(&project.probe("mutants --list --json").succeeds());
    let built = listed.iter().filter(|mutant| mutant.get("status") == "Pending").count();
    assert!(
        built > 10 * programs.len() && built > 4 * (listed.len() - built),
        "{built} of {}",
        listed.len()
    );
}
