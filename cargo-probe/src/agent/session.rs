//! Installs a tool before `main`, and writes what it gathered when the process ends.

use super::request::{NOTES, REQUEST, RESULTS, Request, SHORT, STARTED, UNMATCHED};
use super::signals;
use probe_core::{NodeKind, Probe, Tool, without_events};
use probe_tools::{Filter, Profiler, Tracer};
use std::error::Error;
use std::ffi::c_int;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Once, OnceLock};
use std::time::SystemTime;

unsafe extern "C" {
    pub(super) safe fn atexit(handler: extern "C" fn()) -> c_int;
    safe fn _exit(code: c_int) -> !;
}

type Failure = Box<dyn Error + Send + Sync>;

/// That of the request and the answers. It is compiled into the program, so that a child process
/// with an empty environment finds it too.
static FOLDER: OnceLock<&Path> = OnceLock::new();
static SESSION: OnceLock<Session> = OnceLock::new();

struct Session {
    /// The path of this process's files, without their extension.
    stem: PathBuf,
    process: u32,
    request: Request,
    filter: Filter,
    watcher: Watcher,
}

#[allow(clippy::large_enum_variant, reason = "a process has one, in a static")]
enum Watcher {
    Tracer(Tracer),
    Profiler(Profiler),
}

/// Runs before the program's own constructors. If the request in `folder` is only a question,
/// answers it and ends the process, so that none of the program's code runs.
pub fn answer_question(folder: &'static str) {
    FOLDER.get_or_init(|| Path::new(folder));
    with_request(|folder, request| {
        if !matches!(request.get("tool"), Some("list" | "places")) {
            return Ok(());
        }
        _exit(answer(folder, &request).map_err(complain).is_err().into())
    });
}

/// Installs the tool that the request names, if there is one. Every probe is registered by now.
pub extern "C" fn start() {
    with_request(begin);
}

fn with_request(work: impl FnOnce(&Path, Request) -> Result<(), Failure>) {
    let Some(folder) = FOLDER.get() else { return };
    without_events(|| {
        if let Ok(text) = fs::read_to_string(folder.join(REQUEST)) {
            work(folder, Request::decode(&text)).unwrap_or_else(complain);
        }
    });
}

/// Makes this process known. Returns the path of its files without their extension, and its name.
fn announce(folder: &Path) -> io::Result<(PathBuf, String)> {
    // The time orders the processes, and tells apart two that get the same id.
    let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
    let stem = folder.join(format!("{time:024}-{}", std::process::id()));
    let program = std::env::current_exe().unwrap_or_default();
    let name = program.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    fs::write(stem.with_extension(STARTED), &name).map(|()| (stem, name))
}

fn answer(folder: &Path, request: &Request) -> Result<(), Failure> {
    let (stem, _) = announce(folder)?;
    match request.get("tool") {
        #[cfg(unix)]
        Some("places") => {
            fs::write(stem.with_extension(super::request::PLACES), super::debug::check(request)?)?;
        }
        _ => list(&stem, &request.filter()?)?,
    }
    // Cargo does not start the binaries that only tests would. The first test program does so, with
    // its own folder and environment. One that needs a runner cannot answer.
    if File::create_new(folder.join("helpers")).is_ok() {
        request.all("helper").for_each(|program| drop(Command::new(program).status()));
    }
    Ok(())
}

fn begin(folder: &Path, request: Request) -> Result<(), Failure> {
    let (filter, (stem, name)) = (request.filter()?, announce(folder)?);
    let watcher = match request.get("tool") {
        Some("trace") => Watcher::Tracer(tracer(&request, filter.clone())),
        Some("profile") => Watcher::Profiler(profiler(&request, filter.clone())),
        #[cfg(unix)]
        Some("debug") => return super::debug::start(&request, &name),
        _ => return Err(format!("{name} does not know the request").into()),
    };
    let process = std::process::id();
    let session = SESSION.get_or_init(|| Session { stem, process, request, filter, watcher });
    atexit(finish);
    match &session.watcher {
        Watcher::Tracer(tracer) => tracer.install()?,
        Watcher::Profiler(profiler) => profiler.install()?,
    }
    if session.request.get("leave-signals").is_none() {
        signals::watch(finish_after_signal);
    }
    Ok(())
}

fn tracer(request: &Request, filter: Filter) -> Tracer {
    Tracer::new()
        .with_filter(filter)
        .with_memory_limit(request.number("memory-limit").unwrap_or(Tracer::DEFAULT_MEMORY_LIMIT))
        .with_value_limit(request.number("value-limit").unwrap_or(Tracer::DEFAULT_VALUE_LIMIT))
}

fn profiler(request: &Request, filter: Filter) -> Profiler {
    let profiler = Profiler::new().with_filter(filter);
    // Only a timeline needs the single zones.
    if request.get("report") != Some("chrome") {
        return profiler.aggregate();
    }
    profiler.with_zone_limit(request.number("zone-limit").unwrap_or(Profiler::DEFAULT_ZONE_LIMIT))
}

/// One line for each selected probe, with tabs between its fields.
fn list(stem: &Path, filter: &Filter) -> io::Result<()> {
    let line = |probe: &Probe| {
        let (id, at, name) = (probe.id().get(), probe.section(), probe.function());
        let kind = kind(*probe);
        format!("{id}\t{kind}\t{name}\t{}\t{}\t{}\n", at.line(), at.end().0, at.file())
    };
    let probes = probe_core::probes();
    save(stem, probes.iter().filter(|probe| filter.matches(**probe)).map(line).collect::<String>())
}

pub(super) fn kind(probe: Probe) -> String {
    probe.site().outcome().map_or(probe.kind().to_string(), |it| format!("{it:?}"))
}

extern "C" fn finish() {
    static ANSWERED: Once = Once::new();
    // A forked child has a copy of its parent's data, and perhaps of a lock that is held.
    if let Some(session) = SESSION.get().filter(|it| it.process == std::process::id()) {
        // A panic that left this function would turn the program's own status into an abort.
        ANSWERED.call_once(|| {
            let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                without_events(|| session.answer().unwrap_or_else(complain))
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
    fn answer(&self) -> io::Result<()> {
        if !probe_core::probes().iter().any(|probe| self.filter.matches(*probe)) {
            fs::write(self.stem.with_extension(UNMATCHED), "")?;
        }
        match &self.watcher {
            Watcher::Tracer(tracer) => self.answer_with_trace(tracer),
            Watcher::Profiler(profiler) => self.answer_with_profile(profiler),
        }
    }

    fn answer_with_trace(&self, tracer: &Tracer) -> io::Result<()> {
        let trace = tracer.snapshot();
        // Other threads may still be running.
        let _ = tracer.dispose();
        if trace.dropped() > 0 {
            self.note("its oldest entries were dropped; raise --memory-limit, or select less")?;
        } else if trace.entries().is_empty() {
            return save(&self.stem, "");
        }
        match self.request.get("report") {
            Some("calls") => save(&self.stem, trace.calls()),
            Some("events") => save(&self.stem, trace.by_event()),
            Some("deepest") => save(&self.stem, trace.deepest_nesting()),
            Some("repeated") => match trace.repeated_calls() {
                calls if calls.groups.is_empty() => save(
                    &self.stem,
                    format_args!("{calls}(no call was repeated with equal arguments)\n"),
                ),
                calls => save(&self.stem, calls),
            },
            _ => save(&self.stem, trace),
        }
    }

    fn answer_with_profile(&self, profiler: &Profiler) -> io::Result<()> {
        let _ = profiler.dispose();
        let profile = profiler.snapshot();
        if profile.functions().is_empty() {
            return save(&self.stem, "");
        }
        let short = profile.dominated_by_probes().into_iter();
        let functions = short.filter(|it| it.probe().kind() == NodeKind::Function);
        let names: Vec<_> = functions.map(|function| function.name()).collect();
        fs::write(self.stem.with_extension(SHORT), names.join("\n"))?;
        match self.request.get("report") {
            Some("chrome") => save(&self.stem, profile.chrome_trace())?,
            Some("folded") => save(&self.stem, profile.folded())?,
            Some("tree") => save(&self.stem, profile.call_tree())?,
            // The table ends in the caveats.
            _ => return save(&self.stem, profile),
        }
        self.note(profile.caveats())
    }

    fn note(&self, text: impl Display) -> io::Result<()> {
        fs::write(self.stem.with_extension(NOTES), text.to_string())
    }
}

/// Renamed into place, so that half a file is never taken for the results.
fn save(stem: &Path, results: impl Display) -> io::Result<()> {
    let partial = stem.with_extension("partial");
    let mut file = BufWriter::new(File::create(&partial)?);
    write!(file, "{results}")?;
    file.flush()?;
    fs::rename(partial, stem.with_extension(RESULTS))
}

fn complain(error: impl Display) {
    let _ =
        writeln!(io::stderr(), "warning: cargo probe gets no results from this process: {error}");
}
