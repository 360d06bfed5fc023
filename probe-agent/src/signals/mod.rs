//! Results from a process that a signal stops, where the C library allows it.

macro_rules! where_supported {
    ($condition:meta) => {
        #[cfg($condition)]
        pub use glibc::{die_if_caught, lock, spawn, watch};
        #[cfg(not($condition))]
        pub use unsupported::*;

        #[cfg($condition)]
        mod glibc;
        #[cfg(not($condition))]
        mod unsupported {
            pub fn watch(_last_work: fn()) {}
            pub fn die_if_caught() {}
            pub fn lock(_file: &std::fs::File) {}
            pub fn spawn(work: fn()) -> bool {
                std::thread::Builder::new().spawn(work).is_ok()
            }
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
