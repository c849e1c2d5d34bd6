//! The While You Were Away report, and the record of when the user last looked at it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use parking_lot::Mutex;
use reprise_api::{PieceNews, ReportAccess, WhileAway};
use reprise_core::Refusal;
use reprise_core::attention::{Looks, NEWSWORTHY};

use super::in_project;
use crate::clock::wall_clock;
use crate::handle::Handle;

const LOOKS: &str = "looks.json";

/// This is held while the record of looks is read and written, so that no client's look is lost.
static LOOKING: Mutex<()> = Mutex::new(());

pub fn while_away(handle: &Handle, access: ReportAccess) -> Result<WhileAway, Refusal> {
    let (_guard, store) = (LOOKING.lock(), handle.store()?);
    let (file, now, last_event) =
        (handle.folder.root().join(LOOKS), wall_clock(), store.last_event()?);
    let mark = handle.read(|state| Ok(state.world.mark(now, last_event)))?;
    // A record from before the database was restored would hide the events to come.
    let earlier = read(&file).filter(|looks| looks.latest.last_event <= mark.last_event);
    let earlier = earlier.unwrap_or_default();
    let looks = match access {
        ReportAccess::Peek => earlier,
        ReportAccess::Look => earlier.after_look(now, mark),
        ReportAccess::Dismiss => Looks::dismissed(mark),
    };
    // A failed write is only logged, because the user needs the report most when the disk is full.
    if access != ReportAccess::Peek
        && let Err(error) = write(&file, &looks)
    {
        tracing::warn!("{} cannot be written: {error}", file.display());
    }

    let since = looks.report_begins(now);
    let events = store.events_of_kinds(&NEWSWORTHY, since.last_event)?;
    let mut by_piece = BTreeMap::<_, Vec<_>>::new();
    for event in &events {
        by_piece.entry(event.piece).or_default().push(&event.entry);
    }
    let mut pieces = handle.read(|state| {
        let news = state.world.pieces().filter_map(|piece| {
            let events = by_piece.remove(&piece.record().id).unwrap_or_default();
            let news = piece.news(since, events.into_iter())?;
            Some(in_project(state, piece).map(|piece| PieceNews { piece, news }))
        });
        news.collect::<Result<Vec<_>, _>>()
    })?;
    pieces.reverse();
    let is_unseen = events.last().is_some_and(|event| event.seq > looks.latest.last_event);
    Ok(WhileAway {
        since: since.at,
        unseen: is_unseen && !pieces.is_empty(),
        landed_count: pieces.iter().map(|piece| piece.news.landed_count).sum(),
        recovered_count: pieces.iter().map(|piece| piece.news.recovered_count).sum(),
        cost_usd: pieces.iter().fold(0.0, |sum, piece| sum + piece.news.cost_usd),
        pieces,
    })
}

/// A missing or unreadable record is harmless: the report then reaches further back.
fn read(file: &Path) -> Option<Looks> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

fn write(file: &Path, looks: &Looks) -> std::io::Result<()> {
    fs::write(file, serde_json::to_vec(looks)?)
}
