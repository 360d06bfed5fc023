//! Firmware for a Cortex-M, under qemu. The builds of `core` are slow, so one test shares them.

use crate::COUNTS;
use crate::common::{Lcov, Outcome, Project, repository};
use crate::platforms::{CALLS, CROSS_RUST, with_cross_rust};
use std::fs;
use std::process::Command;

const M3: (&str, &str) = ("thumbv7m-none-eabi", "lm3s6965evb");
const M0: (&str, &str) = ("thumbv6m-none-eabi", "microbit");

#[test]
#[ignore = "needs qemu-system-arm, and the Rust that .ci/install puts in target/"]
fn firmware_is_measured_through_its_dumps() {
    let project = Project::new(".", &COUNTS.replace("//- ", "//- counts/"));
    let example = repository().join("examples/firmware");
    for file in ["Cargo.toml", ".cargo/config.toml", "memory.x", "src/main.rs"] {
        project.write(file, fs::read(example.join(file)).unwrap());
    }
    project.replace("Cargo.toml", "../..", repository().to_str().unwrap());
    project.replace("Cargo.toml", "[dependencies]", "[dependencies]\ncounts.path = 'counts'");
    project.replace("counts/Cargo.toml", "[workspace]", "");
    project.replace("counts/src/lib.rs", "#![deny(warnings)]", "#![deny(warnings)] #![no_std]");
    project.replace("counts/src/lib.rs", "std::num", "core::num");
    let main =
        project.read("src/main.rs").replace("    for (degrees", "    make_calls();\n    for (d");
    project.write(
        "examples/calls.rs",
        main.replace("(degrees, is_home, false)", "(d, is_home, false)") + CALLS,
    );
    project.write("examples/interrupted.rs", include_str!("../fixtures/interrupted.rs"));

    the_example_has_mcdc_and_fits_only_its_own_build(&project);
    the_known_counts_come_out_and_add_to_those_of_the_host(&project);
    [M3, M0].into_iter().for_each(|board| counters_are_exact_and_saturate(&project, board));
}

fn building_core(mut command: Command) -> Outcome {
    Outcome::of(with_cross_rust(&mut command).env("CARGO_UNSTABLE_BUILD_STD", "core"))
}

/// Builds a program as `firmware.elf`, runs it, and keeps what it prints as `counts.dump`.
fn run(project: &Project, (target, board): (&str, &str), flags: &str) -> Vec<u8> {
    let built = building_core(project.command(&format!("build --target {target} {flags}")));
    fs::copy(built.succeeds().stdout.trim_end(), project.root.join("firmware.elf")).unwrap();
    // With this clock, an interrupt can come after any instruction.
    let words = format!(
        "60 qemu-system-arm -machine {board} -nographic -semihosting -icount 6 -kernel firmware.elf"
    );
    let printed = project.start("timeout").args(words.split(' ')).output().unwrap().stdout;
    project.write("counts.dump", &printed);
    printed
}

fn report(project: &Project, flags: &str) -> Outcome {
    project.probe(&format!("report --dump counts.dump --program firmware.elf {flags}"))
}

fn the_example_has_mcdc_and_fits_only_its_own_build(project: &Project) {
    let dump = run(project, M3, "--release");
    // No call has the window open, or is warm at home.
    report(project, "--mcdc").succeeds().prints("6/8 (75.0%)  2/4 (50.0%)");
    report(project, "--fail-under-mcdc 51").exits(1);
    assert!(!project.root.join("target").join(M3.0).join("release/thermostat").exists());

    let flash = ["-O", "binary", "firmware.elf", "flash.bin"];
    let objcopy =
        repository().join(CROSS_RUST).join("lib/rustlib/x86_64-unknown-linux-gnu/bin/llvm-objcopy");
    Outcome::of(project.start(objcopy.to_str().unwrap()).args(flash)).succeeds();
    let has_table = |file| {
        memchr::memmem::find(&fs::read(project.root.join(file)).unwrap(), b"\nFunction 0").is_some()
    };
    assert_eq!(["firmware.elf", "flash.bin"].map(has_table), [true, false]);

    project.probe("report --dump counts.dump").exits(1).says("name its ELF file with --program");
    project
        .probe("report --dump counts.dump --program flash.bin")
        .exits(1)
        .says("flash.bin has no site tables");
    project.write("counts.dump", &dump[..dump.len() - 1]);
    report(project, "").exits(1).says("counts.dump").says("truncated");

    // The probes stay the same.
    project.replace("src/main.rs", "degrees < 20", "degrees < 21");
    project.write("counts.dump", &dump);
    report(project, "").exits(1).says("src/main.rs");
    run(project, M3, "--release");
    project.write("counts.dump", &dump);
    report(project, "").exits(1).says("counts.dump was written by another build than firmware.elf");

    building_core(project.command("build --fail-under-lines 90"))
        .exits(1)
        .says("--fail-under-lines");
    building_core(project.command("run")).exits(1).says("use `cargo probe build`");
    building_core(project.command("trace")).exits(1).says("only coverage can be measured");
}

fn the_known_counts_come_out_and_add_to_those_of_the_host(project: &Project) {
    run(project, M3, "--release --example calls");
    let lcov = |flags: &str| Lcov::parse(&report(project, flags).succeeds().stdout);
    project.assert_counts(&lcov("--lcov -p counts"), &["counts/src/lib.rs"]);

    project.probe("test --target x86_64-unknown-linux-gnu -p counts --lib").succeeds();
    project.probe("save host.probe").succeeds();
    assert_eq!(lcov("--lcov --data host.probe").count("counts/src/lib.rs", 9), 4 + 1);
    report(project, "--data host.probe -p counts --lcov").succeeds().prints("FNF:5\n");
}

fn counters_are_exact_and_saturate(project: &Project, board: (&str, &str)) {
    let profile = if board == M3 { "--release" } else { "" };
    let printed =
        run(project, board, &format!("{profile} --example interrupted --include-examples"));
    let calls: u64 = String::from_utf8_lossy(&printed).split(' ').nth(1).unwrap().parse().unwrap();
    let outcome = report(project, "--lcov").succeeds();
    let outcome = outcome.says("a counter in interrupted::Busy::call has stopped at 4294967295");
    let (lcov, file) = (Lcov::parse(&outcome.stdout), "examples/interrupted.rs");
    let line =
        |text| project.read(file).lines().position(|it| it.contains(text)).unwrap() as u32 + 1;
    assert_eq!(lcov.count(file, line("n ^ 1")), calls);
    assert_eq!(lcov.count(file, line("black_box")), u64::from(u32::MAX));
    assert_eq!(lcov.count(file, line("n * 2")), lcov.count(file, line("calls += 1")) + 1);
    assert_eq!(lcov.count(file, line("[1, 2]")), 0);
    assert!(!lcov.0[file].contains_key(&line("unreachable")));
}
