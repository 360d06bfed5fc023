//! The manual's tutorial, followed step by step.

mod common;

use common::{Outcome, Project, repository};

#[test]
fn each_command_prints_what_the_tutorial_shows() {
    let manifest = "//- Cargo.toml\n[package]\nname = 'shop'\nedition = '2024'";
    let project = Project::new(".", &format!("{manifest}\n//- .gitignore\n/target"));
    let git = |words: &str| Outcome::of(project.start("git").args(words.split(' '))).succeeds();
    git("init");
    let page = project.read(repository().join("docs/tutorial.md")).replace("\r\n", "\n");
    let (mut source, mut commands) = (String::new(), 0);
    for (index, part) in page.split("```").enumerate() {
        match part.split_once('\n').filter(|_| index % 2 == 1) {
            Some(("rust", code)) => {
                source += code;
                project.write("src/lib.rs", &source);
            }
            Some(("console", session)) => {
                let (command, shown) = session.split_once('\n').unwrap();
                let run = project.probe(command.strip_prefix("$ cargo probe ").unwrap());
                assert!(run.stdout.contains(shown) || run.stderr.contains(shown), "{command}");
                assert_eq!(run.code, Some(shown.starts_with("error").into()), "{command}");
                commands += 1;
            }
            None if part.contains("git commit") => {
                git("add .");
                git("-c user.name=Test -c user.email=test@example.invalid commit -m Start");
            }
            _ => {}
        }
    }
    assert_eq!(commands, 6);
}
