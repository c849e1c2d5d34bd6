//! Loads the whole world from the database.

use std::sync::Arc;

use reprise_core::{Piece, PieceId, PieceRecord, Project, ProjectId, StoredPiece, Task, World};
use rusqlite::config::DbConfig;
use rusqlite::{Params, Row};
use serde::de::DeserializeOwned;

use crate::column::Json;
use crate::{Error, Store};

impl Store {
    pub fn load(&self) -> Result<World, Error> {
        let world = self.world();
        if matches!(world, Err(Error::Damaged(_))) {
            // Closing would otherwise write the log into the damaged file.
            self.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        }
        world
    }

    fn world(&self) -> Result<World, Error> {
        // The transaction gives a consistent view while a live engine writes.
        let _transaction = self.connection.unchecked_transaction()?;
        let (app, last_piece, providers) = self.connection.query_row(
            "SELECT overrides, last_piece, providers FROM app",
            [],
            |row| Ok((json(row, 0)?, PieceId(row.get(1)?), json(row, 2)?)),
        )?;
        let projects = self.rows("SELECT id, path, overrides FROM projects", [], |row| {
            Ok(Project { id: ProjectId(row.get(0)?), path: row.get(1)?, overrides: json(row, 2)? })
        })?;
        let pieces = self.rows("SELECT record FROM pieces", [], |row| self.piece(json(row, 0)?))?;
        Ok(World::new(app, projects, pieces, providers, last_piece))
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
        Ok(Piece::new(StoredPiece {
            definition: self.part(record.id, "definition")?,
            settings: self.part(record.id, "settings")?,
            planning: self.part(record.id, "planning")?,
            record,
            tasks,
        }))
    }

    fn part<T: DeserializeOwned>(&self, piece: PieceId, part: &str) -> rusqlite::Result<T> {
        let query = "SELECT record FROM piece_parts WHERE piece = ? AND part = ?";
        self.connection.prepare_cached(query)?.query_row((piece.0, part), |row| json(row, 0))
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
