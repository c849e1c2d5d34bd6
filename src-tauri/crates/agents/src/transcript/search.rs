//! Finds entries by their text or their sort. Only the lines whose bytes may match are parsed.

use std::borrow::Cow;
use std::io;

use regex::{Regex, RegexBuilder, bytes, escape};
use reprise_core::transcript::{Entry, EntryBody, Filter, Form, Found, Hit, Seek};

use super::dialect::{Dialect, Link};
use super::fit::{Length, PAGE_BYTES, fit};
use super::place::Place;
use super::scan::{Needle, Way};
use super::stream::Spot;
use super::walk::{Step, Walk};
use super::{Part, single};
use crate::text::{one_line, plain};

/// One call goes about this far, or parses about this many lines.
const STRETCH_BYTES: u64 = 256 << 20;
const STRETCH_STEPS: usize = 20_000;
/// A file this small is parsed throughout, which also finds the words that only the viewer adds.
const SMALL_BYTES: u64 = 2 << 20;
const LONGEST_TEXT: usize = 1000;

/// Finds `text` in any case, or with no text all that the filter admits. It stops after the line
/// that brings the hits to `most`.
pub fn search(
    parts: &[Part],
    text: &str,
    filter: Filter,
    seek: &Seek,
    most: usize,
    live: bool,
) -> io::Result<Found> {
    let query = Query::new(text, filter)?;
    let needles = Dialect::ALL.map(|dialect| (dialect.agent, query.needle(dialect)));
    let mut walk = Walk::new(parts, seek, live, Length::Whole)?;
    let (mut hits, mut bytes) = (Vec::new(), 0);
    for _ in 0..STRETCH_STEPS {
        if hits.len() >= most.max(1) || bytes >= PAGE_BYTES || walk.passed >= STRETCH_BYTES {
            break;
        }
        let from = walk.place;
        let large = walk.stream(from.part)?.filter(|stream| stream.scanner.end > SMALL_BYTES);
        let agent = large.map(|stream| stream.dialect.agent);
        let needle =
            needles.iter().find(|(of, _)| Some(*of) == agent).and_then(|(_, n)| n.as_ref());
        let (mut found, before, after) = match walk.step(needle)? {
            None => return Ok(Found { hits, next: None }),
            Some(Step::Nothing) => continue,
            Some(Step::Single(entry)) => {
                let found = query.matches(&entry.body).then_some(*entry);
                (Vec::from_iter(found), from.min(walk.place), from.max(walk.place))
            }
            Some(Step::Line(record)) => {
                let found = (0..record.items.len())
                    .filter_map(|index| query.owner(&mut walk, (record.clone(), index)).transpose())
                    .collect::<io::Result<_>>()?;
                let at = |offset| Place { offset, ..from };
                (found, at(record.bytes.start), at(record.bytes.end))
            }
        };
        if walk.way == Way::Backward {
            found.reverse();
        }
        for mut entry in found {
            let excerpt = query.excerpt(&entry.body);
            if before.part != after.part {
                // A log is shortened at its start.
                let short = single::entry(&parts[before.part], before.part, Length::Short)?;
                entry = short.unwrap_or(entry);
            }
            bytes += fit(&mut entry);
            let excerpt = excerpt.filter(|_| entry.cut && !query.is_in(&entry.body));
            hits.push(Hit { entry, before: before.cursor(), after: after.cursor(), excerpt });
        }
    }
    let onward = if walk.way == Way::Forward { Seek::After } else { Seek::Before };
    Ok(Found { hits, next: Some(onward(walk.place.cursor())) })
}

struct Query<'a> {
    text: &'a str,
    shown: Regex,
    filter: Filter,
}

impl<'a> Query<'a> {
    fn new(text: &'a str, filter: Filter) -> io::Result<Self> {
        let shown = RegexBuilder::new(&escape(text)).case_insensitive(true).build().ok();
        let shown = shown.filter(|_| text.chars().count() <= LONGEST_TEXT).ok_or_else(|| {
            let cause = format!("a search takes at most {LONGEST_TEXT} characters");
            io::Error::new(io::ErrorKind::InvalidInput, cause)
        })?;
        Ok(Self { text, shown, filter })
    }

    fn needle(&self, dialect: &Dialect) -> Option<Needle<'static>> {
        let pattern = match (self.text, self.filter) {
            ("", Filter::Errors) => dialect.error_signs.to_owned(),
            ("", _) => return None,
            (text, _) => format!("(?i){}", text.chars().map(spellings).collect::<String>()),
        };
        let regex = bytes::Regex::new(&pattern).ok()?;
        Some(Needle::Pattern { regex, longest: 64 + 8 * self.text.len() })
    }

    fn is_in(&self, body: &EntryBody) -> bool {
        self.text.is_empty() || texts(body).any(|text| self.shown.is_match(&text))
    }

    fn matches(&self, body: &EntryBody) -> bool {
        self.filter.admits(body) && self.is_in(body)
    }

    /// The entry that this item makes a hit of. A call and its result make only one.
    fn owner(&self, walk: &mut Walk, spot: Spot) -> io::Result<Option<Entry>> {
        let counts = |(record, index): &Spot| {
            let body = &record.items[*index].body;
            // Only a result tells of an error, so that is the line that a scan for errors finds.
            let is_for_errors = self.text.is_empty() && self.filter == Filter::Errors;
            if is_for_errors { self.filter.admits(body) } else { self.is_in(body) }
        };
        if !counts(&spot) {
            return Ok(None);
        }
        let call = match walk.stream(walk.place.part)? {
            Some(stream) if spot.0.items[spot.1].link == Link::Result => stream.partner(&spot)?,
            _ => None,
        };
        if call.as_ref().is_some_and(counts) {
            return Ok(None);
        }
        Ok(walk.entry(&call.unwrap_or(spot))?.filter(|entry| self.matches(&entry.body)))
    }

    fn excerpt(&self, body: &EntryBody) -> Option<String> {
        texts(body).find_map(|text| {
            let at = self.shown.find(&text)?;
            let start = text.floor_char_boundary(at.start().saturating_sub(60));
            let end = text.ceil_char_boundary(at.end() + 60);
            Some(one_line(&text[start..end], 2 * LONGEST_TEXT))
        })
    }
}

/// A pattern for the ways in which JSON, or JSON within JSON, writes a character.
fn spellings(c: char) -> String {
    let itself = escape(c.encode_utf8(&mut [0; 4]));
    let units = |c: char| {
        let unit = |unit: &u16| format!(r"\\\\?u{unit:04x}");
        c.encode_utf16(&mut [0; 2]).iter().map(unit).collect::<String>()
    };
    match c {
        '"' | '/' => format!(r"\\{{0,3}}{c}"),
        '\\' => r"\\{1,4}".into(),
        '\t' => r"(?:\t|\\\\?t)".into(),
        '\n' => r"\\\\?n".into(),
        _ if c.is_ascii() && !c.is_control() && !"<>&'".contains(c) => itself,
        _ => {
            let cases = [c].into_iter().chain(c.to_lowercase()).chain(c.to_uppercase());
            format!("(?:{itself}|{})", cases.map(units).collect::<Vec<_>>().join("|"))
        }
    }
}

/// All the text that an entry shows, without terminal escapes.
fn texts(body: &EntryBody) -> impl Iterator<Item = Cow<'_, str>> {
    let texts: Vec<&String> = match body {
        EntryBody::User { text, .. }
        | EntryBody::Assistant { text }
        | EntryBody::Thinking { text }
        | EntryBody::Context { text, .. }
        | EntryBody::Notice { text, .. }
        | EntryBody::Unknown { text } => vec![text],
        EntryBody::Tool { call, result } => [&call.name, &call.summary]
            .into_iter()
            .chain((call.form != Form::Edit || call.diff.is_empty()).then_some(&call.input))
            .chain(call.diff.iter().map(|line| &line.text))
            .chain(result.as_ref().map(|result| &result.output))
            .collect(),
    };
    texts
        .into_iter()
        .map(|text| if text.contains('\x1b') { plain(text).into() } else { text.into() })
}
