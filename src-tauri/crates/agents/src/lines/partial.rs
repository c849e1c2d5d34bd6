//! The line being read, with its long strings shortened as they come.

/// A line may hold this many strings of the greatest length.
pub(super) const STRINGS_PER_LINE: usize = 8;

#[derive(Default)]
pub(super) struct PartialLine {
    pub string_bytes: usize,
    pub kept: Vec<u8>,
    pub cut: bool,
    /// Where in `kept` the open string starts.
    string: Option<usize>,
    /// The rest of the open string is being dropped.
    dropping: bool,
    /// What has come so far ends in an odd number of backslashes.
    escaping: bool,
}

impl PartialLine {
    pub fn keeping(string_bytes: usize) -> Self {
        Self { string_bytes, ..Self::default() }
    }

    pub fn extend(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            if self.kept.len() > self.string_bytes * STRINGS_PER_LINE {
                self.cut = true;
                return;
            }
            let (text, rest) = bytes.split_at(memchr::memchr(b'"', bytes).unwrap_or(bytes.len()));
            self.keep(text);
            let run = backslashes_ending(text);
            self.escaping = (run % 2 == 1) != (self.escaping && run == text.len());
            let Some((_, rest)) = rest.split_first() else { return };
            if std::mem::take(&mut self.escaping) {
                self.keep(b"\"");
            } else {
                self.kept.push(b'"');
                self.string = self.string.is_none().then_some(self.kept.len());
                self.dropping = false;
            }
            bytes = rest;
        }
    }

    fn keep(&mut self, bytes: &[u8]) {
        if self.dropping {
            return;
        }
        self.kept.extend_from_slice(bytes);
        let limit = self.string.map(|start| start + self.string_bytes);
        if let Some(limit) = limit.filter(|limit| self.kept.len() > *limit) {
            // An escape this near the limit may be split by it.
            let near = limit - r"\u0000".len();
            let escape = memchr::memrchr(b'\\', &self.kept[near..limit]).map(|at| near + at);
            self.kept
                .truncate(escape.map_or(limit, |at| at - backslashes_ending(&self.kept[..at])));
            (self.dropping, self.cut) = (true, true);
        }
    }
}

fn backslashes_ending(bytes: &[u8]) -> usize {
    bytes.iter().rev().take_while(|byte| **byte == b'\\').count()
}
