//! The commands' names, and what `help` says of them.

use anyhow::{Context, Result};

pub struct Topic {
    pub name: &'static str,
    aliases: &'static [&'static str],
    operands: &'static str,
    /// Its first line is the summary.
    text: &'static str,
}

const fn topic(
    name: &'static str,
    aliases: &'static [&'static str],
    operands: &'static str,
    text: &'static str,
) -> Topic {
    Topic { name, aliases, operands, text }
}

const BREAK: &str = "Set a breakpoint; alone, list them
  break parse.rs:12       a line, or the next one with a probe
  break parse.rs:12:5     the probe at a line and column
  break Parser::term      a function, by any unique end of its name
  break term#3            its third probe; see `probes`
  break 10 12             lines of the selected frame's file
  break term if depth > 3 only when a variable compares so: == != < <= > >=
  break term if depth > 3 && (sign == '-' || sign == '+')
  break 12 if self.at >= end   with fields, and with a variable on the right
  break --pending PLACE   a place in a program that has not started yet
Numbers compare as numbers, and the rest as `Debug` text, with or without quotes.";

const LOG: &str = "Print a message there, without stopping
  log term \"depth is {depth}\" if depth > 3
A logpoint has a number, as a breakpoint has.";

const TRAP: &str = "Stop this thread in the native debugger, and then continue
Attach LLDB or GDB to the process that `where` names, and let it continue, before this.";

const CATCH: &str = "Stop at a panic, an `Err`, an event, or all of these
  catch panic   where a panic begins, before it unwinds
  catch error   where a function with values returns `Err`
  catch NAME    at the program's own event of this name
A catch has a number, as a breakpoint has.";

#[rustfmt::skip]
const TOPICS: &[Topic] = &[
    topic("break", &["b"], "[PLACE [if CONDITION]]", BREAK),
    topic("tbreak", &["tb"], "PLACE [if CONDITION]", "Set a breakpoint that stops only once"),
    topic("log", &[], "PLACE \"TEXT\" [if CONDITION]", LOG),
    topic("catch", &[], "panic|error|all|EVENT", CATCH),
    topic("delete", &["d"], "NUMBER...", "Remove these breakpoints"),
    topic("clear", &[], "", "Remove all breakpoints"),
    topic("disable", &[], "NUMBER...", "Keep these breakpoints from stopping"),
    topic("enable", &[], "NUMBER...", "Let them stop again"),
    topic("ignore", &[], "NUMBER COUNT", "Let a breakpoint's next hits pass"),
    topic("continue", &["c"], "", "Run to the next breakpoint\nCtrl-C then stops at the next probe."),
    topic("step", &["s"], "", "Run to the next statement, entering calls\nAn empty line repeats it."),
    topic("next", &["n"], "", "Run to the next statement, passing over calls\nAn empty line repeats it."),
    topic("finish", &["fin"], "", "Run until the innermost function returns, and show its result"),
    topic("trap", &[], "", TRAP),
    topic("bt", &["backtrace"], "[COUNT]", "Show the probed frames, innermost first"),
    topic("up", &["u"], "[COUNT]", "Select the caller's frame"),
    topic("down", &[], "[COUNT]", "Select the callee's frame"),
    topic("frame", &["f"], "[NUMBER]", "Select a frame by its number in `bt`"),
    topic("list", &["l"], "[LINE]", "Show the source around the current line, or another"),
    topic("where", &["w"], "", "Show the current probe, thread and process"),
    topic("threads", &[], "[NUMBER]", "List the threads that are in probed code, or show one's stack"),
    topic("probes", &[], "", "Show the probes of the selected frame's function"),
    topic("locals", &[], "", "Show the variables of the selected frame, as they are now"),
    topic("print", &["p"], "NAME[.FIELD]", "Show a variable or a field, as it is now"),
    topic("args", &["a"], "[NAME]", "Show the arguments, as they were at the call"),
    topic("error", &["e"], "", "Show the last panic or `Err`"),
    topic("help", &["h", "?"], "[COMMAND]", "List the commands, or explain one"),
    topic("quit", &["q"], "", "Kill the program and leave\nCtrl-D instead lets it run on, without stops."),
];

impl Topic {
    pub fn usage(&self) -> String {
        format!("{} {}", self.name, self.operands).trim_end().to_owned()
    }
}

pub fn names() -> impl Iterator<Item = &'static str> {
    TOPICS.iter().map(|topic| topic.name)
}

pub fn find(word: &str) -> Result<&'static Topic> {
    TOPICS.iter().find(|it| it.name == word || it.aliases.contains(&word)).with_context(|| {
        let near = names().find(|name| word.get(..3).is_some_and(|start| name.starts_with(start)));
        let hint =
            near.map_or("`help` lists them".to_owned(), |it| format!("did you mean `{it}`?"));
        format!("there is no command `{word}`; {hint}")
    })
}

pub fn overview() -> String {
    let line = |topic: &Topic| {
        let short = topic.aliases.first().filter(|it| it.len() < topic.name.len()).unwrap_or(&"");
        let summary = topic.text.lines().next().unwrap_or_default();
        format!("{short:>3}  {:<32} {summary}\n", topic.usage())
    };
    TOPICS.iter().map(line).collect()
}

pub fn explain(word: &str) -> Result<String> {
    let topic = find(word)?;
    let also = match topic.aliases {
        [] => String::new(),
        aliases => format!("  (also {})", aliases.join(", ")),
    };
    Ok(format!("{}{also}\n{}\n", topic.usage(), topic.text))
}
