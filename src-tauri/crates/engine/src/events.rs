//! Requests that read a piece's events. Each opens its own database connection.

use reprise_api::{EventView, GetEvents};
use reprise_core::timeline::{Timeline, Tracks};
use reprise_core::{LogEntry, PieceId, Refusal, StoredEvent};

use crate::handle::Handle;

pub fn page(handle: &Handle, call: GetEvents) -> Result<Vec<EventView>, Refusal> {
    let events = handle.store()?.events(call.project, call.piece, call.after, GetEvents::LIMIT)?;
    let view = |StoredEvent { seq, at, piece, piece_name, entry }| {
        let LogEntry { task, kind, level, text, .. } = entry;
        EventView { seq, at, piece_id: piece, piece: piece_name, task, kind, level, text }
    };
    Ok(events.into_iter().map(view).collect())
}

pub fn timeline(handle: &Handle, piece: PieceId) -> Result<Timeline, Refusal> {
    let project = handle.read(|state| Ok(state.world.piece(piece)?.record().project))?;
    let (store, mut tracks, mut after) = (handle.store()?, Tracks::default(), 0);
    // The events are read by pages, so that a long history is never in memory at once.
    loop {
        let page = store.events(project, Some(piece), after, GetEvents::LIMIT)?;
        page.iter().for_each(|event| tracks.take(event));
        match page.last() {
            Some(last) => after = last.seq,
            None => {
                return handle.read(|state| Ok(tracks.into_timeline(state.world.piece(piece)?)));
            }
        }
    }
}
