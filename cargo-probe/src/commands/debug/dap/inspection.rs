//! Threads, stacks and variables, under the numbers by which an editor asks for them.

use super::marks::Origin;
use crate::commands::debug::channel::Process;
use crate::commands::debug::session::Stop;
use crate::commands::debug::sources::Sources;
use anyhow::{Context, Result, bail, ensure};
use dapts::{
    EvaluateArguments, EvaluateResponse, ExceptionBreakMode, ExceptionInfoResponse, Scope,
    ScopePresentationHint, ScopesArguments, ScopesResponse, StackFrame, StackTraceArguments,
    StackTraceResponse, ThreadsResponse, VariablesArguments, VariablesResponse,
};
use probe_agent::protocol::debug::{Cause, Frame, Subject, Thread, Variable, is_path};
use std::sync::Arc;

/// Gives each item a number from 1.
struct Numbered<T>(Vec<T>);

impl<T: PartialEq> Numbered<T> {
    fn number(&mut self, item: T) -> u32 {
        let index = self.0.iter().position(|it| *it == item).unwrap_or(self.0.len());
        self.0.extend((index == self.0.len()).then_some(item));
        index as u32 + 1
    }

    fn get(&self, number: u64) -> Result<&T> {
        let index = usize::try_from(number).ok().and_then(|it| it.checked_sub(1));
        index.and_then(|it| self.0.get(it)).context("that is from an earlier stop")
    }
}

#[derive(PartialEq)]
struct Placed {
    frame: Frame,
    /// In the stack of the stopped thread, if it is that thread's.
    depth: Option<usize>,
}

#[derive(PartialEq)]
enum List {
    /// Of the stopped thread's frame at this depth.
    Live(usize, Subject),
    /// Names and texts.
    Fixed(Vec<(String, String)>),
}

pub struct Inspection<'a> {
    sources: Sources<'a>,
    origin: Origin,
    /// By the ids of the process and of the thread in it.
    threads: Numbered<(u32, u32)>,
    frames: Numbered<Placed>,
    lists: Numbered<List>,
}

impl<'a> Inspection<'a> {
    pub fn new(sources: Sources<'a>, origin: Origin) -> Self {
        Self {
            sources,
            origin,
            threads: Numbered(Vec::new()),
            frames: Numbered(Vec::new()),
            lists: Numbered(Vec::new()),
        }
    }

    /// Forgets the last stop, and returns the number of this one's thread and whether that is new.
    pub fn begin(&mut self, stop: &Stop) -> (u64, bool) {
        self.frames.0.clear();
        self.lists.0.clear();
        let known = self.threads.0.len() as u64;
        let number = self.threads.number((stop.process.name.id, stop.snapshot.thread)).into();
        (number, number > known)
    }

    pub fn threads(&mut self, processes: &[Arc<Process>], stop: Option<&Stop>) -> ThreadsResponse {
        let mut threads = Vec::new();
        for process in processes {
            let mut own = threads_of(process, stop);
            // An editor cannot pause a program that has none.
            own.extend(own.is_empty().then(|| Thread {
                number: 1,
                name: String::new(),
                frames: Vec::new(),
            }));
            threads.extend(own.into_iter().map(|Thread { number, name, .. }| {
                dapts::Thread {
                    id: self.threads.number((process.name.id, number)).into(),
                    name: format!("{name} (thread {number} of {})", process.name.program)
                        .trim_start()
                        .to_owned(),
                }
            }));
        }
        ThreadsResponse { threads }
    }

    pub fn stack(
        &mut self,
        processes: &[Arc<Process>],
        stop: Option<&Stop>,
        wanted: &StackTraceArguments,
    ) -> Result<StackTraceResponse> {
        let &(id, number) =
            self.threads.get(wanted.thread_id).ok().context("there is no such thread")?;
        let is_stopped =
            stop.is_some_and(|it| (it.process.name.id, it.snapshot.thread) == (id, number));
        let threads =
            processes.iter().filter(|it| it.name.id == id).flat_map(|it| threads_of(it, stop));
        let frames =
            Vec::from_iter(threads.filter(|it| it.number == number).flat_map(|it| it.frames));
        let total_frames = Some(frames.len() as u64);
        let count = wanted.levels.filter(|&it| it > 0).map_or(usize::MAX, |it| it as usize);
        let part = frames
            .into_iter()
            .enumerate()
            .skip(wanted.start_frame.unwrap_or(0) as usize)
            .take(count);
        let stack_frames = part.map(|(depth, frame)| {
            let (source, line, column) = self.origin.place(self.sources, &frame.spot);
            StackFrame {
                name: frame.spot.site.function().to_owned(),
                id: self.frames.number(Placed { frame, depth: is_stopped.then_some(depth) }).into(),
                source: Some(source),
                line,
                column,
                end_line: None,
                end_column: None,
                can_restart: None,
                instruction_pointer_reference: None,
                module_id: None,
                presentation_hint: None,
            }
        });
        Ok(StackTraceResponse { stack_frames: stack_frames.collect(), total_frames })
    }

    pub fn scopes(
        &mut self,
        stop: Option<&Stop>,
        wanted: &ScopesArguments,
    ) -> Result<ScopesResponse> {
        let Placed { frame, depth } = self.frames.get(wanted.frame_id)?;
        let mut lists = Vec::new();
        if let Some(Stop { snapshot, .. }) = stop.filter(|_| *depth == Some(0))
            && let (Cause::Returned | Cause::Error, Some(spot), Some(value)) =
                (snapshot.cause, &snapshot.spot, &snapshot.value)
        {
            let result = vec![(spot.site.function().to_owned(), value.clone())];
            lists.push(("Returned", ScopePresentationHint::ReturnValue, List::Fixed(result)));
        }
        lists.extend(
            depth.map(|it| {
                ("Locals", ScopePresentationHint::Locals, List::Live(it, Subject::Locals))
            }),
        );
        if !frame.arguments.is_empty() {
            let arguments = frame.arguments.iter().map(|it| (it.name.to_string(), it.text.clone()));
            lists.push((
                "Arguments at the call",
                ScopePresentationHint::Arguments,
                List::Fixed(arguments.collect()),
            ));
        }
        let scopes = lists.into_iter().map(|(name, hint, list)| Scope {
            name: name.to_owned(),
            presentation_hint: Some(hint),
            variables_reference: self.lists.number(list),
            expensive: false,
            named_variables: None,
            indexed_variables: None,
            source: None,
            line: None,
            column: None,
            end_line: None,
            end_column: None,
        });
        Ok(ScopesResponse { scopes: scopes.collect() })
    }

    pub fn variables(
        &mut self,
        stop: Option<&Stop>,
        wanted: &VariablesArguments,
    ) -> Result<VariablesResponse> {
        let (depth, subject) = match self.lists.get(wanted.variables_reference.into())? {
            List::Live(depth, subject) => (*depth, subject.clone()),
            List::Fixed(list) => {
                return Ok(VariablesResponse {
                    variables: list.iter().cloned().map(variable).collect(),
                });
            }
        };
        let start =
            if let Subject::Fields(path) = &subject { format!("{path}.") } else { String::new() };
        let found = stop.context("no thread is stopped")?.process.look(depth, subject)?;
        let variables = found.unwrap_or_default().into_iter().map(|own| {
            let path = format!("{start}{}", own.shown.name);
            dapts::Variable {
                variables_reference: self.fields(depth, &path, &own),
                evaluate_name: Some(path),
                ty: own.type_name,
                ..variable((own.shown.name.to_string(), own.shown.text))
            }
        });
        Ok(VariablesResponse { variables: variables.collect() })
    }

    pub fn evaluate(
        &mut self,
        stop: &Stop,
        wanted: &EvaluateArguments,
    ) -> Result<EvaluateResponse> {
        let path = wanted.expression.trim();
        ensure!(is_path(path), "write a variable or a field, such as `self.depth`");
        let depth =
            wanted.frame_id.map_or(Ok(Some(0)), |id| self.frames.get(id).map(|it| it.depth))?;
        let depth = depth.context("only the stopped thread's variables can be read")?;
        let found = stop.process.look(depth, Subject::Value(path.to_owned()))?;
        let own = found.into_iter().flatten().next().context("no variables were captured here")?;
        let variables_reference = self.fields(depth, path, &own);
        Ok(EvaluateResponse {
            result: own.shown.text,
            ty: own.type_name,
            variables_reference,
            ..Default::default()
        })
    }

    pub fn exception(stop: &Stop) -> Result<ExceptionInfoResponse> {
        let exception_id = match stop.snapshot.cause {
            Cause::Panic => "panic".to_owned(),
            Cause::Error => "Err".to_owned(),
            _ => bail!("the thread has not stopped at a panic or an `Err`"),
        };
        let description = stop.snapshot.value.clone();
        Ok(ExceptionInfoResponse {
            exception_id,
            description,
            break_mode: ExceptionBreakMode::Always,
            details: None,
        })
    }

    /// The number of the list of its fields, or 0.
    fn fields(&mut self, depth: usize, path: &str, variable: &Variable) -> u32 {
        let list = variable.has_fields.then(|| List::Live(depth, Subject::Fields(path.to_owned())));
        list.map_or(0, |it| self.lists.number(it))
    }
}

fn threads_of(process: &Process, stop: Option<&Stop>) -> Vec<Thread> {
    process.threads(stop.filter(|it| it.process.name.id == process.name.id).map(|it| &*it.snapshot))
}

fn variable((name, value): (String, String)) -> dapts::Variable {
    dapts::Variable {
        name,
        value,
        ty: None,
        evaluate_name: None,
        variables_reference: 0,
        named_variables: None,
        indexed_variables: None,
        presentation_hint: None,
        memory_reference: None,
        declaration_location_reference: None,
        value_location_reference: None,
    }
}
