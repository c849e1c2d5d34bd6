//! An error in a file, which becomes a refusal once the file's name is added.

use reprise_core::{Code, Refusal};

pub(crate) struct FileError(Refusal);

impl FileError {
    pub(crate) fn new(cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self(Refusal::new(Code::BadPiece, cause).hint(fix))
    }

    pub(crate) fn too_large(cause: String) -> Self {
        Self::new(cause, "Split it into several pieces.")
    }

    /// Sets the error's line to the line of `text` that holds the byte at `offset`.
    pub(crate) fn at(self, text: &str, offset: usize) -> Self {
        let breaks = text.bytes().take(offset).filter(|byte| *byte == b'\n').count();
        Self(Refusal { line: Some(breaks as u32 + 1), ..self.0 })
    }

    /// Sets the error's line to the line where `part`, a slice of `text`, starts.
    pub(crate) fn on(self, text: &str, part: &str) -> Self {
        self.at(text, offset_in(text, part))
    }

    pub(crate) fn line(&self) -> Option<u32> {
        self.0.line
    }

    pub(crate) fn moved_up(self, lines: u32) -> Self {
        Self(Refusal { line: self.0.line.map(|line| line - lines), ..self.0 })
    }

    pub(crate) fn in_file(self, file: &str) -> Refusal {
        let place = match self.0.line {
            Some(line) => format!("{file}, line {line}"),
            None => file.to_owned(),
        };
        Refusal { code: Code::BadPiece, message: format!("{place}: {}", self.0.message), ..self.0 }
    }
}

impl From<Refusal> for FileError {
    fn from(refusal: Refusal) -> Self {
        Self(refusal)
    }
}

/// Where `part`, a slice of `text`, starts in it.
pub(crate) fn offset_in(text: &str, part: &str) -> usize {
    part.as_ptr().addr().saturating_sub(text.as_ptr().addr())
}

/// Returns the start of `text`, short enough to quote in a message.
pub(crate) fn excerpt(text: &str) -> String {
    let start: String = text.chars().take_while(|c| *c != '\n').take(60).collect();
    if start.len() < text.len() { format!("{start}…") } else { start }
}
