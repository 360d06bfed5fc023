//! The debugger's panic hook. A process has one hook, so this test has a program to itself.

use probe_tools::Debugger;
use probe_tools::debugger::Break;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[test]
fn the_programs_own_hook_and_every_debugger_hear_of_a_panic() {
    static HEARD: AtomicUsize = AtomicUsize::new(0);
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        HEARD.fetch_add(1, Relaxed);
        usual(panic);
    }));
    let debuggers = [(); 2].map(|()| Debugger::for_test());
    let breaks = debuggers.each_ref().map(|it| it.breakpoints().add(Break::on_panic()).unwrap());
    std::panic::catch_unwind(|| panic!("once")).unwrap_err();
    assert_eq!((HEARD.load(Relaxed), breaks.map(|it| it.hits())), (1, [1, 1]));
}
