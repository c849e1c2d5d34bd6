//! Reads JSON lines of any length in bounded memory.
//!
//! A long line is nearly always long because of one string in it. Strings are shortened as they
//! are read, so the line stays valid JSON and keeps all its other fields.

mod partial;

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use serde_json::Value;

use self::partial::PartialLine;

const STRING_BYTES: usize = 128 << 10;

pub(crate) struct Line {
    pub start: u64,
    /// Where the next line starts.
    pub end: u64,
    pub text: String,
    pub cut: bool,
}

impl Line {
    /// The line as JSON. Returns `None` if it is incomplete or is not an object.
    pub fn event(&self) -> Option<Value> {
        parse(&self.text)
    }
}

/// Returns `None` unless the text is a JSON object.
pub(crate) fn parse(text: &str) -> Option<Value> {
    let repaired = |_| serde_json::from_str(&without_lone_surrogates(text));
    serde_json::from_str(text).or_else(repaired).ok().filter(Value::is_object)
}

/// Replaces each half of a surrogate pair that stands alone. JavaScript writes one when it cuts a
/// string inside an emoji.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut repaired = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(at) = rest.find('\\') {
        repaired.push_str(&rest[..at]);
        rest = &rest[at..];
        let (length, replacement) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (12, None),
            (Some(0xD800..=0xDFFF), _) => (6, Some("\u{FFFD}")),
            _ => (if rest.starts_with("\\\\") { 2 } else { 1 }, None),
        };
        repaired.push_str(replacement.unwrap_or(&rest[..length]));
        rest = &rest[length..];
    }
    repaired + rest
}

/// Opens a file. Returns `None` if it does not exist.
pub(crate) fn open_if_present(path: &Path) -> io::Result<Option<File>> {
    match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        opened => opened.map(Some),
    }
}

/// The events of a finished file, as far as it can be read.
pub(crate) fn events(path: &Path) -> impl Iterator<Item = Value> {
    let mut lines = Lines::open(path).ok().flatten();
    std::iter::from_fn(move || lines.as_mut()?.next(true).ok()?).filter_map(|line| line.event())
}

pub(crate) struct Lines {
    reader: BufReader<File>,
    start: u64,
    position: u64,
    /// The offset at which reading stops.
    end: u64,
    partial: PartialLine,
}

impl Lines {
    pub fn open(path: &Path) -> io::Result<Option<Self>> {
        let Some(file) = open_if_present(path)? else { return Ok(None) };
        let reader = BufReader::with_capacity(STRING_BYTES / 2, file);
        let partial = PartialLine::keeping(STRING_BYTES);
        Ok(Some(Self { reader, start: 0, position: 0, end: u64::MAX, partial }))
    }

    pub fn until(self, end: u64) -> Self {
        Self { end, ..self }
    }

    /// Shortens only the strings that are longer than this.
    pub fn keeping(self, string_bytes: usize) -> Self {
        Self { partial: PartialLine::keeping(string_bytes), ..self }
    }

    /// Goes to the start of another line.
    pub fn seek(&mut self, offset: u64) -> io::Result<()> {
        self.reader.seek_relative(offset.wrapping_sub(self.position) as i64)?;
        (self.start, self.position) = (offset, offset);
        self.partial = PartialLine::keeping(self.partial.string_bytes);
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
                Some(end) if self.position == self.start => {
                    self.partial.kept = bytes[..end].to_vec()
                }
                _ => self.partial.extend(&bytes[..newline.unwrap_or(bytes.len())]),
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
        let fresh = PartialLine::keeping(self.partial.string_bytes);
        let PartialLine { kept, cut, .. } = std::mem::replace(&mut self.partial, fresh);
        // Strict decoding comes first, since lossy decoding is many times slower.
        let text = String::from_utf8(kept)
            .unwrap_or_else(|invalid| String::from_utf8_lossy(invalid.as_bytes()).into_owned());
        let text = text.trim_start_matches('\u{FEFF}').trim().to_owned();
        let start = std::mem::replace(&mut self.start, self.position);
        Line { start, end: self.position, text, cut }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn only_line(content: &str) -> Line {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, content).unwrap();
        Lines::open(file.path()).unwrap().unwrap().next(true).unwrap().unwrap()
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
        assert!(line.cut && line.text.len() < 2 * STRING_BYTES * partial::STRINGS_PER_LINE);
        assert_eq!(line.end, 6 << 20);
    }

    #[test]
    fn half_an_emoji_does_not_spoil_its_line() {
        let event = only_line(r#"{"text":"\ud83d\ude00 \\ud83d \ud83d"}"#).event().unwrap();
        assert_eq!(event["text"], "😀 \\ud83d \u{FFFD}");
    }
}
