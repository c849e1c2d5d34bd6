//! A position in a transcript, which is what a cursor encodes.

use std::io;

use reprise_core::transcript::Cursor;

use super::Part;

/// A byte offset in a part. An offset within a line stands for the start of the next line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Position {
    pub part: usize,
    pub offset: u64,
}

impl Position {
    /// The offset after all of a launch's events, where its stderr shows.
    pub const STDERR: u64 = u64::MAX;

    pub fn start_of(part: usize) -> Self {
        Self { part, offset: 0 }
    }

    pub fn cursor(self) -> Cursor {
        match self.offset {
            Self::STDERR => Cursor(format!("{}.stderr", self.part)),
            offset => Cursor(format!("{}.{offset}", self.part)),
        }
    }

    /// Parses a cursor, or an entry's id, which may end in the entry's index in its line.
    pub fn parse(text: &str) -> io::Result<(Self, usize)> {
        let parsed = || {
            let mut numbers = text.split('.');
            let part = numbers.next()?.parse().ok()?;
            let offset = match numbers.next().unwrap_or("0") {
                "stderr" => Self::STDERR,
                offset => offset.parse().ok()?,
            };
            let index = numbers.next().unwrap_or("0").parse().ok()?;
            numbers.next().is_none().then_some((Self { part, offset }, index))
        };
        parsed().ok_or_else(|| {
            let cause = "that cursor is not from a transcript page; read again from the start";
            io::Error::new(io::ErrorKind::InvalidInput, cause)
        })
    }

    pub fn at_share(parts: &[Part], thousandths: u32) -> Self {
        let sizes = sizes(parts);
        let mut offset = sizes.iter().sum::<u64>() * u64::from(thousandths.min(1000)) / 1000;
        for (part, size) in sizes.into_iter().enumerate() {
            if offset <= size {
                return Self { part, offset };
            }
            offset -= size;
        }
        Self::default()
    }

    /// How far into the transcript this is, in thousandths.
    pub fn share(self, parts: &[Part]) -> u32 {
        let sizes = sizes(parts);
        let within = sizes.get(self.part).map_or(0, |size| self.offset.min(*size));
        let passed = sizes.iter().take(self.part).sum::<u64>() + within;
        (passed * 1000 / sizes.iter().sum::<u64>().max(1)) as u32
    }
}

fn sizes(parts: &[Part]) -> Vec<u64> {
    let size = |part: &Part| Some(part.events()?.1.metadata().ok()?.len());
    parts.iter().map(|part| size(part).unwrap_or(0)).collect()
}
