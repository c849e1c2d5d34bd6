//! What a cursor holds.

use std::io;

use reprise_core::transcript::Cursor;
use sha2::{Digest, Sha256};

/// How far after a call its result is looked for. A later one shows as an entry of its own.
const LOOK_AHEAD_BYTES: u64 = 8 << 20;
const MOST_OPEN_CALLS: usize = 64;

/// The start of a line in a part.
#[derive(Clone, Debug, Default)]
pub(super) struct Place {
    pub part: usize,
    pub offset: u64,
    /// Earlier calls that wait for their results, oldest first. With them a page knows which
    /// results an earlier page has shown, without reading backwards.
    pub open: Vec<OpenCall>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct OpenCall {
    key: u64,
    /// Where the call's line ends.
    offset: u64,
}

/// A call's id may be any text, and a cursor should stay short.
fn key(call_id: &str) -> u64 {
    Sha256::digest(call_id).iter().take(8).fold(0, |key, byte| key << 8 | u64::from(*byte))
}

impl Place {
    /// Moves past a line, and gives up on the calls that are now too far behind.
    pub fn advance_to(&mut self, offset: u64) {
        self.offset = offset;
        self.open.retain(|call| offset.saturating_sub(call.offset) <= LOOK_AHEAD_BYTES);
    }

    pub fn open_call(&mut self, call_id: &str, line_end: u64) -> OpenCall {
        if self.open.len() >= MOST_OPEN_CALLS {
            self.open.remove(0);
        }
        let call = OpenCall { key: key(call_id), offset: line_end };
        self.open.push(call);
        call
    }

    pub fn close_call(&mut self, call_id: &str) -> Option<OpenCall> {
        let key = key(call_id);
        let index = self.open.iter().rposition(|call| call.key == key)?;
        Some(self.open.remove(index))
    }

    pub fn cursor(&self) -> Cursor {
        let open = self.open.iter().map(|call| format!(".{:x}.{:x}", call.key, call.offset));
        Cursor(format!("{:x}.{:x}{}", self.part, self.offset, open.collect::<String>()))
    }

    pub fn parse(cursor: &Cursor) -> io::Result<Self> {
        let numbers: Result<Vec<_>, _> =
            cursor.0.split('.').map(|number| u64::from_str_radix(number, 16)).collect();
        match numbers.as_deref().map(<[u64]>::as_chunks) {
            Ok(([[part, offset], open @ ..], [])) => Ok(Self {
                part: usize::try_from(*part).unwrap_or(usize::MAX),
                offset: *offset,
                open: open.iter().map(|&[key, offset]| OpenCall { key, offset }).collect(),
            }),
            _ => Err(io::Error::new(
                io::ErrorKind::InvalidInput,
                "that cursor is not from a transcript page; read again from the start",
            )),
        }
    }
}
