//! Finds entries by their text or their kind. Only the lines whose bytes may match are parsed.

use std::io;

use reprise_core::transcript::{Entry, Filter, Found, Hit, Seek};

use super::dialect::{Dialect, Link};
use super::fit::{Length, PAGE_BYTES, fit};
use super::position::Position;
use super::query::Query;
use super::scan::Direction;
use super::stream::ItemRef;
use super::walk::{Step, Walk};
use super::{Part, single};

/// One search stops after about this many bytes, or this many parsed lines.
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
    let needles =
        Vec::from_iter(Dialect::all().map(|dialect| (dialect.agent, query.needle(dialect))));
    let mut walk = Walk::new(parts, seek, live, Length::Whole)?;
    let (mut hits, mut bytes) = (Vec::new(), 0);
    for _ in 0..STRETCH_STEPS {
        if hits.len() >= most.max(1) || bytes >= PAGE_BYTES || walk.passed >= STRETCH_BYTES {
            break;
        }
        let from = walk.position;
        let large = walk.stream(from.part)?.filter(|stream| stream.scanner.end > SMALL_BYTES);
        let agent = large.map(|stream| stream.dialect.agent);
        let needle =
            needles.iter().find(|(of, _)| Some(*of) == agent).and_then(|(_, n)| n.as_ref());
        let (mut found, before, after) = match walk.step(needle)? {
            None => return Ok(Found { hits, next: None }),
            Some(Step::Nothing) => continue,
            Some(Step::Single(entry)) => {
                let found = query.matches(&entry.body).then_some(*entry);
                (Vec::from_iter(found), from.min(walk.position), from.max(walk.position))
            }
            Some(Step::Line(record)) => {
                let found = (0..record.items.len())
                    .filter_map(|index| {
                        hit_entry(&query, &mut walk, (record.clone(), index)).transpose()
                    })
                    .collect::<io::Result<_>>()?;
                let at = |offset| Position { offset, ..from };
                (found, at(record.bytes.start), at(record.bytes.end))
            }
        };
        if walk.direction == Direction::Backward {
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
    let onward = if walk.direction == Direction::Forward { Seek::After } else { Seek::Before };
    Ok(Found { hits, next: Some(onward(walk.position.cursor())) })
}

/// The entry to report if this item matches. A call and its result give only one hit.
fn hit_entry(query: &Query, walk: &mut Walk, item_ref: ItemRef) -> io::Result<Option<Entry>> {
    let counts = |(record, index): &ItemRef| query.counts(&record.items[*index].body);
    if !counts(&item_ref) {
        return Ok(None);
    }
    let call = match walk.stream(walk.position.part)? {
        Some(stream) if item_ref.0.items[item_ref.1].link == Link::Result => {
            stream.partner(&item_ref)?
        }
        _ => None,
    };
    if call.as_ref().is_some_and(counts) {
        return Ok(None);
    }
    Ok(walk.entry(&call.unwrap_or(item_ref))?.filter(|entry| query.matches(&entry.body)))
}
