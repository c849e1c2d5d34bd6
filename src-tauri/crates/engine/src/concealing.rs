//! Conceals known secrets in replies and exports that quote a launch's own files.

use std::io::{self, Write};

pub use reprise_workspace::concealing::{known, learn_from};

pub fn in_json(reply: Vec<u8>) -> serde_json::Result<Vec<u8>> {
    let mut value = serde_json::from_slice(&reply)?;
    known().conceal_json(&mut value);
    serde_json::to_vec(&value)
}

/// A writer that conceals secrets. It buffers each line until it is complete, so it must be
/// flushed.
pub struct ConcealingWriter<W>(pub W, pub Vec<u8>);

impl<W: Write> Write for ConcealingWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1.extend(bytes);
        if bytes.ends_with(b"\n") {
            self.flush()?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let mut text = String::from_utf8_lossy(&std::mem::take(&mut self.1)).into_owned();
        known().conceal(&mut text);
        self.0.write_all(text.as_bytes())
    }
}
