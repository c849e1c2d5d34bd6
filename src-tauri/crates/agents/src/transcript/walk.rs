//! Goes through a transcript one line or one part at a time, in either direction.

use std::io;
use std::rc::Rc;

use reprise_core::transcript::{Entry, EntryBody, Seek};

use super::dialect::Dialect;
use super::fit::Length;
use super::position::Position;
use super::scan::{Direction, Needle, ScanResult};
use super::stream::{ItemRef, Record, Stream};
use super::{Part, single};

/// How far one step looks for a line that matches.
const STEP_BYTES: u64 = 4 << 20;

pub(super) enum Step {
    Single(Box<Entry>),
    Line(Rc<Record>),
    /// The step passed nothing that is shown.
    Nothing,
}

pub(super) struct Walk<'a> {
    parts: &'a [Part],
    live: bool,
    length: Length,
    pub direction: Direction,
    pub position: Position,
    /// How many bytes of events it has gone past.
    pub passed: u64,
    /// The first position passed from which entries may still change.
    pub unsettled: Option<Position>,
    /// The part that was read last, and its file if there is one.
    open: Option<(usize, Option<Stream>)>,
}

impl<'a> Walk<'a> {
    pub fn new(parts: &'a [Part], seek: &Seek, live: bool, length: Length) -> io::Result<Self> {
        let end = Position::start_of(parts.len());
        let (direction, position) = match seek {
            Seek::Start => (Direction::Forward, Position::default()),
            Seek::End => (Direction::Backward, end),
            Seek::After(cursor) => (Direction::Forward, Position::parse(&cursor.0)?.0),
            Seek::Before(cursor) => (Direction::Backward, Position::parse(&cursor.0)?.0),
            Seek::Share(share) => (Direction::Forward, Position::at_share(parts, *share)),
        };
        let position = position.min(end);
        let mut walk = Self {
            parts,
            live,
            length,
            direction,
            position,
            passed: 0,
            unsettled: None,
            open: None,
        };
        // If the last file may grow, the end of the transcript is a position within that file.
        if position == end && parts.last().is_some_and(|part| walk.may_grow(part)) {
            walk.position = Position { part: end.part - 1, offset: Position::STDERR };
        }
        let Position { part, offset } = walk.position;
        if offset != Position::STDERR || parts.get(part).is_some_and(|part| walk.may_grow(part)) {
            let stream = walk.stream(part)?;
            walk.position.offset =
                stream.map_or(Ok(0), |stream| stream.scanner.boundary_from(offset))?;
        }
        Ok(walk)
    }

    fn may_grow(&self, part: &Part) -> bool {
        match part.inner() {
            Part::Stream { ended, .. } => self.live && !ended,
            part => matches!(part, Part::File { .. }),
        }
    }

    /// The open file of a part. Returns `None` if the part is not a file of events, or its file is
    /// missing.
    pub fn stream(&mut self, index: usize) -> io::Result<Option<&mut Stream>> {
        let Some(part) = self.parts.get(index) else { return Ok(None) };
        let Some((agent, path)) = part.events() else { return Ok(None) };
        if self.open.as_ref().is_none_or(|(open, _)| *open != index) {
            let ended = !self.may_grow(part) || matches!(part, Part::File { .. });
            self.open = Some((index, Stream::open(Dialect::of(agent), path, ended, self.length)?));
        }
        Ok(self.open.as_mut().and_then(|(_, stream)| stream.as_mut()))
    }

    /// Takes one step, or returns `None` at the end. With a needle it skips the lines that do not
    /// hold it.
    pub fn step(&mut self, needle: Option<&Needle>) -> io::Result<Option<Step>> {
        let (Position { part, offset }, direction) = (self.position, self.direction);
        if let Some(stream) = self.stream(part)?.filter(|_| offset != Position::STDERR)
            && stream.scanner.remaining(offset, direction) > 0
        {
            let scanned = match (needle, direction) {
                (Some(needle), _) => stream.scanner.find(needle, offset, direction, STEP_BYTES)?,
                (None, Direction::Forward) => ScanResult::Line(offset),
                (None, Direction::Backward) => {
                    ScanResult::Line(stream.scanner.line_start(offset - 1)?)
                }
            };
            let (step, reached) = match scanned {
                ScanResult::NoneUntil(boundary) => (Step::Nothing, boundary),
                ScanResult::Line(start) => {
                    let record = stream.record(start)?;
                    let reached =
                        if direction == Direction::Forward { record.bytes.end } else { start };
                    (Step::Line(record), reached)
                }
            };
            self.passed += reached.abs_diff(offset);
            self.position.offset = reached;
            return Ok(Some(step));
        }
        match direction {
            Direction::Forward => self.leave_part(),
            Direction::Backward => self.enter_part_before(),
        }
    }

    fn leave_part(&mut self) -> io::Result<Option<Step>> {
        let index = self.position.part;
        let Some(part) = self.parts.get(index) else { return Ok(None) };
        if self.may_grow(part) && index + 1 == self.parts.len() {
            return Ok(None);
        }
        self.position = Position::start_of(index + 1);
        self.single(index).map(Some)
    }

    fn enter_part_before(&mut self) -> io::Result<Option<Step>> {
        let Position { part, offset } = self.position;
        let is_past_single = offset == Position::STDERR;
        let Some(index) = part.checked_sub(usize::from(!is_past_single)) else { return Ok(None) };
        self.position = self.end_of_events(index)?;
        if is_past_single { Ok(Some(Step::Nothing)) } else { self.single(index).map(Some) }
    }

    /// The position of a part's only entry, or of a stream's stderr.
    pub fn end_of_events(&mut self, part: usize) -> io::Result<Position> {
        Ok(Position { part, offset: self.stream(part)?.map_or(0, |stream| stream.scanner.end) })
    }

    fn single(&mut self, index: usize) -> io::Result<Step> {
        let part = &self.parts[index];
        let grows = self.may_grow(part);
        let entry = if grows { None } else { single::entry(part, index, self.length)? };
        let has_ended = |part: &Part| matches!(part.inner(), Part::Stream { ended: true, .. });
        let may_change = match part.inner() {
            Part::Shell { exit, .. } => exit.is_none(),
            // A launch is listed a moment before its folder is written.
            Part::Prompt { .. } => entry.is_none() && !self.parts[index..].iter().any(has_ended),
            _ => grows,
        };
        if self.live && may_change {
            let position = self.end_of_events(index)?;
            self.unsettle(position);
        }
        Ok(entry.map_or(Step::Nothing, |entry| Step::Single(entry.into())))
    }

    /// The entry of an item in the part that is being read, unless it is part of an earlier one.
    pub fn entry(&mut self, item_ref: &ItemRef) -> io::Result<Option<Entry>> {
        let (index, parts) = (self.position.part, self.parts);
        let Some(stream) = self.stream(index)? else { return Ok(None) };
        let Some(entry) = stream.entry(index, item_ref)? else { return Ok(None) };
        let may_change = match entry.body {
            EntryBody::Tool { result: None, .. } => stream.is_near_the_end(&item_ref.0),
            EntryBody::Unknown { .. } => item_ref.0.bytes.end == stream.scanner.end,
            _ => false,
        };
        if may_change && self.live && self.may_grow(&parts[index]) {
            self.unsettle(Position { part: index, offset: item_ref.0.bytes.start });
        }
        Ok(Some(Entry { reviewer: matches!(parts[index], Part::Review(_)), ..entry }))
    }

    /// The entries of the next step, oldest first. `None` at the end.
    pub fn next_entries(&mut self) -> io::Result<Option<Vec<Entry>>> {
        Ok(Some(match self.step(None)? {
            None => return Ok(None),
            Some(Step::Nothing) => Vec::new(),
            Some(Step::Single(entry)) => vec![*entry],
            Some(Step::Line(record)) => (0..record.items.len())
                .filter_map(|index| self.entry(&(record.clone(), index)).transpose())
                .collect::<io::Result<_>>()?,
        }))
    }

    fn unsettle(&mut self, position: Position) {
        self.unsettled = Some(self.unsettled.map_or(position, |first| first.min(position)));
    }
}
