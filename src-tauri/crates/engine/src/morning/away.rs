//! While you were away, and the record of when a person last looked.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use reprise_api::{PieceNews, Reading, WhileAway};
use reprise_core::Refusal;
use reprise_core::attention::{Happening, Looks, NEWSWORTHY};

use crate::engine::{Engine, now};

const LOOKS: &str = "looks.json";

impl Engine {
    pub fn while_away(&self, reading: Reading) -> Result<WhileAway, Refusal> {
        let (file, now) = (self.folder.root().join(LOOKS), now().wall);
        let mark = self.world.mark(now, self.store.last_event()?);
        // A record from before the database was restored would hide the events to come.
        let earlier = read(&file).filter(|looks| looks.latest.last_event <= mark.last_event);
        let earlier = earlier.unwrap_or_default();
        let looks = match reading {
            Reading::Peek => earlier,
            Reading::Look => earlier.after_look(now, mark),
            Reading::Dismiss => Looks::dismissed(mark),
        };
        // A full disk is just when a person needs the report.
        if reading != Reading::Peek
            && let Err(error) = write(&file, &looks)
        {
            tracing::warn!("{} cannot be written: {error}", file.display());
        }

        let since = looks.report_begins(now);
        let events = self.store.events_of_kinds(&NEWSWORTHY, since.last_event)?;
        let mut by_piece = BTreeMap::<_, Vec<_>>::new();
        for event in &events {
            let (task, kind, text) = (event.task.as_deref(), &event.kind, &event.text);
            by_piece.entry(event.piece).or_default().push(Happening { task, kind, text });
        }
        let mut pieces = Vec::new();
        for piece in self.world.pieces() {
            let events = by_piece.remove(&piece.record().id).unwrap_or_default();
            if let Some(news) = piece.news(since, events.into_iter()) {
                pieces.push(PieceNews { piece: self.placed(piece)?, news });
            }
        }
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
}

/// Without the record, the report only reaches further back.
fn read(file: &Path) -> Option<Looks> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

fn write(file: &Path, looks: &Looks) -> std::io::Result<()> {
    fs::write(file, serde_json::to_vec(looks)?)
}
