//! Installs a tool before `main`, and writes what it gathered when the process ends.

use crate::protocol::{Message, Process, Question, Recorder, Request, Results, Task};
use crate::protocol::{REQUEST, RESULTS, STARTED};
use crate::{Failure, signals};
use probe_core::{Tool, without_events};
use probe_tools::{Filter, Profiler, Tracer};
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Once, OnceLock};
use std::time::SystemTime;

/// That of the request and the answers. It is compiled into the program, so that a child process
/// with an empty environment finds it too.
static FOLDER: OnceLock<&Path> = OnceLock::new();
static SESSION: OnceLock<Session> = OnceLock::new();

struct Session {
    /// The path of this process's files, without their extension.
    stem: PathBuf,
    process: u32,
    filter: Filter,
    tool: RunningTool,
}

#[allow(clippy::large_enum_variant, reason = "a process has one, in a static")]
enum RunningTool {
    Tracer(Tracer),
    Profiler(Profiler),
}

/// Runs before the program's own constructors. If the request in `folder` is only a question,
/// answers it and ends the process, so that none of the program's code runs.
pub fn answer_question(folder: &'static str) {
    FOLDER.get_or_init(|| Path::new(folder));
    with_request(|folder, Request { selection, task }| {
        let Task::Answer { question, helpers } = task else { return Ok(()) };
        let answered = answer(folder, selection.filter()?, question).map_err(complain);
        // The first test program starts them, with its own folder and environment. One that needs
        // a runner cannot answer.
        if File::create_new(folder.join("helpers")).is_ok() {
            helpers.iter().for_each(|program| drop(Command::new(program).status()));
        }
        // SAFETY: it takes no pointers.
        unsafe { libc::_exit(answered.is_err().into()) }
    });
}

/// Installs the tool that the request names, if there is one. Every probe is registered by now.
pub extern "C" fn start() {
    with_request(|folder, Request { selection, task }| match task {
        Task::Record { recorder, catches_signals } => {
            record(folder, selection.filter()?, recorder)?;
            if catches_signals {
                signals::watch(finish_after_signal);
            }
            Ok(())
        }
        Task::Debug { socket } => crate::debug::start(&socket, selection.filter()?, this_process()),
        _ => Ok(()),
    });
}

fn with_request(work: impl FnOnce(&Path, Request) -> Result<(), Failure>) {
    let Some(folder) = FOLDER.get() else { return };
    without_events(|| match Request::load(&folder.join(REQUEST)) {
        Ok(Some(request)) => work(folder, request).unwrap_or_else(complain),
        Err(error) if error.kind() == io::ErrorKind::InvalidData => complain(error),
        // A program that is run by hand, perhaps by another user, must say nothing of us.
        _ => {}
    });
}

fn this_process() -> Process {
    let executable = std::env::current_exe().unwrap_or_default().to_string_lossy().into_owned();
    Process { id: std::process::id(), executable }
}

/// Makes this process known. Returns the path of its files without their extension.
fn announce(folder: &Path) -> io::Result<PathBuf> {
    // The time orders the processes, and tells apart two that get the same id.
    let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
    let stem = folder.join(format!("{time:024}-{}", std::process::id()));
    this_process().save(&stem.with_extension(STARTED)).map(|()| stem)
}

fn answer(folder: &Path, filter: Filter, question: Question) -> io::Result<()> {
    let stem = announce(folder)?;
    let results = match question {
        Question::Probes => {
            let probes = probe_core::probes().into_iter().filter(|&probe| filter.matches(probe));
            Results::Probes(probes.map(Into::into).collect())
        }
        Question::Breakpoints(targets) => {
            Results::Breakpoints(crate::debug::check(filter, targets))
        }
    };
    results.save(&stem.with_extension(RESULTS))
}

fn record(folder: &Path, filter: Filter, recorder: Recorder) -> Result<(), Failure> {
    let tool = match recorder {
        Recorder::Tracer { memory_limit, value_limit } => {
            let tracer = Tracer::new().with_filter(filter.clone());
            RunningTool::Tracer(
                tracer.with_memory_limit(memory_limit).with_value_limit(value_limit),
            )
        }
        Recorder::Profiler { zone_limit, is_adaptive } => {
            let profiler = Profiler::new().with_filter(filter.clone());
            let profiler = if is_adaptive { profiler.adaptive() } else { profiler };
            RunningTool::Profiler(match zone_limit {
                Some(limit) => profiler.with_zone_limit(limit),
                None => profiler.aggregate(),
            })
        }
    };
    let (stem, process) = (announce(folder)?, std::process::id());
    let session = SESSION.get_or_init(|| Session { stem, process, filter, tool });
    crate::exit::at_exit(finish);
    match &session.tool {
        RunningTool::Tracer(tracer) => tracer.install()?,
        RunningTool::Profiler(profiler) => profiler.install()?,
    }
    Ok(())
}

extern "C" fn finish() {
    static ANSWERED: Once = Once::new();
    // A forked child has a copy of its parent's data, and perhaps of a lock that is held.
    if let Some(session) = SESSION.get().filter(|it| it.process == std::process::id()) {
        // A panic that left this function would turn the program's own status into an abort.
        ANSWERED.call_once(|| {
            let save = || session.results().save(&session.stem.with_extension(RESULTS));
            let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                without_events(|| save().unwrap_or_else(complain))
            }));
        });
        signals::die_if_caught();
    }
}

fn finish_after_signal() {
    without_events(|| {
        let started = SESSION.get().and_then(|it| File::open(it.stem.with_extension(STARTED)).ok());
        started.iter().for_each(signals::lock);
        finish();
    });
}

impl Session {
    /// Stops the tool, since other threads may still be running.
    fn results(&self) -> Results {
        let recorded = match &self.tool {
            RunningTool::Tracer(tracer) => {
                let trace = tracer.snapshot();
                let _ = tracer.dispose();
                (trace.dropped() > 0 || !trace.entries().is_empty())
                    .then_some(Results::Trace(trace))
            }
            RunningTool::Profiler(profiler) => {
                let _ = profiler.dispose();
                let profile = profiler.snapshot();
                (!profile.functions().is_empty()).then(|| Results::Profile(profile.into()))
            }
        };
        recorded.unwrap_or_else(|| {
            let has_selected = probe_core::probes().iter().any(|&probe| self.filter.matches(probe));
            if has_selected { Results::NothingRan } else { Results::NothingSelected }
        })
    }
}

fn complain(error: impl Display) {
    let _ =
        writeln!(io::stderr(), "warning: cargo probe gets no results from this process: {error}");
}
