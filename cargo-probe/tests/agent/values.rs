use crate::common::Project;
/// Values make a future larger, which only the check in `spawn` minds.
const TIGHT: &str = r#"
//- Cargo.toml
package = { name = "tight", version = "0.1.0", edition = "2021" }
//- src/main.rs
mod tasks;

fn spawn<F>(_task: F) {
    const { assert!(size_of::<F>() < 1500, "the task is too large") }
}

fn near(n: u32) -> u32 {
    n + 1
}

fn main() {
    spawn(tasks::send([0; 1000]));
    tasks::far(near(1));
}
//- src/tasks.rs
pub async fn send(packet: [u8; 1000]) -> u8 {
    packet[0]
}

pub fn far(n: u32) -> u32 {
    n * 2
}
"#;

#[test]
fn an_error_in_other_code_costs_only_the_function_that_causes_it_its_values() {
    let project = Project::new(".", TIGHT);
    // The error is first outside the selected functions, and then inside an innocent one.
    for selection in ["--function .*::(near|far|send)", "--exclude-function .*::spawn"] {
        let run = project.probe(&format!("trace --values {selection}")).succeeds();
        let run = run.says("tight::tasks::send (src/tasks.rs:1) is traced without values");
        assert_eq!(run.stderr.matches("without values").count(), 1, "{}", run.stderr);
        run.says("the task is too large").prints("near(n = 1)").prints("far(n = 2)");
    }
}
