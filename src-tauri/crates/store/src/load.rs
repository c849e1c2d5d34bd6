//! Reading the whole world back.

use std::sync::Arc;

use reprise_core::{Piece, PieceRecord, Project, ProjectId, Task, World};
use rusqlite::{Params, Row};
use serde::de::DeserializeOwned;

use crate::column::{Json, Word};
use crate::{Error, Store};

impl Store {
    pub fn load(&self) -> Result<World, Error> {
        let app = self.connection.query_row("SELECT overrides FROM app", [], |row| json(row, 0))?;
        let projects = self.rows("SELECT id, path, overrides FROM projects", [], |row| {
            Ok(Project { id: ProjectId(row.get(0)?), path: row.get(1)?, overrides: json(row, 2)? })
        })?;
        let pieces = self.rows("SELECT record FROM pieces", [], |row| self.piece(json(row, 0)?))?;
        let holds = self.rows("SELECT provider, record FROM holds", [], |row| {
            Ok((row.get::<_, Word<_>>(0)?.0, json(row, 1)?))
        })?;
        Ok(World::new(app, projects, pieces, holds.into_iter().collect()))
    }

    fn piece(&self, record: PieceRecord) -> rusqlite::Result<Piece> {
        let tasks = "SELECT id, spec, record FROM tasks
            JOIN progress ON progress.piece = tasks.piece AND progress.task = tasks.id
            WHERE tasks.piece = ? ORDER BY position";
        let attempts = "SELECT record FROM attempts WHERE piece = ? AND task = ? ORDER BY number";
        let tasks = self.rows(tasks, [record.id.0], |row| {
            Ok(Task {
                spec: Arc::new(json(row, 1)?),
                progress: json(row, 2)?,
                attempts: self
                    .rows(attempts, (record.id.0, row.get::<_, String>(0)?), |row| json(row, 0))?,
            })
        })?;
        Ok(Piece::new(record, tasks))
    }

    pub(crate) fn rows<T>(
        &self,
        query: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> rusqlite::Result<Vec<T>> {
        self.connection.prepare_cached(query)?.query_map(params, read)?.collect()
    }
}

fn json<T: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    Ok(row.get::<_, Json<T>>(column)?.0)
}
