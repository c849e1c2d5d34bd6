//! Finds entries by their text or their sort. Only the lines whose bytes may match are parsed.

use std::io;

use reprise_core::transcript::{Entry, Filter, Found, Hit, Seek};

use super::dialect::{Dialect, Link};
use super::fit::{Length, PAGE_BYTES, fit};
use super::place::Place;
use super::query::Query;
use super::scan::Way;
use super::stream::Spot;
use super::walk::{Step, Walk};
use super::{Part, single};

/// One call goes about this far, or parses about this many lines.
const STRETCH_BYTES: u64 = 256 << 20;
const STRETCH_STEPS: usize = 20_000;
/// A file this small is parsed throughout, which also finds the words that only the viewer adds.
const SMALL_BYTES: u64 = 2 << 20;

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
                    .filter_map(|index| {
                        owner(&query, &mut walk, (record.clone(), index)).transpose()
                    })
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

/// The entry that this item makes a hit of. A call and its result make only one.
fn owner(query: &Query, walk: &mut Walk, spot: Spot) -> io::Result<Option<Entry>> {
    let counts = |(record, index): &Spot| query.counts(&record.items[*index].body);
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
    Ok(walk.entry(&call.unwrap_or(spot))?.filter(|entry| query.matches(&entry.body)))
}
