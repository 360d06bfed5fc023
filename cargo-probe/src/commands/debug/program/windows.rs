//! The processes of the run: starts Cargo, learns its status, and kills them all.

use crate::cargo;
use crate::commands::job::Job;
use anyhow::Result;
use std::process::{Child, Command};

pub struct Program {
    job: Job,
    cargo: Child,
}

impl Program {
    /// The console sends Ctrl-C to Cargo and the program too, unless `outlives_ctrl_c`.
    pub fn start(command: &mut Command, outlives_ctrl_c: bool) -> Result<Self> {
        let job = Job::new(0, None)?;
        Ok(Self { cargo: job.start(command, outlives_ctrl_c, |_| Ok(()))?, job })
    }

    /// Cargo's exit code, once it has ended.
    pub fn code(&mut self) -> Option<i32> {
        self.cargo.try_wait().ok()?.map(cargo::exit_code)
    }

    pub fn kill(&mut self, _known: &[u32]) {
        self.job.end();
        let _ = self.cargo.wait();
    }
}
