//! Reads the variables that the current thread has lent.

use crate::protocol::debug::{self, Missing, Subject};
use probe_core::__private::locals::{self, Local, Variable};
use probe_core::__private::model::Absence;
use probe_core::Value;
use probe_tools::Captured;
use probe_tools::debugger::{Hit, Reason, Stop};

/// The characters that are kept of a value in a list or a condition, and of one that is asked for.
const LIMIT: usize = 1000;
const OWN_LIMIT: usize = 100_000;

/// The text at `path`, for a condition or a message.
pub fn text_at(hit: &Hit<'_>, path: &str) -> Result<String, Missing> {
    let at_the_call = || hit.argument(path).ok_or_else(|| Missing::Name(path.to_owned()));
    let read = |locals: &[Local<'_>]| {
        let local = find(locals, path)?;
        match local.variable {
            Ok(_) => follow(local, path, &mut |it| Captured::new(Value::new("", &it), LIMIT).text),
            Err(absence @ (Absence::Moved | Absence::Ended | Absence::Unknown)) => {
                at_the_call().map_err(|_| unreadable(local, absence))
            }
            Err(absence) => Err(unreadable(local, absence)),
        }
    };
    hit.probe().and_then(|probe| locals::with_frame(probe, None, read)).unwrap_or_else(at_the_call)
}

pub fn look(
    stop: &Stop,
    frame: usize,
    subject: &Subject,
) -> Result<Option<Vec<debug::Variable>>, String> {
    let probe = stop.frames().get(frame).ok_or("there is no such frame")?.current();
    let is_at_probe = frame == 0 && matches!(stop.reason(), Reason::Breakpoint | Reason::Step);
    let seen = locals::with_frame(probe, stop.call_of(frame).filter(|_| !is_at_probe), |locals| {
        let (Subject::Value(path) | Subject::Fields(path)) = subject else {
            return Ok(locals.iter().map(|it| seen(it.name, it.variable, LIMIT)).collect());
        };
        let local = find(locals, path).map_err(|why| {
            let names = Vec::from_iter(locals.iter().map(|it| it.name)).join(", ");
            Missing::Value(format!(
                "{why}; there are: {}",
                if names.is_empty() { "none" } else { &names }
            ))
        })?;
        match subject {
            Subject::Value(_) if local.name == path => {
                Ok(vec![seen("", local.variable, OWN_LIMIT)])
            }
            Subject::Value(_) => follow(local, path, &mut |it| vec![seen("", Ok(it), OWN_LIMIT)]),
            _ => follow(local, path, &mut |it| {
                let mut fields = Vec::new();
                it.fields(&mut |name, field| fields.push(seen(name, Ok(field), LIMIT)));
                fields
            }),
        }
    });
    seen.transpose().map_err(|why| why.to_string())
}

fn root(path: &str) -> &str {
    path.split('.').next().unwrap_or(path)
}

fn find<'a>(locals: &[Local<'a>], path: &str) -> Result<Local<'a>, Missing> {
    let starts =
        |name| path.strip_prefix(name).is_some_and(|it| it.is_empty() || it.starts_with('.'));
    let found = locals.iter().find(|it| starts(it.name)).copied();
    found.ok_or_else(|| Missing::Name(path.to_owned()))
}

fn unreadable(local: Local<'_>, absence: Absence) -> Missing {
    Missing::Value(format!("`{}` cannot be read: {absence}", local.name))
}

/// Gives `read` the value at `path`, which starts with the name of `local`.
fn follow<R>(
    local: Local<'_>,
    path: &str,
    read: &mut dyn FnMut(Variable<'_>) -> R,
) -> Result<R, Missing> {
    let variable = local.variable.map_err(|absence| unreadable(local, absence))?;
    descend(variable, &path[local.name.rfind('.').map_or(0, |it| it + 1)..], read)
}

/// `path` starts with the last name of `variable`.
fn descend<R>(
    variable: Variable<'_>,
    path: &str,
    read: &mut dyn FnMut(Variable<'_>) -> R,
) -> Result<R, Missing> {
    let Some((own, rest)) = path.split_once('.') else { return Ok(read(variable)) };
    let (wanted, mut found) = (root(rest), None);
    variable.fields(&mut |name, field| {
        if name == wanted {
            found = Some(descend(field, rest, read));
        }
    });
    found.unwrap_or_else(|| {
        let mut names = Vec::new();
        variable.fields(&mut |name, _| names.push(name));
        Err(Missing::Value(match names.join(", ") {
            names if names.is_empty() => {
                format!("`{own}` is a {}, whose fields are not known", variable.type_name())
            }
            names => format!("`{own}` has no field `{wanted}`; it has {names}"),
        }))
    })
}

fn seen(
    name: &'static str,
    variable: Result<Variable<'_>, Absence>,
    limit: usize,
) -> debug::Variable {
    let shown = match variable {
        Ok(variable) => Captured::new(Value::new(name, &variable), limit),
        Err(absence) => Captured::new(Value::new(name, &format_args!("<{absence}>")), LIMIT),
    };
    let type_name = variable.ok().map(|it| it.type_name().to_owned());
    debug::Variable { shown, type_name, has_fields: variable.is_ok_and(Variable::has_fields) }
}
