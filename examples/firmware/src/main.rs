//! Tries a thermostat's rule, and writes its counts to the host through semihosting.

#![no_std]
#![no_main]

use cortex_m_semihosting::{debug, hio};

fn should_heat(degrees: i32, is_home: bool, is_window_open: bool) -> bool {
    (degrees < 5 || is_home && degrees < 20) && !is_window_open
}

#[cortex_m_rt::entry]
fn main() -> ! {
    for (degrees, is_home, expected) in [(0, false, true), (15, false, false), (15, true, true)] {
        assert!(should_heat(degrees, is_home, false) == expected);
    }
    finish(debug::EXIT_SUCCESS)
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    finish(debug::EXIT_FAILURE)
}

fn finish(status: debug::ExitStatus) -> ! {
    if let Ok(mut host) = hio::hstdout() {
        probe_core::write_counts(|bytes| _ = host.write_all(bytes));
    }
    loop {
        debug::exit(status);
    }
}
