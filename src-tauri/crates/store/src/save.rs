//! Writes what one input changed, with its events, in one transaction.

use reprise_core::{Changes, Piece, PieceChanges, TaskChange, TaskKey, Time, World};
use rusqlite::{Params, Transaction};
use serde::Serialize;

use crate::column::{EnumName, Json};
use crate::{Error, Store};

impl Store {
    pub fn save(&mut self, world: &World, changes: &Changes, at: Time) -> Result<(), Error> {
        let writer = Writer(self.connection.transaction()?);
        if changes.app_or_projects {
            writer.app_or_projects(world)?;
        }
        if changes.providers {
            writer.run("UPDATE app SET providers = ?", [Json(world.providers())])?;
        }
        for piece in &changes.deleted {
            writer.run("DELETE FROM pieces WHERE id = ?", [piece.0])?;
        }
        for (id, changed) in &changes.pieces {
            if let Ok(piece) = world.piece(*id) {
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

    fn app_or_projects(&self, world: &World) -> rusqlite::Result<()> {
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
        if changed.is_new || changed.record {
            self.run(
                "INSERT INTO pieces VALUES (?1, ?2, ?3, ?4) ON CONFLICT (id) DO UPDATE SET project = ?2, name = ?3, record = ?4",
                (id, record.project.0, &record.name, Json(record)),
            )?;
        }
        if changed.is_new {
            self.run("DELETE FROM tasks WHERE piece = ?", [id])?;
            self.part(id, "definition", piece.definition())?;
        }
        if changed.is_new || changed.settings {
            self.part(id, "settings", piece.settings())?;
        }
        if changed.is_new || changed.planning {
            self.part(id, "planning", piece.planning())?;
        }
        for task in &changed.removed_tasks {
            self.run("DELETE FROM tasks WHERE piece = ? AND id = ?", (id, task))?;
        }
        for (at, change) in &changed.tasks {
            self.task(piece, *at, change)?;
        }
        changed.events.iter().try_for_each(|event| {
            let (kind, level) = (EnumName(event.kind), EnumName(event.level));
            self.run(
                "INSERT INTO events (at_unix_ms, piece, task, kind, level, text, setback) VALUES (?, ?, ?, ?, ?, ?, ?)",
                (at.unix_ms(), id, &event.task, kind, level, &event.text, event.setback.as_ref().map(Json)),
            )
        })
    }

    fn part(&self, piece: u32, part: &str, record: &impl Serialize) -> rusqlite::Result<()> {
        self.run("REPLACE INTO piece_parts VALUES (?, ?, ?)", (piece, part, Json(record)))
    }

    fn task(&self, piece: &Piece, at: TaskKey, change: &TaskChange) -> rusqlite::Result<()> {
        let (id, task) = (piece.record().id.0, piece.task(at));
        let name = &task.spec.id;
        if change.spec {
            let position = at.number().map_or(u32::MAX, |number| number as u32 - 1);
            // A REPLACE would delete the task's attempts with its old row.
            self.run(
                "INSERT INTO tasks VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET position = ?3, spec = ?4",
                (id, name, position, Json(&task.spec)),
            )?;
        }
        self.run("REPLACE INTO progress VALUES (?, ?, ?)", (id, name, Json(&task.progress)))?;
        task.attempts.iter().zip(1_u32..).skip(change.first_attempt).try_for_each(
            |(attempt, number)| {
                self.run(
                    "REPLACE INTO attempts VALUES (?, ?, ?, ?)",
                    (id, name, number, Json(attempt)),
                )
            },
        )
    }
}
