//! Reads the stored events.

use reprise_core::{EventKind, LogEntry, PieceId, ProjectId, StoredEvent, Time};
use rusqlite::Row;

use crate::column::{EnumName, Json};
use crate::{Error, Store};

const SELECT: &str = "SELECT seq, at_unix_ms, piece, name, task, kind, level, text, setback
    FROM events JOIN pieces ON pieces.id = piece";

impl Store {
    /// Returns the events of one piece, or else of the whole project, oldest first.
    pub fn events(
        &self,
        project: ProjectId,
        piece: Option<PieceId>,
        after: u32,
        limit: usize,
    ) -> Result<Vec<StoredEvent>, Error> {
        let (column, id) = piece.map_or(("project", project.0), |piece| ("piece", piece.0));
        let query = format!("{SELECT} WHERE {column} = ? AND seq > ? ORDER BY seq LIMIT ?");
        Ok(self.rows(&query, (id, after, limit as u32), event)?)
    }

    /// Returns the events of these kinds in all projects, oldest first.
    pub fn events_of_kinds(
        &self,
        kinds: &[EventKind],
        after: u32,
    ) -> Result<Vec<StoredEvent>, Error> {
        let kinds_asked = "kind IN (SELECT value FROM json_each(?))";
        let query = format!("{SELECT} WHERE seq > ? AND {kinds_asked} ORDER BY seq");
        Ok(self.rows(&query, (after, Json(kinds)), event)?)
    }

    /// Returns the latest event's number, even if its piece has been deleted since.
    pub fn last_event(&self) -> Result<u32, Error> {
        let query = "SELECT seq FROM sqlite_sequence WHERE name = 'events'";
        Ok(self.rows(query, (), |row| row.get(0))?.pop().unwrap_or(0))
    }
}

fn event(row: &Row) -> rusqlite::Result<StoredEvent> {
    Ok(StoredEvent {
        seq: row.get(0)?,
        at: Time::from_unix_ms(row.get(1)?),
        piece: PieceId(row.get(2)?),
        piece_name: row.get(3)?,
        entry: LogEntry {
            task: row.get(4)?,
            kind: row.get::<_, EnumName<_>>(5)?.0,
            level: row.get::<_, EnumName<_>>(6)?.0,
            text: row.get(7)?,
            setback: row.get::<_, Option<Json<_>>>(8)?.map(|setback| setback.0),
        },
    })
}
