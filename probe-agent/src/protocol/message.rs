//! The one encoding, in files and on sockets alike.

use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

/// Eight bytes of length, and then the value in postcard's format. Both ends are built from these
/// sources, so there is no version.
pub trait Message: Serialize + DeserializeOwned {
    fn send(&self, mut to: impl Write) -> io::Result<()> {
        let bytes = postcard::to_stdvec(self).map_err(io::Error::other)?;
        to.write_all(&(bytes.len() as u64).to_le_bytes())?;
        to.write_all(&bytes)
    }

    fn receive(mut from: impl Read) -> io::Result<Self> {
        let (mut length, mut bytes) = ([0; 8], Vec::new());
        from.read_exact(&mut length)?;
        from.take(u64::from_le_bytes(length)).read_to_end(&mut bytes)?;
        postcard::from_bytes(&bytes).map_err(|error| io::Error::new(ErrorKind::InvalidData, error))
    }

    /// The file is renamed into place, so that nobody reads half of it.
    fn save(&self, path: &Path) -> io::Result<()> {
        let partial = path.with_extension("partial");
        self.send(File::create(&partial)?)?;
        fs::rename(partial, path)
    }

    /// `None` if there is no such file.
    fn load(path: &Path) -> io::Result<Option<Self>> {
        match File::open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            file => Self::receive(file?).map(Some),
        }
    }
}

impl Message for super::Request {}
impl Message for super::Process {}
impl Message for super::Results {}
impl Message for super::debug::Order {}
impl Message for super::debug::Report {}

#[cfg(test)]
mod tests {
    use super::Message;
    use crate::protocol::debug::Report;

    #[test]
    fn messages_in_a_stream_stay_apart_and_a_cut_one_is_an_error() {
        let sent = [Report::Hits(u64::MAX), Report::Refused("a\0b\n".into())];
        let mut bytes = Vec::new();
        sent.iter().for_each(|report| report.send(&mut bytes).unwrap());
        let read = |mut bytes: &[u8]| [(); 2].map(|()| Report::receive(&mut bytes).ok());
        assert_eq!(read(&bytes), sent.map(Some));
        assert!((0..bytes.len()).all(|end| read(&bytes[..end])[1].is_none()));
    }
}
