use super::{assert_ends, debug, shop};
use crate::common::native;

#[test]
fn it_stops_at_the_start_and_runs_on_at_the_end_of_input() {
    let project = &*shop();
    assert_ends(
        &debug(project, "", "# a comment; ; b price").exits(3),
        "shop::main() at src/main.rs:3
        >    3  fn main() {
        (probe) b price
        Breakpoint 1 at src/lib.rs:1 in shop::price
        total 246",
    );
}

#[test]
fn a_stop_can_be_inspected() {
    let project = &*shop();
    let script = "bt; args; p b; down; up; list; probes; up 9; up; down; frame 0; bt 1; error; q";
    assert_ends(
        &debug(project, "--break lib.rs:9", script).succeeds().says("innermost").says("outermost"),
        r#"Breakpoint 1, shop::times(a = 3, b = 1) at src/lib.rs:9
        >    9      a * b
        (probe) bt
        > #0  shop::times(a = 3, b = 1) at src/lib.rs:9
          #1  shop::price(item = "tea", count = 1) at src/lib.rs:4
          #2  shop::sell() at src/main.rs:35
          #3  shop::main() at src/main.rs:28
        (probe) args
        a = 3
        b = 1
        (probe) p b
        b = 1
        (probe) down
        (probe) up
        > #1  shop::price(item = "tea", count = 1) at src/lib.rs:4
        >    4      let sum = times(each, count);
        (probe) list
             1  pub fn price(item: &str, count: u32) -> u32 {
             2      let each = item.len() as u32;
             3      // No probe here.
        >    4      let sum = times(each, count);
             5      sum + 1
             6  }
             7
             8  fn times(a: u32, b: u32) -> u32 {
             9      a * b
        (probe) probes
          #1  src/lib.rs:1:1  Function     pub fn price(item: &str, count: u32) -> u32 {
          #2  src/lib.rs:2:5  Let          let each = item.len() as u32;
        > #3  src/lib.rs:4:5  Let          let sum = times(each, count);
          #4  src/lib.rs:5:5  Expression   sum + 1
        (probe) up 9
        > #3  shop::main() at src/main.rs:28
        >   28          _ => sell(),
        (probe) up
        (probe) down
        > #2  shop::sell() at src/main.rs:35
        >   35          total += shop::price("tea", count);
        (probe) frame 0
        > #0  shop::times(a = 3, b = 1) at src/lib.rs:9
        >    9      a * b
        (probe) bt 1
        > #0  shop::times(a = 3, b = 1) at src/lib.rs:9
          and 3 more
        (probe) error
        No panic or `Err` so far
        (probe) q"#,
    );
    // The attribute shares this line.
    debug(project, "--break src/lib.rs:1:1", "w; q").prints("Function at src/lib.rs:1:1 in");
    let absolute = format!("b {}:4:5; c; where; q", project.root.join("src/lib.rs").display());
    debug(project, "", &absolute).prints("Let at src/lib.rs:4:5 in shop::price\non thread ");
}

#[test]
fn steps_go_into_over_and_out() {
    let project = &*shop();
    assert_ends(
        &debug(project, "--break price#3", "step; finish; next; c; n; quit").succeeds(),
        r#"(probe) step
        shop::times(a = 3, b = 1) at src/lib.rs:8
        >    8  fn times(a: u32, b: u32) -> u32 {
        (probe) finish
        shop::times returned 3
        shop::price(item = "tea", count = 1) at src/lib.rs:4
        >    4      let sum = times(each, count);
        (probe) next
        >    5      sum + 1
        (probe) c
        Breakpoint 1, shop::price(item = "tea", count = 2) at src/lib.rs:4
        >    4      let sum = times(each, count);
        (probe) n
        >    5      sum + 1
        (probe) quit"#,
    );
}

#[test]
fn breakpoints_have_conditions_and_counts() {
    let project = &*shop();
    let script = "b 3 5; disable 2 3; ignore 1 2; c; c; delete 1; tbreak times if b > 9; c; \
                  enable 3; break; c; clear; b; continue";
    let run = debug(project, "--break price", script).exits(3);
    assert_ends(
        &run.says("line 3 has no probe, so breakpoint 2 is on line 4"),
        r#"(probe) b 3 5
        Breakpoint 2 at src/lib.rs:4 in shop::price
        Breakpoint 3 at src/lib.rs:5 in shop::price
        (probe) disable 2 3
        Disabled breakpoint 2
        Disabled breakpoint 3
        (probe) ignore 1 2
        Breakpoint 1 ignores its next 2 hits
        (probe) c
        Breakpoint 1, shop::price(item = "tea", count = 4) at src/lib.rs:1
        >    1  pub fn price(item: &str, count: u32) -> u32 {
        (probe) c
        Breakpoint 1, shop::price(item = "tea", count = 5) at src/lib.rs:1
        >    1  pub fn price(item: &str, count: u32) -> u32 {
        (probe) delete 1
        Deleted breakpoint 1
        (probe) tbreak times if b > 9
        Breakpoint 4 at src/lib.rs:8 in shop::times if b > 9, once
        (probe) c
        Breakpoint 4, shop::times(a = 3, b = 10) at src/lib.rs:8
        >    8  fn times(a: u32, b: u32) -> u32 {
        (probe) enable 3
        Enabled breakpoint 3
        (probe) break
          2  at src/lib.rs:4 in shop::price, disabled; 0 hits
          3  at src/lib.rs:5 in shop::price; 0 hits
        (probe) c
        Breakpoint 3, shop::price(item = "tea", count = 10) at src/lib.rs:5
        >    5      sum + 1
        (probe) clear
        Deleted all breakpoints (2)
        (probe) b
        No breakpoints
        (probe) continue
        total 246"#,
    );
    debug(project, "", "b lib.rs:5 if item == tea; ignore 1 6; c; b; q")
        .prints("count = 7) at src/lib.rs:5")
        .prints("if item == tea; 7 hits");
}

#[test]
fn logpoints_print_without_stopping_or_ending_a_step() {
    let project = &*shop();
    let script =
        r#"log times "{a} by {b}" if b < 3 || b > 8 && a == 3; ignore 2 1; c; n; b; delete 1; c"#;
    let run = debug(project, "--break price#3", script).exits(3);
    let logged = Vec::from_iter(run.stdout.lines().filter(|line| line.starts_with("[2] ")));
    assert_eq!(logged, ["[2] 3 by 2", "[2] 3 by 9", "[2] 3 by 10", "[2] 3 by 11", "[2] 3 by 12"]);
    run.prints("(probe) n\n[2] 3 by 2\n>    5      sum + 1")
        .prints(r#"logs "{a} by {b}" if b < 3 || (b > 8 && a == 3), ignoring 1; 2 hits"#);
}

#[test]
fn a_trap_without_a_native_debugger_says_so_and_continues() {
    debug(&shop(), "", "trap").exits(3).says("no native debugger is attached").prints("total 246");
}

#[test]
fn panics_errors_and_events_are_caught() {
    let project = &*shop();
    let script = "error; catch refusal; catch panic; c; c; bt; e";
    assert_ends(
        &debug(project, "--catch error fail", script).exits(101),
        &r#"shop::parse returned Err("bad x")
        Breakpoint 1, shop::parse(text = "x") at src/lib.rs:13
        >   13      text.parse().map_err(|_| format!("bad {text}"))
        (probe) error
        shop::parse returned Err("bad x")
        (probe) catch refusal
        Breakpoint 2 on the event `refusal`
        (probe) catch panic
        Breakpoint 3 on a panic
        (probe) c
        Event `shop:refusal`: 7
        Breakpoint 2, shop::refuse(code = 7) at src/lib.rs:17
        >   17      probe_core::event!("shop", "refusal", code);
        (probe) c
        panicked at src/lib.rs:18:5: refused 7
        Breakpoint 3, shop::refuse(code = 7) at src/lib.rs:18
        >   18      panic!("refused {code}");
        (probe) bt
        > #0  shop::refuse(code = 7) at src/lib.rs:18
          #1  shop::main() at src/main.rs:7
        (probe) e
        panicked at src/lib.rs:18:5: refused 7"#
            .replace("panicked at src/", &native("panicked at src/")),
    );
    let all = debug(project, "fail", "catch all; c; c; c; c").exits(101);
    assert_eq!(all.stdout.matches("Breakpoint 1, ").count(), 3, "{}", all.stdout);
}

#[test]
fn a_mistake_leaves_the_program_stopped() {
    let project = &*shop();
    let mistakes = [
        ("contineu", "did you mean `continue`?"),
        ("c 2", "write `continue`"),
        ("quit now", "write `quit`"),
        ("b prise", "near matches: shop::price"),
        ("b price if cuont == 2", "has no variable `cuont`; it has item, count, each, sum"),
        ("b price if count = 2", "NAME OP VALUE"),
        ("b price if count > 1 && itme == x", "has no variable `itme`"),
        ("log price \"{cuont}\"", "has no variable `cuont`"),
        ("log price count", "needs double quotes"),
        ("catch panik", "`panik`"),
        ("delete", "write `delete NUMBER...`"),
        ("delete 1 9", "no breakpoint 9"),
        ("frame 99", "no frame 99"),
        ("up x", "`x` is not a number"),
        ("list 999", "src/lib.rs has no line 999"),
        ("p each", "no variable `each`"),
        ("help me", "no command `me`"),
    ];
    let script = mistakes.map(|it| it.0).join("; ") + "; help; help b; b; q";
    let run = debug(project, "--break price", &script).succeeds().omits("total");
    let errors: Vec<&str> = run.stderr.lines().filter(|it| it.starts_with("error: ")).collect();
    assert_eq!(errors.len(), mistakes.len(), "{}", run.stderr);
    for (error, (_, expected)) in errors.iter().zip(mistakes) {
        assert!(error.contains(expected), "{error}");
    }
    assert_ends(&run, "(probe) b\n  1  at src/lib.rs:1 in shop::price; 1 hit\n(probe) q");
    run.prints("  c  continue").prints("break term#3");
}

#[test]
fn steps_follow_one_future_to_another_thread() {
    let project = &*shop();
    let script = "b fetch if id == 2; c; n; n; bt; finish; n; c";
    let run = debug(project, "--example moving", script).succeeds();
    assert_ends(
        &run.prints("[Pending, Pending, Pending]\n\n[thread 2 `second` of moving"),
        r#"moving::fetch(id = 2) at examples/moving.rs:8
        >    8      id * 10
        (probe) bt
        > #0  moving::fetch(id = 2) at examples/moving.rs:8
          #1  moving::order(id = 2) at examples/moving.rs:2
        (probe) finish
        moving::fetch returned 20
        moving::order(id = 2) at examples/moving.rs:2
        >    2      let price = fetch(id).await;
        (probe) n
        >    3      price + 1
        (probe) c
        [Ready(11), Ready(21), Ready(31)]"#,
    );
}
