//! A data file, which gets a right header so that the checksum does not stop it.
#![no_main]

use probe_fuzz::{ROOT, render, store};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let Some(body) = file.get(24..) else { return };
    let checksum = xxhash_rust::xxh3::xxh3_64(body).to_le_bytes();
    let path = ROOT.join("input.probe");
    std::fs::write(&path, [b"proberun", &1u64.to_le_bytes(), &checksum, body].concat()).unwrap();
    if let Ok(data) = store().load(&[path]) {
        render(&data, file[0].into());
    }
});
