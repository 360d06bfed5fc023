//! Writes the frame of a dump.

use crate::format::{Checksum, END, MAGIC, VERSION};

pub(crate) struct Dump<'a> {
    sink: &'a mut dyn FnMut(&[u8]),
    checksum: Checksum,
}

impl<'a> Dump<'a> {
    /// `earlier` is how many the program has written before.
    pub(crate) fn begin(kind: u32, earlier: u32, sink: &'a mut dyn FnMut(&[u8])) -> Self {
        let mut dump = Self { sink, checksum: Checksum::START };
        dump.bytes(MAGIC);
        [VERSION, kind, earlier].into_iter().for_each(|number| dump.number(number));
        dump
    }

    #[inline(never)]
    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        self.checksum = self.checksum.after(bytes);
        (self.sink)(bytes);
    }

    #[inline(never)]
    pub(crate) fn number(&mut self, number: u32) {
        self.bytes(&number.to_le_bytes());
    }

    pub(crate) fn end(mut self) {
        self.number(END);
        self.number(self.checksum.0);
    }
}
