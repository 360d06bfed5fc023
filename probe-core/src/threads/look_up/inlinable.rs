//! The look-up of optimised coverage on x86-64 Linux, which is one block of assembly.
//!
//! The compiler sees no call and no branch in it. So it inlines a small function as in the plain
//! build, in other crates too, and looks a unit up only once however often that is inlined.

use crate::counting::{UnitRef, Word};
use crate::threads::mirror::{DISTANCE, ENTRY, counters_of};
use std::arch::{asm, naked_asm};
use std::sync::atomic::AtomicU32;

#[inline(always)]
pub(crate) extern "C" fn in_mirror(unit: UnitRef) -> *const Word {
    let counters: *const Word;
    // SAFETY: a thread gets the same counters for a unit until it gives up its block, which no
    // probed function does. So the result depends only on the two addresses, and nothing that the
    // block reads or changes is of concern to the code round it.
    unsafe {
        asm!(
            "mov {counters}, [{distance}]",
            "mov {counters}, [{unit} + {counters} + {entry}]",
            "test {counters}, {counters}",
            "jz 3f",
            "2:",
            ".subsection 1",
            "3:",
            "push {unit}",
            "call [rip + {slowly}@GOTPCREL]",
            "pop {counters}",
            "jmp 2b",
            ".previous",
            distance = in(reg) &raw const DISTANCE as usize,
            unit = in(reg) unit.0 as usize,
            entry = const ENTRY,
            slowly = sym keeping_registers,
            counters = out(reg) counters,
            options(pure, nomem),
        );
    }
    counters
}

/// What `fxsave` writes, on a processor without `xsave`.
const LEGACY_ROOM: u32 = 512;
/// The state that a call may change: x87, SSE, AVX, the three parts of AVX-512, and APX.
const COMPONENTS: u32 = 0b1110_0111 | 1 << 19;
/// Where the state ends without AVX-512. The processor is asked where that ends.
const LEAST_ROOM: u32 = 1088;

/// The bytes that this processor's state takes, once it has been asked.
static ROOM: AtomicU32 = AtomicU32::new(0);

/// Turns the unit on top of the caller's stack into its counters. It changes only the flags.
#[unsafe(naked)]
unsafe extern "C" fn keeping_registers() {
    naked_asm!(
        // Two shared libraries may each hold this crate, and a distance fits only one's units.
        ".protected {distance}",
        // This may be an object file's only mention of it, and linkers refuse one without the type.
        ".type {distance}, @tls_object",
        // The caller's few instructions lie outside their function, so a backtrace must end here.
        ".cfi_startproc; .cfi_undefined rip",
        "push rbp; mov rbp, rsp",
        "push rax; push rbx; push rcx; push rdx; push rsi; push rdi",
        "push r8; push r9; push r10; push r11",
        "mov rdi, [rip + {room}@GOTPCREL]",
        "mov ebx, [rdi]; test ebx, ebx; jnz 3f",
        // Bit 27 says that the system has enabled `xsave`.
        "mov eax, 1; cpuid",
        "mov ebx, {legacy_room}; bt ecx, 27; jnc 2f",
        "mov eax, 13; mov ecx, 7; cpuid; add ebx, eax",
        "mov eax, {least_room}; cmp ebx, eax; cmovb ebx, eax",
        "2: mov [rdi], ebx",
        "3: sub rsp, rbx; and rsp, -64",
        "mov rdi, [rbp + 16]",
        "cmp ebx, {legacy_room}; jne 4f",
        "fxsave64 [rsp]",
        "call [rip + {counters_of}@GOTPCREL]; mov [rbp + 16], rax",
        "fxrstor64 [rsp]",
        "jmp 5f",
        // `xsave` writes only a part of the header, and `xrstor` wants the rest to be zero.
        "4: xor edx, edx",
        ".irp word, 0, 1, 2, 3, 4, 5, 6, 7",
        "mov [rsp + {legacy_room} + 8 * \\word], rdx",
        ".endr",
        "mov eax, {components}; xsave64 [rsp]",
        "call [rip + {counters_of}@GOTPCREL]; mov [rbp + 16], rax",
        "mov eax, {components}; xor edx, edx; xrstor64 [rsp]",
        "5: lea rsp, [rbp - 80]",
        "pop r11; pop r10; pop r9; pop r8",
        "pop rdi; pop rsi; pop rdx; pop rcx; pop rbx; pop rax",
        "pop rbp; ret",
        ".cfi_endproc",
        distance = sym DISTANCE,
        room = sym ROOM,
        legacy_room = const LEGACY_ROOM,
        least_room = const LEAST_ROOM,
        components = const COMPONENTS,
        counters_of = sym counters_of,
    )
}
