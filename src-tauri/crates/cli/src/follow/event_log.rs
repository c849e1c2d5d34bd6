//! Reading the stored events once each, in order.

use reprise_api::{EventView, GetEvents};
use reprise_core::{PieceId, ProjectId};

use crate::connection::Connection;
use crate::exit::CommandResult;

pub struct EventLog(GetEvents);

impl EventLog {
    pub fn new(project: ProjectId, piece: Option<PieceId>) -> Self {
        Self(GetEvents { project, piece, after: 0 })
    }

    pub fn from_now(
        engine: &Connection,
        project: ProjectId,
        piece: PieceId,
    ) -> CommandResult<Self> {
        let mut log = Self::new(project, Some(piece));
        log.catch_up(engine, |_| Ok(()))?;
        Ok(log)
    }

    pub fn catch_up(
        &mut self,
        engine: &Connection,
        mut take: impl FnMut(&[EventView]) -> CommandResult<()>,
    ) -> CommandResult<()> {
        loop {
            let events = engine.call(self.0.clone())?;
            self.0.after = events.last().map_or(self.0.after, |event| event.seq);
            take(&events)?;
            if events.len() < GetEvents::LIMIT {
                return Ok(());
            }
        }
    }
}
