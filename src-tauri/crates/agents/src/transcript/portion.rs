//! Reads one entry in full, a portion at a time.

use std::io;
use std::ops::Range;

use reprise_core::transcript::{Cursor, Entry, EntryBody, Portion, Seek};

use super::fit::Length;
use super::position::Position;
use super::walk::{Step, Walk};
use super::{Part, diff};

const PORTION_BYTES: u64 = 128 << 10;

/// The entry's text with nothing cut. `number` counts from 0.
pub fn whole_text(parts: &[Part], id: &str, number: u32) -> io::Result<Portion> {
    let text = match whole_entry(parts, id)?.body {
        EntryBody::User { text, .. }
        | EntryBody::Assistant { text }
        | EntryBody::Thinking { text }
        | EntryBody::Context { text, .. }
        | EntryBody::Notice { text, .. }
        | EntryBody::Unknown { text } => text,
        EntryBody::Tool { call, result } => {
            let diff = diff::signed(&call.diff);
            let asked = if diff.is_empty() { call.input } else { diff };
            format!("{asked}\n\n{}", result.unwrap_or_default().output)
        }
    };
    Ok(of_text(&text, number))
}

/// The lines of the file that the entry was read from. An entry that Reprise made has none, and is
/// shown as JSON.
pub fn raw_lines(parts: &[Part], id: &str, number: u32) -> io::Result<Portion> {
    let (position, index) = Position::parse(id)?;
    let mut walk = walk_from(parts, id, Length::Short)?;
    let (Some(Step::Line(record)), Some(stream)) = (walk.step(None)?, walk.stream(position.part)?)
    else {
        return Ok(of_text(&serde_json::to_string(&whole_entry(parts, id)?)?, number));
    };
    if record.bytes.start != position.offset || index >= record.items.len() {
        return Err(no_such_entry());
    }
    let mut lines = vec![record.bytes.clone()];
    lines.extend(stream.partner(&(record, index))?.map(|(result, _)| result.bytes.clone()));
    lines.dedup();
    let (wanted, mut passed, mut bytes) = (span(number), 0, Vec::new());
    for line in lines {
        let at = |offset: u64| line.end.min(line.start + offset.saturating_sub(passed));
        // A few bytes more, to finish the last character.
        bytes.extend_from_slice(stream.scanner.read(at(wanted.start), at(wanted.end + 3))?);
        passed += line.end - line.start;
    }
    let boundary = |at: usize| {
        let at = at.min(bytes.len());
        at + bytes[at..].iter().take(3).take_while(|byte| **byte & 0xC0 == 0x80).count()
    };
    let text = String::from_utf8_lossy(&bytes[boundary(0)..boundary(PORTION_BYTES as usize)]);
    Ok(Portion { text: text.into_owned(), parts: count(passed) })
}

fn walk_from<'a>(parts: &'a [Part], id: &str, length: Length) -> io::Result<Walk<'a>> {
    Walk::new(parts, &Seek::After(Cursor(id.into())), false, length)
}

fn whole_entry(parts: &[Part], id: &str) -> io::Result<Entry> {
    let entries = walk_from(parts, id, Length::Whole)?.next_entries()?;
    entries.into_iter().flatten().find(|entry| entry.id == id).ok_or_else(no_such_entry)
}

fn no_such_entry() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, "it has no such entry, so it may have been changed")
}

fn of_text(text: &str, number: u32) -> Portion {
    let at = |offset: u64| text.ceil_char_boundary(offset.min(text.len() as u64) as usize);
    let Range { start, end } = span(number);
    Portion { text: text[at(start)..at(end)].to_owned(), parts: count(text.len() as u64) }
}

fn span(number: u32) -> Range<u64> {
    let start = u64::from(number) * PORTION_BYTES;
    start..start + PORTION_BYTES
}

fn count(bytes: u64) -> u32 {
    bytes.div_ceil(PORTION_BYTES).max(1) as u32
}
