use super::*;
use crate::cli::Measure;

fn parsed(line: &str) -> Result<Line> {
    try_parse(line.split_whitespace().map(OsString::from))
}

fn for_cargo(line: &Line) -> String {
    let words = line.cargo_args.except(&[]).chain(line.cargo_args.tail.iter().cloned());
    words.map(|word| word.into_string().unwrap()).collect::<Vec<_>>().join(" ")
}

fn split(line: &str) -> (Measure, String) {
    let parsed = parsed(line).unwrap();
    let theirs = for_cargo(&parsed);
    let (Command::Test(ours) | Command::Nextest(ours) | Command::Run(ours)) = parsed.command else {
        panic!("`{line}` runs nothing");
    };
    (ours, theirs)
}

#[track_caller]
fn refusal(line: &str) -> String {
    parsed(line).err().unwrap_or_else(|| panic!("`{line}` is taken")).to_string()
}

#[test]
fn our_flags_mix_with_cargos_in_any_order() {
    let (ours, theirs) =
        split("probe test -p a --output-path x name --lcov --lib --no-clean -- --no-report");
    assert!(ours.no_clean && !ours.no_report);
    assert_eq!(theirs, "--package a name --lib -- --no-report");
}

#[test]
fn test_is_the_default_command() {
    assert_eq!(split("probe --workspace --no-report").1, "--workspace");
    assert_eq!(split("probe --lib name").1, "--lib name");
}

#[test]
fn flags_may_stand_before_the_command_but_a_value_is_none() {
    let line = parsed("probe --no-report -p run --output-path report nextest run name").unwrap();
    assert!(matches!(&line.command, Command::Nextest(options) if options.no_report));
    assert_eq!(for_cargo(&line), "--package run name");
    assert!(matches!(parsed("--lcov report").unwrap().command, Command::Report(_)));
    assert_eq!(split("--lib -- nextest").1, "--lib -- nextest");
    assert!(refusal("--lib report").contains("start with `test`"));
}

#[test]
fn each_flag_of_the_installed_cargo_keeps_its_value() {
    let help = crate::cargo::stdout(&mut crate::cargo::command(&["test", "--help"])).unwrap();
    let pattern = regex::Regex::new(r"(?m)^ +(?:(-\w),? )?(--[a-z-]+)? ?\[?<").unwrap();
    let found = pattern.captures_iter(&help);
    let flags: Vec<_> = found.flat_map(|it| [it.get(1), it.get(2)]).flatten().collect();
    assert!(flags.len() > 15, "{help}");
    for flag in flags.iter().map(regex::Match::as_str).chain(["-m"]) {
        let line = parsed(&format!("{flag} report")).unwrap();
        assert!(matches!(line.command, Command::Test(_)), "{flag}");
    }
}

#[test]
fn a_programs_arguments_start_at_the_first_plain_word() {
    let (ours, theirs) = split("run --bin tool --no-clean @input --no-report -p x");
    assert!(ours.no_clean && !ours.no_report);
    assert_eq!(theirs, "--bin tool @input --no-report -p x");
}

#[test]
fn short_flags_may_be_joined() {
    assert_eq!(
        split("test -qpa -rF=b -j -1 -mc").1,
        "--quiet --package a --release --features b -j -1 --manifest-path c"
    );
}

#[test]
fn nextest_takes_its_own_run_or_none() {
    assert_eq!(split("nextest run -E all()").1, split("nextest -E all()").1);
}

#[test]
fn a_command_that_starts_no_cargo_refuses_unknown_flags() {
    assert!(parsed("report --lcvo").is_err());
    assert!(parsed("report --release").is_ok());
}

#[test]
fn a_file_holds_one_argument_a_line() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("flags");
    std::fs::write(&path, "\u{feff}nextest\r\n--features\r\na b\r\n\r\n@name\r\n").unwrap();
    let words = [format!("@{}", path.display()), "--diff".into(), "@~".into()];
    let line = try_parse(words.map(OsString::from)).unwrap();
    assert!(matches!(line.command, Command::Nextest(_)));
    assert_eq!(for_cargo(&line), "--features a b @name");
    assert!(refusal("@absent").contains("cannot read @absent"));
    assert!(parsed("affected @~").is_ok());
}

#[test]
fn a_gate_is_evaluated_or_refused() {
    for line in ["--no-report", "nextest-archive", "--no-report --no-run", "run input", "clean"] {
        for gate in ["--fail-under-lines 1", "--fail-uncovered-lines=1", "--fail-on-unmeasured"] {
            let name = gate.split([' ', '=']).next().unwrap();
            assert!(refusal(&format!("{line} {gate}")).contains(name), "{line} {gate}");
        }
    }
    assert_eq!(split("run -- --fail-under-lines").1, "-- --fail-under-lines");
    for line in ["--no-run --fail-under-lines 1", "nextest --no-run --lcov"] {
        assert!(matches!(parsed(line).unwrap().command, Command::Report(_)), "{line}");
    }
    assert_eq!(split("test --no-run").1, "--no-run");
    assert_eq!(parsed("--no-report --lcov").unwrap().warnings.len(), 1);
}

/// The flags of cargo-llvm-cov 0.9.4 that are not Cargo's or nextest's, after a command that has them.
const PEER: &[(&str, &str)] = &[
    (
        "test",
        "--doctests --ignore-run-fail --exclude-from-test=a --exclude-from-report=a \
         --no-cfg-coverage --no-cfg-coverage-nightly --no-clean --no-rustc-wrapper --no-report \
         --continuous-mode",
    ),
    (
        "report",
        "--json --lcov --cobertura --codecov --text --html --open --summary-only --skip-functions \
         --branch --mcdc --output-path=a --failure-mode=all --ignore-filename-regex=a --object=a \
         --no-default-ignore-filename-regex --disable-default-ignore-filename-regex \
         --show-instantiations --hide-instantiations --include-examples --coverage-watermark=9,5 \
         --fail-under-functions=1 --fail-under-lines=1 --fail-under-file-lines=1 \
         --fail-under-regions=1 --fail-uncovered-lines=1 --fail-uncovered-regions=1 \
         --fail-uncovered-functions=1 --show-missing-lines --include-build-script \
         --dep-coverage=a --coverage-target-only --remap-path-prefix --nextest-archive-file=a",
    ),
    (
        "show-env",
        "--sh --export-prefix --pwsh --with-pwsh-env-prefix --cmd --csh --fish --nu --xonsh \
         --doctests --no-cfg-coverage --branch",
    ),
    ("clean", "--profraw-only"),
];

#[test]
fn no_flag_of_cargo_llvm_cov_reaches_cargo() {
    for (home, flags) in PEER {
        let spellings = flags.split(' ').flat_map(|flag| [flag.into(), flag.replace('=', " ")]);
        for (flag, command) in
            spellings.flat_map(|it| peer::COMMANDS.iter().map(move |c| (it.clone(), c)))
        {
            let reports = *home == "report" && ["test", "nextest", "run"].contains(command);
            match parsed(&format!("{command} {flag}")) {
                Ok(line) => assert_eq!(for_cargo(&line), "", "{command} {flag}"),
                Err(error) => assert!(
                    command != home && !reports && error.to_string().contains("give it to"),
                    "{command} {flag}: {error}"
                ),
            }
        }
    }
    assert!(parsed("--text --output-dir a").is_ok() && parsed("clean --workspace").is_ok());
    assert!(refusal("--include-ffi").contains("gcov"));
    assert!(refusal("--coverage-host-only").contains("--include-build-script"));
    assert!(refusal("--object --lcov").contains("needs a value"));
    assert!(parsed("report --dep-coverage a").unwrap().warnings[0].contains("the runs"));
}
