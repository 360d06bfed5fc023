//! Stands in for the static part of Microsoft's C library, so that MSVC targets link without Visual Studio.
//!
//! It does what the PE format and Microsoft's "CRT initialization" ask: it bounds the sections of
//! constructors and thread callbacks, and runs the constructors. The rest comes from `ucrtbase.dll`.
#![no_std]

use core::arch::global_asm;
use core::ffi::{c_char, c_int, c_void};

global_asm!(
    r#"
    .section .drectve, "yn"
    .ascii " /defaultlib:ucrtbase /defaultlib:math /alternatename:main=no_main"

    .section .CRT$XCA, "dr"
    .p2align 3
    before_constructors: .quad 0
    .section .CRT$XCZ, "dr"
    .p2align 3
    after_constructors: .quad 0
    .section .CRT$XLA, "dr"
    .p2align 3
    before_callbacks: .quad 0
    .section .CRT$XLZ, "dr"
    .p2align 3
    .quad 0
    .section .tls, "dw"
    first_local: .byte 0
    .section .tls$ZZZ, "dw"
    last_local: .byte 0

    .data
    .p2align 3
    .globl _tls_index, _tls_used, _fltused, "??_7type_info@@6B@"
    _tls_index: .quad 0
    _tls_used: .quad first_local, last_local, _tls_index, before_callbacks + 8, 0
    _fltused: .quad 0
    "??_7type_info@@6B@": .quad 0

    // Touches each page of the `rax` bytes of stack that the caller is about to take.
    .text
    .globl __chkstk
    __chkstk:
        lea r10, [rsp + 8]
        mov r11, r10
        sub r11, rax
    2:  sub r10, 4096
        cmp r10, r11
        cmovb r10, r11
        test [r10], r10
        cmp r10, r11
        jne 2b
        ret
    "#
);

type Constructor = Option<extern "C" fn()>;

unsafe extern "C" {
    static before_constructors: Constructor;
    static after_constructors: Constructor;
    fn _initterm(first: *const Constructor, end: *const Constructor);
    safe fn _crt_atexit(work: extern "C" fn()) -> c_int;
    safe fn main(count: c_int, arguments: *const *const c_char) -> c_int;
    safe fn exit(code: c_int) -> !;
}

fn construct() {
    // SAFETY: the linker puts only constructors and zeros between the two.
    unsafe { _initterm(&raw const before_constructors, &raw const after_constructors) }
}

/// Rust asks the system for its arguments.
#[unsafe(no_mangle)]
extern "system" fn mainCRTStartup() -> ! {
    construct();
    exit(main(0, core::ptr::null()))
}

#[unsafe(no_mangle)]
extern "system" fn _DllMainCRTStartup(_: *mut c_void, reason: u32, _: *mut c_void) -> c_int {
    const DLL_PROCESS_ATTACH: u32 = 1;
    if reason == DLL_PROCESS_ATTACH {
        construct();
    }
    1
}

/// A library links this file too.
#[unsafe(no_mangle)]
extern "C" fn no_main() {}

#[unsafe(no_mangle)]
extern "C" fn atexit(work: extern "C" fn()) -> c_int {
    _crt_atexit(work)
}
