//! `dap`: serves the Debug Adapter Protocol, so that an editor takes the place of the prompt.

mod adapter;
mod inspection;
mod marks;
mod streams;
mod wire;

use super::launch::launch;
use crate::cli::{self, Command, Line};
use crate::status;
use crate::workspace::Workspace;
use adapter::Adapter;
use anyhow::{Context, Result, anyhow, bail};
use dapts::{
    Capabilities, ExitedEvent, IRequest, InitializeRequestArguments, Request, TerminatedEvent,
    event, request,
};
use marks::Origin;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{self, Receiver};
use wire::{Editor, Requests};

/// Set while nobody takes requests.
static IS_BUILDING: AtomicBool = AtomicBool::new(false);

/// What an editor's launch configuration may say.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Configuration {
    /// As they would follow `cargo probe debug`.
    cargo_args: Vec<String>,
    /// The program's own.
    args: Vec<String>,
    cwd: Option<PathBuf>,
    env: BTreeMap<String, String>,
    stop_on_entry: bool,
    no_debug: bool,
}

pub fn serve() -> Result<i32> {
    let (editor, requests, output) = wire::open()?;
    let (requests, mut origin) = (read(requests, editor.clone()), Origin::default());
    for request in &requests {
        let result = match &request.command[..] {
            request::Initialize::COMMAND => {
                arguments(&request).map(|own: InitializeRequestArguments| {
                    origin = Origin::of(&own);
                    json!(capabilities())
                })
            }
            request::Launch::COMMAND => match run(&request, &editor, &requests, origin) {
                Ok(Ending::Disconnected) => break,
                Ok(Ending::Exited(code)) => {
                    output.finish()?;
                    editor.tell::<event::Exited>(ExitedEvent {
                        exit_code: code.cast_unsigned().into(),
                    });
                    editor.tell::<event::Terminated>(TerminatedEvent::default());
                    continue;
                }
                Err(error) => {
                    output.finish()?;
                    Err(error)
                }
            },
            request::Disconnect::COMMAND | request::Terminate::COMMAND => Ok(Value::Null),
            request::Threads::COMMAND => Ok(json!(dapts::ThreadsResponse { threads: Vec::new() })),
            request::Attach::COMMAND => {
                Err(anyhow!("a program must be launched, to be built with probes"))
            }
            other => Err(anyhow!("`{other}` needs a program that is running")),
        };
        editor.respond(&request, result);
        if request.command == request::Disconnect::COMMAND {
            break;
        }
    }
    output.finish()?;
    Ok(0)
}

enum Ending {
    Exited(i32),
    /// The editor has gone, and has had its last response.
    Disconnected,
}

/// An error is the response to `request`. Any other result has been given one.
fn run(
    request: &Request,
    editor: &Editor,
    requests: &Receiver<Request>,
    origin: Origin,
) -> Result<Ending> {
    let Configuration { cargo_args, args, cwd, env, stop_on_entry, no_debug } = arguments(request)?;
    if let Some(folder) = &cwd {
        std::env::set_current_dir(folder)
            .with_context(|| format!("cannot enter {}", folder.display()))?;
    }
    let has_dashes = cargo_args.iter().any(|it| it == "--");
    let dashes = (!args.is_empty() && !has_dashes).then(|| "--".to_owned());
    let words = ["debug".to_owned()].into_iter().chain(cargo_args).chain(dashes).chain(args);
    let line = cli::try_parse(words.map(Into::into))
        .map_err(|error| anyhow!("in `cargoArgs`, {error}"))?;
    let Line { command: Command::Debug(options), cargo_args, warnings } = line else {
        bail!("`cargoArgs` must be those of `cargo probe debug`");
    };
    warnings.into_iter().for_each(status::warning);
    let workspace = Workspace::find(&cargo_args)?;

    IS_BUILDING.store(true, SeqCst);
    let ending = launch((&workspace, &options, &cargo_args), Stdio::null(), |mut launch| {
        IS_BUILDING.store(false, SeqCst);
        launch.command.envs(env);
        let session = launch.start(false)?;
        editor.respond(request, Ok(Value::Null));
        Ok(Adapter::new(session, editor, origin).run(requests, stop_on_entry, no_debug))
    });
    IS_BUILDING.store(false, SeqCst);
    ending?.context("the build failed; see the debug console, or run `cargo build`")
}

/// The requests, until the editor has gone. A build does not keep it waiting then.
fn read(mut requests: Requests, editor: Editor) -> Receiver<Request> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut next =
            || requests.next().inspect_err(|it| status::error(format_args!("{it:#}"))).ok()?;
        while let Some(request) = next() {
            let ends = [request::Disconnect::COMMAND, request::Terminate::COMMAND]
                .contains(&&*request.command);
            if ends && IS_BUILDING.load(SeqCst) {
                editor.respond(&request, Ok(Value::Null));
                editor.tell::<event::Terminated>(TerminatedEvent::default());
                break;
            }
            let _ = sender.send(request);
        }
        if IS_BUILDING.load(SeqCst) {
            #[cfg(unix)]
            for id in crate::commands::children::list() {
                // SAFETY: it takes no pointers.
                unsafe { libc::kill(id, libc::SIGINT) };
            }
            std::process::exit(0);
        }
    });
    receiver
}

fn arguments<T: DeserializeOwned>(request: &Request) -> Result<T> {
    let given = if request.arguments.is_null() { json!({}) } else { request.arguments.clone() };
    serde_json::from_value(given)
        .with_context(|| format!("in the arguments of `{}`", request.command))
}

fn capabilities() -> Capabilities {
    Capabilities {
        supports_configuration_done_request: Some(true),
        supports_function_breakpoints: Some(true),
        supports_conditional_breakpoints: Some(true),
        supports_hit_conditional_breakpoints: Some(true),
        supports_log_points: Some(true),
        supports_evaluate_for_hovers: Some(true),
        supports_exception_info_request: Some(true),
        supports_terminate_request: Some(true),
        exception_breakpoint_filters: Some(marks::exception_filters()),
        ..Capabilities::default()
    }
}
