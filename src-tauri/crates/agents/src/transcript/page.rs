//! One page of a transcript.

use std::io;

use reprise_core::transcript::{Filter, Page, Seek};

use super::Part;
use super::fit::{Length, PAGE_BYTES, PAGE_ENTRIES, fit};
use super::position::Position;
use super::scan::Direction;
use super::walk::Walk;

/// The most bytes that are scanned for one page, in case they hold little or nothing to show.
const SCAN_BYTES: u64 = 16 << 20;

/// Reads about 200 entries or 1 MB. `live` says that the transcript may still grow.
pub fn read(parts: &[Part], seek: &Seek, filter: Filter, live: bool) -> io::Result<Page> {
    let mut walk = Walk::new(parts, seek, live, Length::Short)?;
    let (origin, is_forward) = (walk.position, walk.direction == Direction::Forward);
    let (mut entries, mut bytes, mut is_through) = (Vec::new(), 0, false);
    while entries.len() < PAGE_ENTRIES && bytes < PAGE_BYTES && walk.passed < SCAN_BYTES {
        let Some(mut found) = walk.next_entries()? else {
            is_through = true;
            break;
        };
        found.retain(|entry| filter.admits(&entry.body));
        bytes += found.iter_mut().map(fit).sum::<usize>();
        if !is_forward {
            found.reverse();
        }
        entries.append(&mut found);
    }
    if !is_forward {
        entries.reverse();
    }
    let (previous, next) =
        if is_forward { (origin, walk.position) } else { (walk.position, origin) };
    Ok(Page {
        entries,
        previous: previous.cursor(),
        earlier: previous != Position::default(),
        share: previous.share(parts),
        next: next.cursor(),
        more: if is_forward { !is_through } else { *seek != Seek::End },
        unsettled: walk.unsettled.map(Position::cursor),
        live,
    })
}
