//! Runs the rewriter for the attribute in `attribute/`, which a compiler has loaded.
//!
//! Outside a compiler, proc-macro2's spans have neither places nor hygiene. So each token gets a
//! stand-in span, and a table says which of the compiler's spans that means.

pub mod lessons;
mod stand_ins;
mod tokens;
mod wire;

pub use wire::FLAG;

use anyhow::{Result, anyhow};
use probe_syntax::Compiler;
use probe_syntax::spans::{self, Remote};
use proc_macro2::{LineColumn, Span, TokenStream};
use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;
use tokens::Received;
use wire::{Reader, Writer};

/// Expressions nest as deep as the compiler allows, and it grows its stack as it needs.
const STACK: usize = 512 << 20;

/// Answers calls on stdin until it ends. The compiled code will record in `recordings`.
pub fn serve(recordings: Option<String>) -> Result<()> {
    let thread =
        std::thread::Builder::new().stack_size(STACK).spawn(|| answer_calls(recordings))?;
    thread.join().map_err(|_| anyhow!("the rewriter has panicked"))?
}

fn answer_calls(recordings: Option<String>) -> Result<()> {
    let mut first = Reader::receive(&mut io::stdin())?;
    let mut compiler = Compiler::new((0..first.number()).map(|_| first.text().to_owned()));
    compiler.recordings = recordings;
    compiler.lessons = lessons::read()?.map(Into::into);
    let call = Rc::new(Call::default());
    spans::ask(call.clone());
    while let Ok(mut message) = Reader::receive(&mut io::stdin()) {
        let name = message.text().to_owned();
        let [arguments, item] = call.0.borrow_mut().start(&mut message);
        let result = probe_syntax::expand(&name, arguments, item, &compiler);
        call.send(wire::RESULT, result)?;
    }
    Ok(())
}

/// The call that is being answered.
#[derive(Default)]
struct Call(RefCell<Received>);

impl Call {
    fn send(&self, kind: u32, tokens: TokenStream) -> io::Result<()> {
        let mut message = Writer::default();
        message.number(kind);
        self.0.borrow().write(tokens, &mut message);
        message.send(&mut io::stdout())?;
        io::stdout().flush()
    }
}

impl Remote for Call {
    fn mixed_site(&self) -> Span {
        self.0.borrow_mut().spans.mixed_site()
    }

    fn blend(&self, location: Span, hygiene: Span) -> Span {
        self.0.borrow_mut().spans.blend(location, hygiene)
    }

    fn edge(&self, span: Span, is_end: bool) -> Span {
        self.0.borrow_mut().spans.edge(span, is_end)
    }

    fn start(&self, span: Span) -> LineColumn {
        self.0.borrow().spans.place(span).start
    }

    fn end(&self, span: Span) -> LineColumn {
        self.0.borrow().spans.place(span).end
    }

    fn file(&self, span: Span) -> String {
        self.0.borrow().spans.place(span).file.to_string()
    }

    fn source_text(&self, span: Span) -> Option<String> {
        self.0.borrow().spans.place(span).source.as_deref().map(Into::into)
    }

    fn print(&self, tokens: &TokenStream) -> String {
        let answer =
            self.send(wire::PRINT, tokens.clone()).and_then(|()| Reader::receive(&mut io::stdin()));
        answer.expect("the attribute waits for the result").text().to_owned()
    }
}
