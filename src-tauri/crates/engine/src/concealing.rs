//! The secrets that this engine has seen, in any client's environment or any piece's included files.

use std::io::{self, Write};
use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use reprise_core::Environment;
use reprise_core::secrets::Secrets;

static KNOWN: RwLock<Secrets> = RwLock::new(Secrets::new());

pub fn known() -> RwLockReadGuard<'static, Secrets> {
    KNOWN.read().unwrap_or_else(PoisonError::into_inner)
}

pub fn learn(secrets: &Secrets) {
    KNOWN.write().unwrap_or_else(PoisonError::into_inner).extend(secrets);
}

pub fn learn_from(environment: &Environment) {
    let variables = environment.0.iter().map(|(name, value)| (&**name, &**value));
    KNOWN.write().unwrap_or_else(PoisonError::into_inner).learn(variables);
}

/// For a reply that quotes a launch's own files.
pub fn in_json(reply: Vec<u8>) -> serde_json::Result<Vec<u8>> {
    let mut value = serde_json::from_slice(&reply)?;
    known().conceal_json(&mut value);
    serde_json::to_vec(&value)
}

/// It holds back each line until it is whole, so it has to be flushed.
pub struct Concealing<W>(pub W, pub Vec<u8>);

impl<W: Write> Write for Concealing<W> {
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
