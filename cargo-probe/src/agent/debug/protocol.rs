//! What the prompt and a debugged process say to each other.

use super::condition::Condition;
use std::io::{self, Read, Write};

/// From the prompt. `Set`, `Hits` and `Probes` each get one [`Report`] in reply.
#[derive(Clone, Debug, PartialEq)]
pub enum Order {
    /// Adds the breakpoint, or replaces the one with its number.
    Set(Spec),
    Enable(u32, bool),
    Remove(u32),
    Hits(u32),
    /// Asks for the probes of the function that has the probe with this id.
    Probes(u32),
    /// Lets a new or a stopped process run.
    Resume(Motion),
}

/// From a process.
#[derive(Clone, Debug, PartialEq)]
pub enum Report {
    /// Its id and its program's name. It waits before `main` until it is resumed.
    Started(u32, String),
    Stopped(Box<Snapshot>),
    /// With the line that was asked for, if the breakpoint had to move.
    Placed(Vec<Spot>, Option<u32>),
    Refused(String),
    Hits(u64),
    Probes(Vec<Spot>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    Continue,
    Into,
    Over,
    Out,
}

/// A breakpoint as the user asked for it. Each process finds its own probes for it.
#[derive(Clone, Debug, PartialEq)]
pub struct Spec {
    pub number: u32,
    pub target: Target,
    pub condition: Option<Condition>,
    pub ignore: u64,
    pub is_once: bool,
    pub is_enabled: bool,
}

impl Spec {
    pub fn new(target: Target) -> Self {
        Self { number: 0, target, condition: None, ignore: 0, is_once: false, is_enabled: true }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Place(String),
    Anywhere,
    Panic,
    Error,
    Event(String),
    AllEvents,
}

/// A stopped thread.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub cause: Cause,
    /// The numbers of the breakpoints that were hit.
    pub hit: Vec<u32>,
    pub spot: Option<Spot>,
    pub value: Option<String>,
    pub last_error: Option<String>,
    pub thread: u32,
    pub thread_name: Option<String>,
    /// Innermost first.
    pub frames: Vec<Frame>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    Breakpoint,
    Step,
    Returned,
    Panic,
    Error,
    Event,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub spot: Spot,
    /// Each is `name = value`.
    pub arguments: Vec<String>,
}

impl Frame {
    pub fn argument(&self, name: &str) -> Option<&String> {
        self.arguments.iter().find(|it| it.split(" = ").next() == Some(name))
    }
}

/// A probe.
#[derive(Clone, Debug, PartialEq)]
pub struct Spot {
    pub id: u32,
    pub kind: String,
    pub function: String,
    /// As the compiler spelled it.
    pub file: String,
    pub line: u32,
    pub column: u32,
}

/// Both ends are built from this file, so the format needs no version. The agent has no serde.
pub trait Wire: Sized {
    fn put(&self, bytes: &mut Vec<u8>);

    fn receive(from: &mut impl Read) -> io::Result<Self>;

    fn send(&self, mut to: impl Write) -> io::Result<()> {
        let mut bytes = Vec::new();
        self.put(&mut bytes);
        to.write_all(&bytes)
    }
}

macro_rules! numbers {
    ($($name:ty),*) => {$(
        impl Wire for $name {
            fn put(&self, bytes: &mut Vec<u8>) {
                bytes.extend(self.to_le_bytes());
            }

            fn receive(from: &mut impl Read) -> io::Result<Self> {
                let mut bytes = [0; size_of::<Self>()];
                from.read_exact(&mut bytes).map(|()| Self::from_le_bytes(bytes))
            }
        }
    )*};
}

macro_rules! records {
    ($($name:ty { $($field:ident),* })*) => {$(
        impl Wire for $name {
            fn put(&self, bytes: &mut Vec<u8>) {
                $(self.$field.put(bytes);)*
            }

            fn receive(from: &mut impl Read) -> io::Result<Self> {
                Ok(Self { $($field: Wire::receive(from)?),* })
            }
        }
    )*};
}

macro_rules! choices {
    ($($name:ident $(<$inner:ident>)? { $($tag:literal $case:ident $(($($field:ident),*))?),* })*) => {$(
        impl$(<$inner: Wire>)? Wire for $name$(<$inner>)? {
            fn put(&self, bytes: &mut Vec<u8>) {
                match self {$(
                    Self::$case$(($($field),*))? => {
                        bytes.push($tag);
                        $($($field.put(bytes);)*)?
                    }
                )*}
            }

            fn receive(from: &mut impl Read) -> io::Result<Self> {
                match u8::receive(from)? {
                    $($tag => {
                        $($(let $field = Wire::receive(from)?;)*)?
                        Ok(Self::$case$(($($field),*))?)
                    })*
                    _ => Err(io::ErrorKind::InvalidData.into()),
                }
            }
        }
    )*};
}

numbers!(u8, u32, u64);

records! {
    Spec { number, target, condition, ignore, is_once, is_enabled }
    Condition { argument, operator, value }
    Snapshot { cause, hit, spot, value, last_error, thread, thread_name, frames }
    Frame { spot, arguments }
    Spot { id, kind, function, file, line, column }
}

choices! {
    Option<T> { 0 None, 1 Some(value) }
    Order {
        0 Set(spec), 1 Enable(number, is_on), 2 Remove(number), 3 Hits(number), 4 Probes(id),
        5 Resume(motion)
    }
    Report {
        0 Started(id, name), 1 Stopped(stop), 2 Placed(spots, line), 3 Refused(why), 4 Hits(count),
        5 Probes(spots)
    }
    Motion { 0 Continue, 1 Into, 2 Over, 3 Out }
    Target { 0 Place(text), 1 Anywhere, 2 Panic, 3 Error, 4 Event(name), 5 AllEvents }
    Cause { 0 Breakpoint, 1 Step, 2 Returned, 3 Panic, 4 Error, 5 Event }
}

impl Wire for bool {
    fn put(&self, bytes: &mut Vec<u8>) {
        bytes.push((*self).into());
    }

    fn receive(from: &mut impl Read) -> io::Result<Self> {
        Ok(u8::receive(from)? != 0)
    }
}

impl<T: Wire> Wire for Box<T> {
    fn put(&self, bytes: &mut Vec<u8>) {
        T::put(self, bytes);
    }

    fn receive(from: &mut impl Read) -> io::Result<Self> {
        T::receive(from).map(Self::new)
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn put(&self, bytes: &mut Vec<u8>) {
        (self.len() as u64).put(bytes);
        self.iter().for_each(|item| item.put(bytes));
    }

    fn receive(from: &mut impl Read) -> io::Result<Self> {
        (0..u64::receive(from)?).map(|_| T::receive(from)).collect()
    }
}

impl Wire for String {
    fn put(&self, bytes: &mut Vec<u8>) {
        self.as_bytes().to_vec().put(bytes);
    }

    fn receive(from: &mut impl Read) -> io::Result<Self> {
        Self::from_utf8(Wire::receive(from)?).map_err(io::Error::other)
    }
}
