//! Tools that read probes.
