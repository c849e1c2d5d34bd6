//! Writing what one input changed, with its events, in one transaction.

use reprise_core::{Changes, Piece, PieceChanges, Time, World};
use rusqlite::{Params, Transaction};

use crate::column::{Json, Word};
use crate::{Error, Store};

impl Store {
    pub fn save(&mut self, world: &World, changes: &Changes, at: Time) -> Result<(), Error> {
        let writer = Writer(self.connection.transaction()?);
        if changes.surroundings {
            writer.surroundings(world)?;
        }
        if changes.providers {
            writer.run("UPDATE app SET providers = ?", [Json(world.providers())])?;
        }
        for piece in &changes.deleted {
            writer.run("DELETE FROM pieces WHERE id = ?", [piece.0])?;
        }
        for changed in &changes.pieces {
            if let Ok(piece) = world.piece(changed.piece) {
                writer.piece(piece, changed, at)?;
            }
        }
        Ok(writer.0.commit()?)
    }
}

struct Writer<'a>(Transaction<'a>);

impl Writer<'_> {
    fn run(&self, statement: &str, params: impl Params) -> rusqlite::Result<()> {
        self.0.prepare_cached(statement)?.execute(params).map(drop)
    }

    fn surroundings(&self, world: &World) -> rusqlite::Result<()> {
        self.run(
            "UPDATE app SET overrides = ?, last_piece = ?",
            (Json(world.app_overrides()), world.last_piece().0),
        )?;
        world.projects().try_for_each(|project| {
            self.run(
                "INSERT INTO projects VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET path = ?2, overrides = ?3",
                (project.id.0, &project.path, Json(&project.overrides)),
            )
        })
    }

    fn piece(&self, piece: &Piece, changed: &PieceChanges, at: Time) -> rusqlite::Result<()> {
        let record = piece.record();
        let id = record.id.0;
        self.run(
            "INSERT INTO pieces VALUES (?1, ?2, ?3, ?4) ON CONFLICT (id) DO UPDATE SET project = ?2, name = ?3, record = ?4",
            (id, record.project.0, &record.name, Json(record)),
        )?;
        if changed.reshaped {
            self.run("DELETE FROM tasks WHERE piece = ?", [id])?;
        }
        for &position in &changed.tasks {
            let task = &piece.tasks()[position];
            let name = &task.spec.id;
            if changed.reshaped {
                self.run(
                    "INSERT INTO tasks VALUES (?, ?, ?, ?)",
                    (id, name, position as u32, Json(&task.spec)),
                )?;
            }
            self.run("REPLACE INTO progress VALUES (?, ?, ?)", (id, name, Json(&task.progress)))?;
            for (attempt, number) in task.attempts.iter().zip(1_u32..) {
                self.run(
                    "REPLACE INTO attempts VALUES (?, ?, ?, ?)",
                    (id, name, number, Json(attempt)),
                )?;
            }
        }
        changed.events.iter().try_for_each(|event| {
            self.run(
                "INSERT INTO events (at_unix_ms, piece, task, kind, level, text) VALUES (?, ?, ?, ?, ?, ?)",
                (at.unix_ms(), id, &event.task, event.kind, Word(event.level), &event.text),
            )
        })
    }
}
