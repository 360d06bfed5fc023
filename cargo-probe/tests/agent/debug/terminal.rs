use super::shop;
use crate::common::Project;
use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::FromRawFd;
use std::os::unix::process::CommandExt;
use std::process::Child;
use std::ptr::{null, null_mut};

/// A command on a pseudo-terminal of its own.
struct Terminal {
    keyboard: File,
    child: Child,
}

impl Terminal {
    fn start(project: &Project, words: &str) -> Self {
        let (mut ours, mut theirs) = (0, 0);
        // SAFETY: the pointers are to locals or null, and the new descriptors have no other owner.
        let [keyboard, screen] = unsafe {
            assert_eq!(libc::openpty(&mut ours, &mut theirs, null_mut(), null(), null()), 0);
            [ours, theirs].map(|it| File::from_raw_fd(it).try_clone().unwrap())
        };
        let mut command = project.command(words);
        command.env("TERM", "xterm").stdin(screen.try_clone().unwrap());
        command.stdout(screen.try_clone().unwrap()).stderr(screen);
        // SAFETY: both calls are async-signal-safe.
        unsafe {
            command.pre_exec(|| {
                libc::setsid();
                libc::ioctl(0, libc::TIOCSCTTY, 0);
                Ok(())
            })
        };
        Self { keyboard, child: command.spawn().unwrap() }
    }

    /// Types `keys`, and reads until each of `texts` has appeared, in order.
    #[track_caller]
    fn expect(&mut self, keys: &str, texts: &[&str]) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        let mut seen = Vec::new();
        for text in texts {
            while !seen.ends_with(text.as_bytes()) {
                let mut byte = [0];
                let read = self.keyboard.read_exact(&mut byte);
                assert!(read.is_ok(), "no `{text}` in:\n{}", String::from_utf8_lossy(&seen));
                seen.extend(byte);
            }
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            // SAFETY: it takes no pointers, and the group is that of our own live child.
            unsafe { libc::kill(-self.child.id().cast_signed(), libc::SIGKILL) };
        }
    }
}

#[test]
fn keys_edit_recall_cancel_and_interrupt() {
    let project = &*shop();
    const PROMPT: &str = "(probe) ";
    let mut terminal = Terminal::start(project, "debug spin");
    terminal.expect("", &["shop::main", PROMPT]);
    terminal.expect("here\x01w\r", &["on thread", PROMPT]);
    terminal.expect("\x1b[A\r", &["on thread", PROMPT]);
    terminal.expect("quit\x03", &["\n", PROMPT]);
    terminal.expect("n\r", &["match std::env", PROMPT]);
    terminal.expect("\r", &["println!(\"spinning\")", PROMPT]);
    terminal.expect("error\rbreak\r", &["No panic", "No breakpoints", PROMPT]);
    terminal.expect("cont\t\r", &["spinning"]);
    terminal.expect("\x03", &["stopping at the next probe", PROMPT]);
    terminal.expect("bt\r", &["shop::main()", PROMPT]);
    terminal.expect("q\r", &["\n"]);
    assert_eq!(terminal.child.wait().unwrap().code(), Some(0));
    assert!(project.read("target/probe/history").contains("\nwhere\n"));
}
