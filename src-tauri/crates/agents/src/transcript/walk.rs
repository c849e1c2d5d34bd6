//! Goes through a transcript a line or a part at a time, either way.

use std::io;
use std::rc::Rc;

use reprise_core::transcript::{Entry, EntryBody, Seek};

use super::dialect::Dialect;
use super::fit::Length;
use super::place::Place;
use super::scan::{Needle, Sought, Way};
use super::stream::{Record, Spot, Stream};
use super::{Part, single};

/// How far one step looks for a line that matches.
const STEP_BYTES: u64 = 4 << 20;

pub(super) enum Step {
    Single(Box<Entry>),
    Line(Rc<Record>),
    /// It moved on, past nothing that shows.
    Nothing,
}

pub(super) struct Walk<'a> {
    parts: &'a [Part],
    live: bool,
    length: Length,
    pub way: Way,
    pub place: Place,
    /// How many bytes of events it has gone past.
    pub passed: u64,
    /// The first place passed from which entries may still change.
    pub unsettled: Option<Place>,
    /// The part that was read last, and its file if there is one.
    open: Option<(usize, Option<Stream>)>,
}

impl<'a> Walk<'a> {
    pub fn new(parts: &'a [Part], seek: &Seek, live: bool, length: Length) -> io::Result<Self> {
        let end = Place::start_of(parts.len());
        let (way, place) = match seek {
            Seek::Start => (Way::Forward, Place::default()),
            Seek::End => (Way::Backward, end),
            Seek::After(cursor) => (Way::Forward, Place::parse(&cursor.0)?.0),
            Seek::Before(cursor) => (Way::Backward, Place::parse(&cursor.0)?.0),
            Seek::Share(share) => (Way::Forward, Place::at_share(parts, *share)),
        };
        let place = place.min(end);
        let mut walk =
            Self { parts, live, length, way, place, passed: 0, unsettled: None, open: None };
        // The end of a file that may grow is within it.
        if place == end && parts.last().is_some_and(|part| walk.may_grow(part)) {
            walk.place = Place { part: end.part - 1, offset: Place::STDERR };
        }
        let Place { part, offset } = walk.place;
        if offset != Place::STDERR || parts.get(part).is_some_and(|part| walk.may_grow(part)) {
            let stream = walk.stream(part)?;
            walk.place.offset = stream.map_or(Ok(0), |stream| stream.scanner.edge_from(offset))?;
        }
        Ok(walk)
    }

    fn may_grow(&self, part: &Part) -> bool {
        match part.bare() {
            Part::Stream { ended, .. } => self.live && !ended,
            part => matches!(part, Part::File { .. }),
        }
    }

    /// `None` for a part that is no file of events, or whose file is not there.
    pub fn stream(&mut self, index: usize) -> io::Result<Option<&mut Stream>> {
        let Some(part) = self.parts.get(index) else { return Ok(None) };
        let Some((agent, path)) = part.events() else { return Ok(None) };
        if self.open.as_ref().is_none_or(|(open, _)| *open != index) {
            let ended = !self.may_grow(part) || matches!(part, Part::File { .. });
            self.open = Some((index, Stream::open(Dialect::of(agent), path, ended, self.length)?));
        }
        Ok(self.open.as_mut().and_then(|(_, stream)| stream.as_mut()))
    }

    /// `None` at the end. With a needle it passes over the lines that do not hold it.
    pub fn step(&mut self, needle: Option<&Needle>) -> io::Result<Option<Step>> {
        let (Place { part, offset }, way) = (self.place, self.way);
        if let Some(stream) = self.stream(part)?.filter(|_| offset != Place::STDERR)
            && stream.scanner.room(offset, way) > 0
        {
            let sought = match (needle, way) {
                (Some(needle), _) => stream.scanner.find(needle, offset, way, STEP_BYTES)?,
                (None, Way::Forward) => Sought::Line(offset),
                (None, Way::Backward) => Sought::Line(stream.scanner.line_start(offset - 1)?),
            };
            let (step, reached) = match sought {
                Sought::NoneUntil(edge) => (Step::Nothing, edge),
                Sought::Line(start) => {
                    let record = stream.record(start)?;
                    let reached = if way == Way::Forward { record.bytes.end } else { start };
                    (Step::Line(record), reached)
                }
            };
            self.passed += reached.abs_diff(offset);
            self.place.offset = reached;
            return Ok(Some(step));
        }
        match way {
            Way::Forward => self.leave_part(),
            Way::Backward => self.enter_part_before(),
        }
    }

    fn leave_part(&mut self) -> io::Result<Option<Step>> {
        let index = self.place.part;
        let Some(part) = self.parts.get(index) else { return Ok(None) };
        if self.may_grow(part) && index + 1 == self.parts.len() {
            return Ok(None);
        }
        self.place = Place::start_of(index + 1);
        self.single(index).map(Some)
    }

    fn enter_part_before(&mut self) -> io::Result<Option<Step>> {
        let Place { part, offset } = self.place;
        let is_past_single = offset == Place::STDERR;
        let Some(index) = part.checked_sub(usize::from(!is_past_single)) else { return Ok(None) };
        self.place = self.end_of_events(index)?;
        if is_past_single { Ok(Some(Step::Nothing)) } else { self.single(index).map(Some) }
    }

    /// Where the one entry of a part lies, or the stderr of a stream.
    pub fn end_of_events(&mut self, part: usize) -> io::Result<Place> {
        Ok(Place { part, offset: self.stream(part)?.map_or(0, |stream| stream.scanner.end) })
    }

    fn single(&mut self, index: usize) -> io::Result<Step> {
        let part = &self.parts[index];
        let grows = self.may_grow(part);
        let entry = if grows { None } else { single::entry(part, index, self.length)? };
        let has_ended = |part: &Part| matches!(part.bare(), Part::Stream { ended: true, .. });
        let may_change = match part.bare() {
            Part::Shell { exit, .. } => exit.is_none(),
            // A launch is listed a moment before its folder is written.
            Part::Prompt { .. } => entry.is_none() && !self.parts[index..].iter().any(has_ended),
            _ => grows,
        };
        if self.live && may_change {
            let place = self.end_of_events(index)?;
            self.unsettle(place);
        }
        Ok(entry.map_or(Step::Nothing, |entry| Step::Single(entry.into())))
    }

    /// The entry of an item in the part that is being read, unless it is part of an earlier one.
    pub fn entry(&mut self, spot: &Spot) -> io::Result<Option<Entry>> {
        let (index, parts) = (self.place.part, self.parts);
        let Some(stream) = self.stream(index)? else { return Ok(None) };
        let Some(entry) = stream.entry(index, spot)? else { return Ok(None) };
        let may_change = match entry.body {
            EntryBody::Tool { result: None, .. } => stream.is_near_the_end(&spot.0),
            EntryBody::Unknown { .. } => spot.0.bytes.end == stream.scanner.end,
            _ => false,
        };
        if may_change && self.live && self.may_grow(&parts[index]) {
            self.unsettle(Place { part: index, offset: spot.0.bytes.start });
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

    fn unsettle(&mut self, place: Place) {
        self.unsettled = Some(self.unsettled.map_or(place, |first| first.min(place)));
    }
}
