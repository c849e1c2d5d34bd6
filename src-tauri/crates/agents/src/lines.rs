//! Reads JSON lines of any length in bounded memory.
//!
//! A long line is nearly always long because of one string in it. Strings are shortened as they
//! are read, so the line stays valid JSON and keeps all its other fields.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::Path;

use serde_json::Value;

const STRING_BYTES: usize = 128 << 10;
/// A line may hold this many strings of the greatest length.
const STRINGS_A_LINE: usize = 8;

pub(crate) struct Line {
    pub start: u64,
    /// Where the next line starts.
    pub end: u64,
    pub text: String,
    pub cut: bool,
}

impl Line {
    /// `None` if the line is torn, or is no JSON object.
    pub fn event(&self) -> Option<Value> {
        serde_json::from_str(&self.text)
            .or_else(|_| serde_json::from_str(&without_lone_surrogates(&self.text)))
            .ok()
            .filter(Value::is_object)
    }
}

/// JavaScript writes half of a surrogate pair when it cuts a string inside an emoji.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut mended = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(at) = rest.find('\\') {
        mended.push_str(&rest[..at]);
        rest = &rest[at..];
        let (length, replacement) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (12, None),
            (Some(0xD800..=0xDFFF), _) => (6, Some("\u{FFFD}")),
            _ => (if rest.starts_with("\\\\") { 2 } else { 1 }, None),
        };
        mended.push_str(replacement.unwrap_or(&rest[..length]));
        rest = &rest[length..];
    }
    mended + rest
}

/// `None` if there is no such file.
pub(crate) fn open_if_present(path: &Path) -> io::Result<Option<File>> {
    match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        opened => opened.map(Some),
    }
}

pub(crate) struct Lines {
    reader: BufReader<File>,
    start: u64,
    position: u64,
    /// Nothing is read from here on.
    end: u64,
    draft: Draft,
}

impl Lines {
    pub fn open(path: &Path, offset: u64) -> io::Result<Option<Self>> {
        let Some(mut file) = open_if_present(path)? else { return Ok(None) };
        file.seek(SeekFrom::Start(offset))?;
        let reader = BufReader::with_capacity(STRING_BYTES / 2, file);
        let draft = Draft::keeping(STRING_BYTES);
        Ok(Some(Self { reader, start: offset, position: offset, end: u64::MAX, draft }))
    }

    pub fn until(self, end: u64) -> Self {
        Self { end, ..self }
    }

    /// Shortens only the strings that are longer than this.
    pub fn keeping(self, string_bytes: usize) -> Self {
        Self { draft: Draft::keeping(string_bytes), ..self }
    }

    /// Goes to the start of another line.
    pub fn seek(&mut self, offset: u64) -> io::Result<()> {
        self.reader.seek_relative(offset.wrapping_sub(self.position) as i64)?;
        (self.start, self.position) = (offset, offset);
        self.draft = Draft::keeping(self.draft.string_bytes);
        Ok(())
    }

    /// The next line that has its newline. After `None`, a later call sees what was appended.
    pub fn next_finished(&mut self) -> io::Result<Option<Line>> {
        loop {
            let bytes = self.reader.fill_buf()?;
            let left = self.end.saturating_sub(self.position).min(bytes.len() as u64);
            let bytes = &bytes[..left as usize];
            if bytes.is_empty() {
                return Ok(None);
            }
            let newline = memchr::memchr(b'\n', bytes);
            match newline {
                // Most lines are too short to need a look at their strings.
                Some(end) if self.position == self.start => self.draft.kept = bytes[..end].to_vec(),
                _ => self.draft.extend(&bytes[..newline.unwrap_or(bytes.len())]),
            }
            let used = newline.map_or(bytes.len(), |at| at + 1);
            self.reader.consume(used);
            self.position += used as u64;
            if newline.is_some() {
                return Ok(Some(self.take()));
            }
        }
    }

    /// The next line. Once the writer has `ended`, the last one needs no newline.
    pub fn next(&mut self, ended: bool) -> io::Result<Option<Line>> {
        let finished = self.next_finished()?;
        Ok(finished.or_else(|| (ended && self.position > self.start).then(|| self.take())))
    }

    fn take(&mut self) -> Line {
        let fresh = Draft::keeping(self.draft.string_bytes);
        let Draft { kept, cut, .. } = std::mem::replace(&mut self.draft, fresh);
        let text = String::from_utf8_lossy(&kept).trim_start_matches('\u{FEFF}').trim().to_owned();
        let start = std::mem::replace(&mut self.start, self.position);
        Line { start, end: self.position, text, cut }
    }
}

/// The line being read.
#[derive(Default)]
struct Draft {
    string_bytes: usize,
    kept: Vec<u8>,
    cut: bool,
    /// Where in `kept` the open string starts.
    string: Option<usize>,
    /// The rest of the open string is being dropped.
    dropping: bool,
    /// What has come so far ends in an odd number of backslashes.
    escaping: bool,
}

impl Draft {
    fn keeping(string_bytes: usize) -> Self {
        Self { string_bytes, ..Self::default() }
    }

    fn extend(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            if self.kept.len() > self.string_bytes * STRINGS_A_LINE {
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

#[cfg(test)]
mod tests {
    use super::*;

    fn only_line(content: &str) -> Line {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, content).unwrap();
        Lines::open(file.path(), 0).unwrap().unwrap().next(true).unwrap().unwrap()
    }

    #[test]
    fn a_long_string_is_shortened_wherever_its_escapes_fall() {
        let awkward = r#"\"\\\n\u00e9\ud83d\ude00é"#;
        for shift in 0..=awkward.len() {
            let long = "x".repeat(STRING_BYTES - shift) + &awkward.repeat(3);
            let line = only_line(&format!(r#"{{"long":"{long}","last":true}}"#));
            assert!(line.cut && line.text.len() < STRING_BYTES + 40, "{shift}");
            assert_eq!(line.event().unwrap()["last"], true, "{shift}");
        }
    }

    #[test]
    fn a_long_line_of_anything_else_is_bounded_too() {
        let line = only_line(&"[1,".repeat(2 << 20));
        assert!(line.cut && line.text.len() < 2 * STRING_BYTES * STRINGS_A_LINE);
        assert_eq!(line.end, 6 << 20);
    }

    #[test]
    fn half_an_emoji_does_not_spoil_its_line() {
        let event = only_line(r#"{"text":"\ud83d\ude00 \\ud83d \ud83d"}"#).event().unwrap();
        assert_eq!(event["text"], "😀 \\ud83d \u{FFFD}");
    }
}
