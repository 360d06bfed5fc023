//! Results from a process that a signal stops, where the C library allows it.

macro_rules! where_supported {
    ($condition:meta) => {
        #[cfg($condition)]
        mod glibc;
        #[cfg($condition)]
        pub use glibc::*;

        #[cfg(not($condition))]
        pub fn watch(_last_work: fn()) {}
        #[cfg(not($condition))]
        pub fn die_if_caught() {}
        #[cfg(not($condition))]
        pub fn spawn(work: fn()) -> bool {
            std::thread::Builder::new().spawn(work).is_ok()
        }
        #[cfg(not($condition))]
        pub fn lock(_file: &std::fs::File) {}

        /// Takes the place of two C functions. Only the agent's own crate may do so.
        #[macro_export]
        #[doc(hidden)]
        macro_rules! hide_signal_handler {
            () => {
                #[cfg($condition)]
                const _: () = {
                    #[unsafe(no_mangle)]
                    unsafe extern "C" fn sigaction(
                        number: i32,
                        new: *const signals::Action,
                        old: *mut signals::Action,
                    ) -> i32 {
                        unsafe { signals::sigaction(number, new, old) }
                    }

                    #[unsafe(no_mangle)]
                    unsafe extern "C" fn signal(number: i32, handler: usize) -> usize {
                        unsafe { signals::signal(number, handler) }
                    }
                };
            };
        }
    };
}

where_supported!(all(
    target_os = "linux",
    target_env = "gnu",
    target_pointer_width = "64",
    any(target_arch = "x86_64", target_arch = "aarch64"),
    not(target_feature = "crt-static")
));
