//! Runs the rewriter for the attribute in `attribute/`, which a compiler has loaded.
//!
//! Outside a compiler, proc-macro2's spans have neither places nor hygiene. So each token gets a
//! stand-in span, and a table says which of the compiler's spans that means.

pub mod earlier;
pub mod lessons;
mod stand_ins;
mod tokens;
mod wire;

pub use wire::FLAG;

use anyhow::{Result, anyhow};
use earlier::{Earlier, Exchange};
use probe_syntax::spans::{self, Remote};
use probe_syntax::{Compiler, effects};
use proc_macro2::{LineColumn, Span, TokenStream};
use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;
use tokens::Received;
use wire::{Reader, Writer};
use xxhash_rust::xxh3::xxh3_128;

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
    let mut earlier = Earlier::of_this_crate(&compiler);
    let call = Rc::new(Call::default());
    spans::ask(call.clone());
    while let Ok(mut message) = Reader::receive(&mut io::stdin()) {
        let (hash, effects) = (xxh3_128(&message.bytes), effects::so_far());
        let exchange = match earlier.take(hash) {
            Some(exchange) if gets_same_answers(&exchange)? => exchange,
            _ => call.expand(&mut message, &compiler),
        };
        send(&exchange.result)?;
        if effects::so_far() == effects {
            earlier.keep(hash, exchange);
        }
    }
    earlier.save();
    Ok(())
}

/// The compiler prints tokens with a spacing that they do not tell.
fn gets_same_answers(exchange: &Exchange) -> io::Result<bool> {
    for (question, answer) in &exchange.questions {
        if ask(question)? != *answer {
            return Ok(false);
        }
    }
    Ok(true)
}

fn ask(question: &[u8]) -> io::Result<String> {
    send(question)?;
    Ok(Reader::receive(&mut io::stdin())?.text().to_owned())
}

fn send(message: &[u8]) -> io::Result<()> {
    wire::send(message, &mut io::stdout())?;
    io::stdout().flush()
}

/// The call that is being answered.
#[derive(Default)]
struct Call {
    received: RefCell<Received>,
    questions: RefCell<Vec<(Vec<u8>, String)>>,
}

impl Call {
    fn expand(&self, message: &mut Reader, compiler: &Compiler) -> Exchange {
        let name = message.text().to_owned();
        let [arguments, item] = self.received.borrow_mut().start(message);
        let result = probe_syntax::expand(&name, arguments, item, compiler);
        Exchange { result: self.message(wire::RESULT, result), questions: self.questions.take() }
    }

    fn message(&self, kind: u32, tokens: TokenStream) -> Vec<u8> {
        let mut message = Writer::default();
        message.number(kind);
        self.received.borrow().write(tokens, &mut message);
        message.0
    }
}

impl Remote for Call {
    fn mixed_site(&self) -> Span {
        self.received.borrow_mut().spans.mixed_site()
    }

    fn blend(&self, location: Span, hygiene: Span) -> Span {
        self.received.borrow_mut().spans.blend(location, hygiene)
    }

    fn edge(&self, span: Span, is_end: bool) -> Span {
        self.received.borrow_mut().spans.edge(span, is_end)
    }

    fn start(&self, span: Span) -> LineColumn {
        self.received.borrow().spans.place(span).start
    }

    fn end(&self, span: Span) -> LineColumn {
        self.received.borrow().spans.place(span).end
    }

    fn file(&self, span: Span) -> String {
        self.received.borrow().spans.place(span).file.to_string()
    }

    fn source_text(&self, span: Span) -> Option<String> {
        self.received.borrow().spans.place(span).source.as_deref().map(Into::into)
    }

    fn print(&self, tokens: &TokenStream) -> String {
        let question = self.message(wire::PRINT, tokens.clone());
        let answer = ask(&question).expect("the attribute waits for the result");
        self.questions.borrow_mut().push((question, answer.clone()));
        answer
    }
}
