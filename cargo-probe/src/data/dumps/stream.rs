//! Decodes the dumps in a stream, such as the log of a serial port.

use super::{Unit, format};
use anyhow::{Context, Result, ensure};
use format::Checksum;

#[derive(Debug, PartialEq)]
pub enum Records {
    /// The counts of each unit that has run, with its key.
    Keyed(Vec<(u32, Vec<u64>)>),
    Described(Vec<(Unit, Vec<u64>)>),
}

/// Counts only grow, so of the dumps since a start of the program, this keeps the last.
pub fn parse(mut bytes: &[u8]) -> Result<Vec<Records>> {
    ensure!(!bytes.is_empty(), "it is empty, as when a program has trapped or was stopped");
    let (mut found, mut last_number) = (Vec::new(), None);
    while let Some(start) = memchr::memmem::find(bytes, format::MAGIC) {
        let mut reader = Reader { rest: &bytes[start..], checksum: Checksum::START };
        let version = reader.bytes(format::MAGIC.len()).and_then(|_| reader.number());
        ensure!(
            version.is_none_or(|it| it == format::VERSION),
            "a dump in it is damaged, or from another version of `cargo probe`"
        );
        let (number, records) = reader.dump().context("a dump in it is truncated or damaged")?;
        if last_number.replace(number).is_some_and(|last| last < number) {
            found.pop();
        }
        found.push(records);
        bytes = reader.rest;
    }
    ensure!(
        !found.is_empty(),
        "it holds no dump; only a program from `cargo probe build` writes one"
    );
    Ok(found)
}

struct Reader<'a> {
    rest: &'a [u8],
    checksum: Checksum,
}

impl<'a> Reader<'a> {
    /// What follows the version, with how many dumps came before.
    fn dump(&mut self) -> Option<(u32, Records)> {
        let (kind, earlier) = (self.number()?, self.number()?);
        let records = match kind {
            format::KEYED => Records::Keyed(self.records(|reader, slots| {
                Some((reader.number()?, reader.counts(slots, size_of::<u32>())?))
            })?),
            format::DESCRIBED => Records::Described(self.records(Self::described)?),
            _ => return None,
        };
        (self.checksum.0 == self.number()?).then_some((earlier, records))
    }

    fn records<T>(&mut self, read: impl Fn(&mut Self, u32) -> Option<T>) -> Option<Vec<T>> {
        let mut records = Vec::new();
        loop {
            match self.number()? {
                format::END => return Some(records),
                slots => records.push(read(self, slots)?),
            }
        }
    }

    fn described(&mut self, slots: u32) -> Option<(Unit, Vec<u64>)> {
        let mut text = || Some(str::from_utf8(self.sized()?).ok()?.to_owned());
        let (type_name, table) = (text()?, text()?);
        let cfgs = self.sized()?.iter().map(|&holds| holds != 0).collect();
        Some((Unit { type_name, table, cfgs, slots }, self.counts(slots, size_of::<u64>())?))
    }

    fn counts(&mut self, slots: u32, width: usize) -> Option<Vec<u64>> {
        let count = |bytes: &[u8]| bytes.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte));
        Some(self.bytes(width.checked_mul(slots as usize)?)?.chunks(width).map(count).collect())
    }

    fn sized(&mut self) -> Option<&'a [u8]> {
        let length = self.number()?;
        self.bytes(length as usize)
    }

    fn number(&mut self) -> Option<u32> {
        Some(u32::from_le_bytes(self.bytes(size_of::<u32>())?.try_into().ok()?))
    }

    fn bytes(&mut self, length: usize) -> Option<&'a [u8]> {
        let bytes = self.rest.split_off(..length)?;
        self.checksum = self.checksum.after(bytes);
        Some(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A dump of one unit, which has the key 7 and these two counts.
    fn keyed(earlier: u32, counts: [u32; 2]) -> Vec<u8> {
        let numbers =
            [format::VERSION, format::KEYED, earlier, 2, 7, counts[0], counts[1], format::END];
        let bytes = [&format::MAGIC[..], &numbers.map(u32::to_le_bytes).concat()].concat();
        [&bytes[..], &Checksum::START.after(&bytes).0.to_le_bytes()].concat()
    }

    #[test]
    fn the_last_dump_of_each_start_is_found_among_other_text() {
        let log = [
            b"boot\r\n".into(),
            keyed(0, [1, 0]),
            keyed(1, [300, 2]),
            b"reset".into(),
            keyed(0, [5, 6]),
        ];
        let expected = [[300, 2], [5, 6]].map(|counts| Records::Keyed(vec![(7, counts.into())]));
        assert_eq!(parse(&log.concat()).unwrap(), expected);
    }

    #[test]
    fn no_dump_passes_with_a_byte_missing_or_changed() {
        let whole = keyed(0, [1, 2]);
        for at in 0..whole.len() {
            let (mut changed, mut shorter) = (whole.clone(), whole.clone());
            changed[at] ^= 0x10;
            shorter.remove(at);
            assert!([&whole[..at], &changed, &shorter].iter().all(|it| parse(it).is_err()), "{at}");
        }
    }
}
