//! A file of events, read at any line, with each tool call joined to its result.
//!
//! A call and a result belong together if they are neighbours among the items with their id. That
//! rule gives the same answer in both directions, so no page needs to know what another has shown.

use std::collections::VecDeque;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use reprise_core::Time;
use reprise_core::transcript::{Entry, EntryBody};

use super::dialect::{Dialect, Item, Link};
use super::fit::Length;
use super::scan::{Direction, Needle, ScanResult, Scanner};
use crate::lines::{Line, Lines, open_if_present};

/// A result further than this from its call shows as an entry of its own.
const JOIN_BYTES: u64 = 8 << 20;
/// How many short lines are cached. A line is read once for itself, and again for its call or
/// result.
const KEPT_RECORDS: usize = 16;
const KEPT_RECORD_BYTES: u64 = 128 << 10;

/// A line, parsed.
pub(super) struct Record {
    pub bytes: Range<u64>,
    pub items: Vec<Item>,
    cut: bool,
    parent: Option<String>,
    at: Option<Time>,
    subagent_file: Option<PathBuf>,
}

/// An item, by its line and its index there.
pub(super) type ItemRef = (Rc<Record>, usize);

pub(super) struct Stream {
    pub dialect: &'static Dialect,
    pub scanner: Scanner,
    lines: Lines,
    path: PathBuf,
    folder: String,
    kept: VecDeque<Rc<Record>>,
}

impl Stream {
    /// Opens the file, or returns `None` if it does not exist. An unfinished last line is ignored
    /// unless the writer has `ended`.
    pub fn open(
        dialect: &'static Dialect,
        path: &Path,
        ended: bool,
        length: Length,
    ) -> io::Result<Option<Self>> {
        let (Some(file), Some(lines)) = (open_if_present(path)?, Lines::open(path)?) else {
            return Ok(None);
        };
        let mut scanner = Scanner::new(file)?;
        if !ended {
            scanner.end = scanner.line_start(scanner.end)?;
        }
        let mut lines = lines.until(scanner.end.min(1 << 20));
        let folder = folder(dialect, &mut lines)?.unwrap_or_default();
        let lines = lines.until(scanner.end);
        let lines = if length == Length::Whole { lines.keeping(length.bytes()) } else { lines };
        Ok(Some(Self { dialect, scanner, lines, path: path.into(), folder, kept: VecDeque::new() }))
    }

    /// The line that starts here.
    pub fn record(&mut self, start: u64) -> io::Result<Rc<Record>> {
        if let Some(record) = self.kept.iter().find(|record| record.bytes.start == start) {
            return Ok(record.clone());
        }
        self.lines.seek(start)?;
        let line = self.lines.next(true)?.ok_or(io::ErrorKind::UnexpectedEof)?;
        let record = Rc::new(self.parse(line));
        if record.bytes.end - start <= KEPT_RECORD_BYTES {
            self.kept.truncate(KEPT_RECORDS - 1);
            self.kept.push_front(record.clone());
        }
        Ok(record)
    }

    fn parse(&self, line: Line) -> Record {
        let event = line.event().unwrap_or_default();
        let items = match (self.dialect.items)(&event, &self.folder) {
            Some(items) => items,
            None if line.text.is_empty() => Vec::new(),
            None => vec![EntryBody::Unknown { text: line.text }.into()],
        };
        Record {
            bytes: line.start..line.end,
            items,
            cut: line.cut,
            parent: (self.dialect.parent)(&event).map(str::to_owned),
            at: event["timestamp"].as_str().and_then(|time| time.parse().ok()).map(Time),
            subagent_file: (self.dialect.subagent_file)(&event, &self.path),
        }
    }

    /// Finds the result of a call, or the call of a result or of a repeat.
    pub fn partner(&mut self, (record, index): &ItemRef) -> io::Result<Option<ItemRef>> {
        let item = &record.items[*index];
        let (direction, wanted) = match item.link {
            Link::Alone => return Ok(None),
            Link::Call => (Direction::Forward, Link::Result),
            Link::Result | Link::Repeat => (Direction::Backward, Link::Call),
        };
        let Some(id) = item.call_id() else { return Ok(None) };
        let nearest = |record: &Record, among: Range<usize>| {
            let mut same = among.filter(|index| {
                let other = &record.items[*index];
                matches!(other.link, Link::Call | Link::Result) && other.call_id() == Some(id)
            });
            if direction == Direction::Forward { same.next() } else { same.next_back() }
        };
        let (origin, mut among) = match direction {
            Direction::Forward => (record.bytes.end, index + 1..record.items.len()),
            Direction::Backward => (record.bytes.start, 0..*index),
        };
        let (spelling, mut record) = (spelling(id), record.clone());
        loop {
            if let Some(index) = nearest(&record, among) {
                return Ok((record.items[index].link == wanted).then_some((record, index)));
            }
            let from =
                if direction == Direction::Forward { record.bytes.end } else { record.bytes.start };
            let Some(reach) = JOIN_BYTES.checked_sub(from.abs_diff(origin)) else { break };
            let needle = Needle::Bytes(spelling.as_bytes());
            let ScanResult::Line(start) = self.scanner.find(&needle, from, direction, reach)?
            else {
                break;
            };
            record = self.record(start)?;
            let near =
                if direction == Direction::Forward { record.bytes.start } else { record.bytes.end };
            if near.abs_diff(origin) > JOIN_BYTES {
                break;
            }
            among = 0..record.items.len();
        }
        Ok(None)
    }

    /// The entry that an item shows as. `None` if it is part of an earlier one.
    pub fn entry(&mut self, part: usize, item_ref: &ItemRef) -> io::Result<Option<Entry>> {
        let (record, item) = (&item_ref.0, &item_ref.0.items[item_ref.1]);
        let partner = self.partner(item_ref)?;
        if partner.is_some() && item.link != Link::Call {
            return Ok(None);
        }
        let mut entry = Entry {
            id: format!("{part}.{}.{}", record.bytes.start, item_ref.1),
            parent: record.parent.clone(),
            reviewer: false,
            at: record.at,
            cut: record.cut,
            body: item.body.clone(),
        };
        if let Some((later, index)) = partner
            && let EntryBody::Tool { call, result } = &mut entry.body
            && let EntryBody::Tool { call: told, result: Some(outcome) } = &later.items[index].body
        {
            let took = later.at.zip(record.at).map(|(end, start)| end.since(start).as_millis());
            let result = result.insert(outcome.clone());
            result.duration_ms = result.duration_ms.or(took.and_then(|ms| ms.try_into().ok()));
            result.transcript = later.subagent_file.as_ref().map(|file| file.display().to_string());
            if !told.diff.is_empty() {
                call.diff.clone_from(&told.diff);
            }
            // Some calls have their subject only in their result.
            if call.summary.is_empty() && call.name == told.name {
                (call.summary, call.input) = (told.summary.clone(), told.input.clone());
            }
            entry.cut |= later.cut;
        }
        Ok(Some(entry))
    }

    /// Whether what is written next could be the result of a call in this line.
    pub fn is_near_the_end(&self, record: &Record) -> bool {
        self.scanner.end - record.bytes.end <= JOIN_BYTES
    }
}

/// Bytes that every line with this id holds, however its writer escapes text.
fn spelling(id: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-.: ".contains(c);
    match id.split(|c| !is_plain(c)).max_by_key(|run| run.len()) {
        Some(run) if run == id && id.len() <= 256 => format!("\"{id}\""),
        Some(run) if !run.is_empty() => run[..run.len().min(256)].to_owned(),
        _ => "\"".into(),
    }
}

/// The agent's folder, which one of its first events names. Paths are shown relative to it.
pub(super) fn folder(dialect: &Dialect, lines: &mut Lines) -> io::Result<Option<String>> {
    for _ in 0..20 {
        let Some(line) = lines.next_finished()? else { break };
        if let Some(folder) = line.event().as_ref().and_then(dialect.folder) {
            return Ok(Some(folder.to_owned()));
        }
    }
    Ok(None)
}
