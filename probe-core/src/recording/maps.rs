//! Describes a set of units once, however many processes have it.

use super::output::{Output, create_whole, unique_name};
use crate::counting::UnitRef;
use crate::sys::{self, StackText};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;

/// How a map gets its name.
#[derive(Clone, Copy)]
pub(crate) enum Naming {
    /// For the units that an executable starts with. Their tables need not be read.
    ByProgram,
    ByContents,
}

/// Makes sure that a map of `units` exists, and returns its name.
pub(super) fn describe(
    folder: &str,
    naming: Naming,
    units: impl Iterator<Item = UnitRef> + Clone,
) -> io::Result<u64> {
    let mut key = DefaultHasher::new();
    match naming {
        Naming::ByProgram => {
            program_key().hash(&mut key);
            units.clone().for_each(|unit| unit.first_slot().hash(&mut key));
        }
        Naming::ByContents => units.clone().for_each(|unit| {
            (unit.first_slot(), unit.slots, unit.type_name(), unit.table, unit.cfgs).hash(&mut key);
        }),
    }
    let (name, mut path) = (key.finish(), StackText::EMPTY);
    let path = path.set(format_args!("{folder}/{name:016x}.map"))?;
    if !sys::exists(path)? {
        create_whole(path, |mut output| {
            units.into_iter().try_for_each(|unit| write_unit(&mut output, unit))?;
            output.append(b"end\n")
        })?;
    }
    Ok(name)
}

/// What all processes of this executable share.
#[inline(never)]
pub(super) fn program_key() -> u64 {
    let (mut key, mut buffer) = (DefaultHasher::new(), [0; 4096]);
    let program = sys::program_path(&mut buffer);
    let file = str::from_utf8(program).ok().and_then(|path| sys::metadata(path).ok());
    match file.and_then(|file| Some((file.len(), file.modified().ok()?))) {
        Some(identity) => (program, identity).hash(&mut key),
        // A program that cannot be told shares nothing.
        None => unique_name().hash(&mut key),
    }
    key.finish()
}

fn write_unit(output: &mut Output, unit: UnitRef) -> io::Result<()> {
    let (name, first_slot) = (unit.type_name(), unit.first_slot());
    let (slots, name_bytes, table_bytes) = (unit.slots, name.len(), unit.table.len());
    let mut line = StackText::EMPTY;
    let line = line.set(format_args!("{first_slot} {slots} {name_bytes} {table_bytes} "))?;
    output.append(line.as_bytes())?;
    for &holds in unit.cfgs {
        output.append(if holds { b"1" } else { b"0" })?;
    }
    ["\n", name, unit.table].iter().try_for_each(|text| output.append(text.as_bytes()))
}
