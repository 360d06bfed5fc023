//! The editor's end: messages on the first stdin and stdout, and all other output as events.

use super::streams::{NOWHERE, STDERR, STDIN, STDOUT, duplicate, replace};
use anyhow::{Context, Result, bail};
use dapts::{IEvent, OutputEvent, OutputEventCategory, Request, Response, event};
use serde_json::{Value, json};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

/// How long the last output may take. A process that lives on keeps its pipes open.
const PATIENCE: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub struct Editor(Arc<Mutex<(File, u64)>>);

/// Its pipes have taken the place of stdout and stderr.
pub struct Output(Receiver<()>);

pub struct Requests(BufReader<File>);

/// From now on, what this process and its children print reaches the editor as `output` events.
pub fn open() -> Result<(Editor, Requests, Output)> {
    let requests = Requests(BufReader::new(duplicate(io::stdin())?));
    let editor = Editor(Arc::new(Mutex::new((duplicate(io::stdout())?, 0))));
    replace(STDIN, File::open(NOWHERE)?)?;
    let (alive, ended) = mpsc::channel();
    let streams = [(STDOUT, OutputEventCategory::Stdout), (STDERR, OutputEventCategory::Stderr)];
    for (stream, category) in streams {
        let (reader, writer) = io::pipe()?;
        replace(stream, writer)?;
        let (editor, alive) = (editor.clone(), alive.clone());
        std::thread::spawn(move || {
            editor.pass_on(reader, &category);
            drop(alive);
        });
    }
    Ok((editor, requests, Output(ended)))
}

impl Output {
    /// Returns once the editor has all that was printed. Whatever is printed later is lost.
    pub fn finish(&self) -> io::Result<()> {
        for stream in [STDOUT, STDERR] {
            replace(stream, File::options().write(true).open(NOWHERE)?)?;
        }
        let _ = self.0.recv_timeout(PATIENCE);
        Ok(())
    }
}

impl Requests {
    /// `None` once the editor has gone.
    pub fn next(&mut self) -> Result<Option<Request>> {
        let mut length = None;
        loop {
            let mut line = String::new();
            if self.0.read_line(&mut line)? == 0 {
                return Ok(None);
            }
            match line.trim().split_once(':') {
                Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => {
                    length = Some(value.trim().parse().context("Content-Length is not a number")?);
                }
                Some(_) => {}
                None if line.trim().is_empty() => break,
                None => bail!("`{}` is no header; an editor runs this command", line.trim()),
            }
        }
        let body = (&mut self.0).take(length.context("a message has no Content-Length")?);
        serde_json::from_reader(body).context("a message is not a request")
    }
}

impl Editor {
    pub fn respond(&self, request: &Request, result: Result<Value>) {
        let response = match result {
            Ok(body) => {
                Response::new(request.seq, true, None, Some(body).filter(|it| !it.is_null()))
            }
            // Some editors show the message, and others the body.
            Err(error) => {
                let text = format!("{error:#}");
                let body = json!({ "error": { "id": 1, "format": text } });
                Response::new(request.seq, false, Some(text), Some(body))
            }
        };
        let mut message = json!(response);
        message["command"] = json!(request.command);
        self.send("response", message);
    }

    pub fn tell<E: IEvent>(&self, body: E::Body) {
        let body = Some(json!(body)).filter(|it| !it.is_null());
        self.send("event", json!({ "event": E::EVENT, "body": body.unwrap_or_else(|| json!({})) }));
    }

    /// If it fails the editor has gone, which the reader of its requests finds too.
    fn send(&self, kind: &str, mut message: Value) {
        let (stream, last) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *last += 1;
        (message["type"], message["seq"]) = (json!(kind), json!(*last));
        let text = message.to_string();
        let _ =
            stream.write_all(format!("Content-Length: {}\r\n\r\n{text}", text.len()).as_bytes());
    }

    fn pass_on(&self, mut pipe: impl Read, category: &OutputEventCategory) {
        let (mut pending, mut buffer) = (Vec::new(), [0; 8192]);
        loop {
            let count = pipe.read(&mut buffer).unwrap_or(0);
            pending.extend(&buffer[..count]);
            // A read may end within a character.
            let cut = pending
                .utf8_chunks()
                .last()
                .filter(|_| count > 0)
                .map_or(0, |it| it.invalid().len());
            let output = String::from_utf8_lossy(pending.drain(..pending.len() - cut).as_slice())
                .into_owned();
            if !output.is_empty() {
                let category = Some(category.clone());
                self.tell::<event::Output>(OutputEvent { category, output, ..Default::default() });
            }
            if count == 0 {
                return;
            }
        }
    }
}
