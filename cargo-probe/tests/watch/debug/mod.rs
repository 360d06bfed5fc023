//! `cargo probe debug`, driven by scripts and through a terminal. All share one workspace's build.

mod commands;
mod processes;
#[cfg(target_os = "linux")]
mod terminal;

use crate::common::{Outcome, Project};

use std::fs::File;

#[test]
fn the_prompt_debugs_an_unmodified_workspace() {
    let project = Project::new(".", include_str!("../../fixtures/debugged.txt"));
    commands::it_stops_at_the_start_and_runs_on_at_the_end_of_input(&project);
    commands::a_stop_can_be_inspected(&project);
    commands::steps_go_into_over_and_out(&project);
    commands::steps_follow_one_future_to_another_thread(&project);
    commands::breakpoints_have_conditions_and_counts(&project);
    commands::panics_errors_and_events_are_caught(&project);
    commands::a_mistake_leaves_the_program_stopped(&project);
    processes::a_bad_flag_runs_nothing(&project);
    processes::threads_stop_one_at_a_time(&project);
    processes::the_program_can_have_its_own_input(&project);
    processes::breakpoints_hold_in_parent_and_child(&project);
    processes::a_place_that_never_turns_up_is_named(&project);
    #[cfg(target_os = "linux")]
    {
        processes::quit_leaves_no_process(&project);
        terminal::keys_edit_recall_cancel_and_interrupt(&project);
    }
    processes::breakpoints_hold_in_every_test_program(&project);
    processes::values_can_be_turned_off(&project);
}

/// Runs `debug` with `words`, and with the commands of `script`, which `; ` separates, as stdin.
fn debug(project: &Project, words: &str, script: &str) -> Outcome {
    project.write("target/script", script.replace("; ", "\n"));
    let script = File::open(project.root.join("target/script")).unwrap();
    Outcome::of(project.command(&format!("debug {words}")).stdin(script))
}

/// Checks that stdout ends in `expected`, whose lines may be indented by 8 more.
#[track_caller]
fn assert_ends(run: &Outcome, expected: &str) {
    let expected = expected.replace("\n        ", "\n");
    assert!(run.stdout.trim_end().ends_with(expected.trim()), "{}{}", run.stdout, run.stderr);
}
