//! Describes a program's units once, however many of its processes run.

use super::output::{Output, create_whole, unique_name};
use crate::sys::StackText;
use crate::unit::UnitRef;
use std::ffi::OsStr;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::os::unix::ffi::OsStrExt;

/// Makes sure that a map of `units` exists, and returns its name.
pub(super) fn describe(
    folder: &str,
    program: &[u8],
    units: impl Iterator<Item = UnitRef> + Clone,
) -> io::Result<StackText> {
    let mut key = program_key(program);
    // These tell apart the libraries that one program loads.
    units.clone().count().hash(&mut key);
    if let Some(unit) = units.clone().next() {
        (unit.type_name(), unit.first_slot(), unit.table).hash(&mut key);
    }

    let name = StackText::format(format_args!("{:016x}", key.finish()))?;
    let path = StackText::format(format_args!("{folder}/{}.map", name.as_str()))?;
    if !fs::exists(path.as_str())? {
        create_whole(path.as_str(), |mut output| {
            units.into_iter().try_for_each(|unit| write_unit(&mut output, unit))?;
            output.append(b"end\n")
        })?;
    }
    Ok(name)
}

/// What all processes of `program` share. Hashing the tables would slow every start.
pub(super) fn program_key(program: &[u8]) -> DefaultHasher {
    let mut key = DefaultHasher::new();
    match fs::metadata(OsStr::from_bytes(program))
        .and_then(|file| Ok((file.len(), file.modified()?)))
    {
        Ok(identity) => (program, identity).hash(&mut key),
        // A program that cannot be told shares nothing.
        Err(_) => unique_name().hash(&mut key),
    }
    key
}

fn write_unit(output: &mut Output, unit: UnitRef) -> io::Result<()> {
    let (name, first_slot) = (unit.type_name(), unit.first_slot());
    let (slots, name_bytes, table_bytes) = (unit.slots, name.len(), unit.table.len());
    let line = StackText::format(format_args!("{first_slot} {slots} {name_bytes} {table_bytes} "))?;
    output.append(line.as_str().as_bytes())?;
    for &holds in unit.cfgs {
        output.append(if holds { b"1" } else { b"0" })?;
    }
    ["\n", name, unit.table].iter().try_for_each(|text| output.append(text.as_bytes()))
}
