//! Attempts and waits, one a line.

use reprise_api::{Lane, Stretch, StretchKind, Timeline};
use reprise_core::Span;

use super::{date_and_time, table};
use crate::safe_text;

pub fn lanes(timeline: &Timeline) -> Vec<String> {
    if timeline.lanes.is_empty() {
        return vec!["Nothing has run yet.".to_owned()];
    }
    table(timeline.lanes.iter().flat_map(|lane| lane.stretches.iter().map(|it| row(lane, it))))
}

fn row(lane: &Lane, stretch: &Stretch) -> [String; 5] {
    let kind = match stretch.kind {
        StretchKind::Work => "work",
        StretchKind::Gate => "gate",
        StretchKind::Review => "review",
        StretchKind::Wait => "wait",
        StretchKind::NeedsYou => "needs you",
    };
    [
        safe_text::line(lane.task.as_deref().unwrap_or("(piece)")),
        date_and_time(stretch.from),
        kind.to_owned(),
        stretch.to.map_or("still".to_owned(), |to| Span(to.since(stretch.from)).in_words()),
        safe_text::line(stretch.text.lines().next().unwrap_or_default()),
    ]
}
