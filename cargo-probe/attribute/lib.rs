//! The macros of `cargo probe`'s runtime. They hand their tokens to the command, which holds the
//! rewriter, so this compiles in a moment and needs no crate from a registry.
//!
//! Like probe-macros it has edition 2021, which generated blocks take.

extern crate proc_macro;

mod places;
mod tokens;
#[path = "../src/relay/wire.rs"]
mod wire;

use proc_macro::TokenStream;
use std::io;
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::sync::Mutex;
use tokens::Sent;
use wire::{Reader, Writer};

macro_rules! export {
    ($($attribute:ident)*; $($function:ident)*) => {
        $(#[proc_macro_attribute]
        pub fn $attribute(arguments: TokenStream, item: TokenStream) -> TokenStream {
            expand(stringify!($attribute), arguments, item)
        })*
        $(#[proc_macro]
        pub fn $function(arguments: TokenStream) -> TokenStream {
            expand(stringify!($function), arguments, TokenStream::new())
        })*
    };
}

export!(probe probe_const fields; event event_span event_off event_span_off expansion expansion_const);

/// It ends when the compiler does, and its input with that.
type Rewriter = (ChildStdin, ChildStdout);

fn expand(name: &str, arguments: TokenStream, item: TokenStream) -> TokenStream {
    static IDLE: Mutex<Option<Rewriter>> = Mutex::new(None);
    // A call that fails does not put it back, so the next one starts another.
    let idle = IDLE.lock().unwrap().take();
    let mut rewriter = idle.unwrap_or_else(|| start().expect("cannot start `cargo probe`"));
    let result = call(&mut rewriter, name, arguments, item).expect("`cargo probe` has failed");
    *IDLE.lock().unwrap() = Some(rewriter);
    result
}

fn start() -> io::Result<Rewriter> {
    // Cargo rebuilds a crate with probes if this changes, so whoever sees one has it.
    let program = std::env::var_os("RUSTC_WORKSPACE_WRAPPER").unwrap_or_default();
    let mut command = Command::new(program);
    // This tells the workspace's own macros where to record, and a command with probes is not one.
    command.env("PROBE_COMPILER_RECORDS", "");
    let child = command.arg(wire::FLAG).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut rewriter = child.stdin.zip(child.stdout).expect("both are piped");
    let mut message = Writer::default();
    let words = std::env::args_os().map(|word| word.to_string_lossy().into_owned());
    // No flag tells a crate that is not measured which runtime it has.
    let platform = option_env!("PROBE_PLATFORM").map(|it| format!("--cfg=probe_platform={it}"));
    let words = Vec::from_iter(words.chain(platform));
    message.number(words.len() as u32);
    for word in &words {
        message.text(word);
    }
    wire::send(&message.0, &mut rewriter.0)?;
    Ok(rewriter)
}

fn call(
    (input, output): &mut Rewriter,
    name: &str,
    arguments: TokenStream,
    item: TokenStream,
) -> io::Result<TokenStream> {
    let mut message = Writer::default();
    message.text(name);
    let mut sent = Sent::new(&mut message);
    sent.write(arguments, &mut message);
    sent.write(item, &mut message);
    loop {
        wire::send(&message.0, input)?;
        let mut answer = Reader::receive(output)?;
        let (kind, tokens) = (answer.number(), sent.read(&mut answer));
        if kind == wire::RESULT {
            return Ok(tokens);
        }
        assert!(kind == wire::PRINT);
        message = Writer::default();
        message.text(&tokens.to_string());
    }
}
