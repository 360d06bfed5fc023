//! The one function that Rust's standard library needs and Wine 8 lacks.
#![no_std]

#[link(name = "advapi32")]
unsafe extern "system" {
    /// Its documented name is `RtlGenRandom`.
    fn SystemFunction036(bytes: *mut u8, length: u32) -> u8;
}

#[unsafe(no_mangle)]
unsafe extern "system" fn ProcessPrng(bytes: *mut u8, length: usize) -> i32 {
    // SAFETY: the caller vouches for the bytes.
    unsafe { SystemFunction036(bytes, length as u32).into() }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
