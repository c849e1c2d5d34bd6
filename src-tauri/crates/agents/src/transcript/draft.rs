//! A page being filled, and the limits on its size.

use reprise_core::transcript::{DiffLine, Entry, EntryBody, Page, ToolResult};

use super::place::Place;

/// The most that is shown of any one text.
pub(super) const TEXT_BYTES: usize = 64 << 10;
const DIFF_LINES: usize = 1000;
const PAGE_ENTRIES: usize = 200;
const PAGE_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Draft {
    entries: Vec<Entry>,
    bytes: usize,
    unsettled: Option<Place>,
}

impl Draft {
    pub fn is_full(&self) -> bool {
        self.is_full_with(0)
    }

    /// Keeps room for this many results that are still to come.
    pub fn is_full_with(&self, results: usize) -> bool {
        self.entries.len() >= PAGE_ENTRIES || self.bytes + results * TEXT_BYTES >= PAGE_BYTES
    }

    /// Returns the entry's index.
    pub fn push(
        &mut self,
        id: String,
        parent: Option<String>,
        mut cut: bool,
        mut body: EntryBody,
    ) -> usize {
        self.bytes += match &mut body {
            EntryBody::User { text, .. }
            | EntryBody::Assistant { text }
            | EntryBody::Thinking { text }
            | EntryBody::Notice { text, .. }
            | EntryBody::Unknown { text } => fit(text, TEXT_BYTES, &mut cut),
            EntryBody::Tool { call, result } => {
                let output = result.as_mut().map(|result| &mut result.output);
                call.call_id.len()
                    + fit(&mut call.input, TEXT_BYTES, &mut cut)
                    + fit_diff(&mut call.diff, &mut cut)
                    + output.map_or(0, |output| fit(output, TEXT_BYTES, &mut cut))
            }
        };
        self.entries.push(Entry { id, parent, cut, body });
        self.entries.len() - 1
    }

    /// Gives the call at `index` its result.
    pub fn join(&mut self, index: usize, mut outcome: ToolResult, mut diff: Vec<DiffLine>) {
        let Entry { body: EntryBody::Tool { call, result }, cut, .. } = &mut self.entries[index]
        else {
            return;
        };
        self.bytes += fit(&mut outcome.output, TEXT_BYTES, cut) + fit_diff(&mut diff, cut);
        *result = Some(outcome);
        if !diff.is_empty() {
            call.diff = diff;
        }
    }

    /// Notes that the entries from `place` on may still change. The first such place counts.
    pub fn unsettle(&mut self, place: &Place) {
        self.unsettled.get_or_insert_with(|| place.clone());
    }

    pub fn finish(self, next: &Place, more: bool, live: bool) -> Page {
        let unsettled = self.unsettled.as_ref().map(Place::cursor);
        Page { entries: self.entries, next: next.cursor(), more, unsettled, live }
    }
}

fn fit(text: &mut String, bytes: usize, cut: &mut bool) -> usize {
    *cut |= text.len() > bytes;
    text.truncate(text.floor_char_boundary(bytes));
    text.len()
}

fn fit_diff(diff: &mut Vec<DiffLine>, cut: &mut bool) -> usize {
    let (mut bytes, mut lines) = (0, 0);
    diff.retain_mut(|line| {
        let fits = lines < DIFF_LINES && bytes < TEXT_BYTES;
        if fits {
            bytes += size_of::<DiffLine>() + fit(&mut line.text, TEXT_BYTES - bytes, cut);
            lines += 1;
        }
        *cut |= !fits;
        fits
    });
    bytes
}
