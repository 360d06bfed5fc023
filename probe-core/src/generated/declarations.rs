//! Declares a function's unit, and registers it before `main`.

use crate::counting::UnitRef;
use crate::{recording, threads};

impl UnitRef {
    /// # Safety
    ///
    /// Only the unit's constructor may call it.
    pub unsafe fn register(self, type_name: &'static str, recordings: &'static str) {
        if recording::IS_ON {
            recording::record_in(recordings);
        }
        self.number(type_name);
        // A function that runs before its constructor registers while it gets its counters, where
        // nothing may lock or allocate. The constructor does the rest later.
        if !threads::is_busy() {
            // Probes point into the unit, and live as long as the process.
            #[cfg(any(target_os = "linux", windows))]
            crate::sys::keep_loaded(self.0.addr());
            #[cfg(not(probe_counts_only))]
            crate::registry::unit_registered();
        }
    }
}

/// Registers the units of the file that holds this crate. Mach-O runs constructors in the order of
/// linking, so those of the libraries come after the program's own.
#[cfg(target_vendor = "apple")]
pub fn register_all() {
    unsafe extern "C" {
        // The first byte keeps the compiler from putting `_` before the name.
        #[link_name = "\x01section$start$__DATA$__probe_units"]
        static FIRST: u8;
        #[link_name = "\x01section$end$__DATA$__probe_units"]
        static END: u8;
    }
    let all = (&raw const FIRST).expose_provenance()..(&raw const END).addr();
    for address in all.step_by(size_of::<extern "C" fn()>()) {
        // SAFETY: the section holds only constructors, each of which may run twice.
        unsafe { (*std::ptr::with_exposed_provenance::<extern "C" fn()>(address))() };
    }
}

/// Declares a function's unit and the constructor that registers it.
///
/// This is a `macro_rules!` of probe-core so that the user's lints, `forbid(unsafe_code)` among
/// them, see it as outside code.
#[cfg(not(probe_gathered))]
#[doc(hidden)]
#[macro_export]
macro_rules! __probe_unit {
    ($unit:ident $constructor:ident $slots:literal $table:literal $recordings:literal $($cfg:meta),*) => {
        const $unit: $crate::__private::UnitRef = {
            static __PROBE_STORAGE: $crate::__private::Storage<$slots> =
                $crate::__private::Storage::new($table, &[$(::core::cfg!($cfg)),*], $constructor);
            #[used]
            #[cfg_attr(windows, unsafe(link_section = ".CRT$XCT"))]
            #[cfg_attr(
                target_vendor = "apple",
                unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs")
            )]
            // The priority puts this before the program's own constructors.
            #[cfg_attr(
                not(any(windows, target_vendor = "apple")),
                unsafe(link_section = ".init_array.00200")
            )]
            static __PROBE_CONSTRUCTOR: extern "C" fn() = $constructor;
            #[cfg(target_vendor = "apple")]
            #[used]
            #[unsafe(link_section = "__DATA,__probe_units,regular,no_dead_strip")]
            static __PROBE_LISTED: extern "C" fn() = $constructor;
            __PROBE_STORAGE.unit()
        };
        // Side by side, the constructors spare start-up from paging in all the program's code.
        #[cfg_attr(target_os = "linux", unsafe(link_section = ".text.startup"))]
        extern "C" fn $constructor() {
            unsafe { $unit.register(::core::any::type_name_of_val(&$constructor), $recordings) };
        }
    };
}

/// Where each unit has a constructor, a crate needs none.
#[cfg(not(probe_gathered))]
#[doc(hidden)]
#[macro_export]
macro_rules! __probe_gather {
    () => {};
}

/// Runs these statements once the units have registered. Where constructors have priorities, as in
/// ELF and on Windows, that is before the program's own.
#[doc(hidden)]
#[macro_export]
macro_rules! __probe_before_constructors {
    ($($statements:tt)*) => {
        const _: () = {
            #[used]
            #[cfg_attr(
                target_vendor = "apple",
                unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs")
            )]
            #[cfg_attr(windows, unsafe(link_section = ".CRT$XCTZ"))]
            #[cfg_attr(
                not(any(windows, target_vendor = "apple")),
                unsafe(link_section = ".init_array.00201")
            )]
            static __PROBE_EARLY: extern "C" fn() = __probe_early;
            extern "C" fn __probe_early() {
                #[cfg(target_vendor = "apple")]
                $crate::__private::register_all();
                $($statements)*
            }
        };
    };
}
