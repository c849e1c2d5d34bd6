//! The limits on the size of an entry and of a page.

use reprise_core::transcript::{DiffLine, Entry, EntryBody};

pub(super) const PAGE_ENTRIES: usize = 200;
pub(super) const PAGE_BYTES: usize = 1 << 20;
const DIFF_LINES: usize = 1000;
const UNKNOWN_BYTES: usize = 4 << 10;
const NAME_BYTES: usize = 1 << 10;

/// How much of a long text is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Length {
    /// What a page shows.
    Short,
    /// Enough for any real entry. Anything longer can be read only as raw lines.
    Whole,
}

impl Length {
    pub fn bytes(self) -> usize {
        match self {
            Self::Short => 64 << 10,
            Self::Whole => 16 << 20,
        }
    }
}

/// Shortens an entry for a page, and returns about how many bytes it then has.
pub(super) fn fit(Entry { body, cut, parent, .. }: &mut Entry) -> usize {
    let most = Length::Short.bytes();
    let parent = parent.as_mut().map_or(0, |parent| shorten(parent, NAME_BYTES, cut));
    parent
        + match body {
            EntryBody::User { text, .. }
            | EntryBody::Assistant { text }
            | EntryBody::Thinking { text }
            | EntryBody::Context { text, .. }
            | EntryBody::Notice { text, .. } => shorten(text, most, cut),
            EntryBody::Unknown { text } => shorten(text, UNKNOWN_BYTES, cut),
            EntryBody::Tool { call, result } => {
                shorten(&mut call.call_id, NAME_BYTES, cut)
                    + shorten(&mut call.input, most, cut)
                    + shorten_diff(&mut call.diff, most, cut)
                    + result.as_mut().map_or(0, |result| shorten(&mut result.output, most, cut))
            }
        }
}

fn shorten(text: &mut String, bytes: usize, cut: &mut bool) -> usize {
    if text.len() > bytes {
        *text = text[..text.floor_char_boundary(bytes)].to_owned();
        *cut = true;
    }
    text.len()
}

fn shorten_diff(diff: &mut Vec<DiffLine>, most: usize, cut: &mut bool) -> usize {
    let (mut bytes, mut lines) = (0, 0);
    diff.retain_mut(|line| {
        let fits = lines < DIFF_LINES && bytes < most;
        if fits {
            bytes += size_of::<DiffLine>() + shorten(&mut line.text, most - bytes, cut);
            lines += 1;
        }
        *cut |= !fits;
        fits
    });
    diff.shrink_to_fit();
    bytes
}
