//! Reads the site tables that firmware keeps in its file.

use super::{Unit, format};
use crate::imprint::Imprint;
use anyhow::{Context, Result, ensure};
use regex::Regex;
use std::collections::HashMap;
use std::path::Path;
use std::sync::LazyLock;

pub struct Program {
    units: Vec<Unit>,
    /// The index of each unit that has slots.
    keys: HashMap<u32, usize>,
}

impl Program {
    pub fn parse(contents: &[u8], path: &Path) -> Result<Self> {
        let (mut program, name) =
            (Self { units: Vec::new(), keys: HashMap::new() }, path.display());
        for start in memchr::memmem::find_iter(contents, format::MARK) {
            let (key, unit) = unit_at(&contents[start + format::MARK.len()..])
                .with_context(|| format!("{name} is truncated or damaged"))?;
            let is_new = unit.slots == 0 || program.keys.insert(key, program.units.len()).is_none();
            ensure!(
                is_new,
                "two functions in {name} have one key by chance: build it again from clean"
            );
            program.units.push(unit);
        }
        ensure!(
            program.units.iter().any(|unit| Imprint::is_table(&unit.table)),
            "{name} has no site tables: name the ELF file that `cargo probe build` printed"
        );
        Ok(program)
    }

    /// Each unit with its counts, or `None` if some are for a unit that it does not have.
    pub fn describe(&self, counts: Vec<(u32, Vec<u64>)>) -> Option<Vec<(Unit, Vec<u64>)>> {
        let mut units = Vec::from_iter(self.units.iter().map(|unit| (unit.clone(), Vec::new())));
        for (key, counts) in counts {
            let (unit, own) = &mut units[*self.keys.get(&key)?];
            *own = Some(counts).filter(|it| it.len() == unit.slots as usize)?;
        }
        Some(units)
    }
}

/// The path of `symbol`, such that it gives a function the name that `type_name` would.
fn as_type_name(symbol: &str) -> String {
    static CLOSURE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\{closure#\d+\}").expect("it is valid"));
    let path = format!("{:#}", rustc_demangle::demangle(symbol));
    let path = CLOSURE.replace_all(&path, "{{closure}}");
    path.strip_prefix('<').map_or_else(|| path.to_string(), |rest| format!("::<impl {rest}"))
}

fn unit_at(mut bytes: &[u8]) -> Option<(u32, Unit)> {
    let mut text = || {
        let text = std::ffi::CStr::from_bytes_until_nul(bytes).ok()?.to_str().ok()?;
        bytes = &bytes[text.len() + 1..];
        Some(text)
    };
    let (mut fields, table) = (text()?.splitn(4, ' '), text()?.to_owned());
    let (key, slots) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
    let cfgs = fields.next()?.bytes().map(|digit| digit == b'1').collect();
    let path = as_type_name(fields.next()?);
    let type_name = path.rsplitn(3, "::").nth(2)?.to_owned();
    Some((key, Unit { type_name, table, cfgs, slots })).filter(|it| it.1.is_plausible())
}
