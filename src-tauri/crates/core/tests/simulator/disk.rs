//! The database. It is written only where `Changes` says, so a change that goes unannounced shows.

use std::collections::BTreeMap;
use std::sync::Arc;

use reprise_core::flow::Layer;
use reprise_core::{Changes, Piece, PieceId, PieceRecord, Project, Providers, Task, World};
use serde::Serialize;
use serde::de::DeserializeOwned;

#[derive(Clone, Default)]
pub struct Disk {
    app: Layer,
    projects: Vec<Project>,
    last_piece: u32,
    pub providers: Providers,
    pub pieces: BTreeMap<PieceId, Rows>,
}

#[derive(Clone)]
pub struct Rows {
    pub record: PieceRecord,
    pub tasks: Vec<Task>,
}

impl Disk {
    pub fn task(&self, piece: PieceId, id: &str) -> Option<&Task> {
        self.pieces.get(&piece)?.tasks.iter().find(|task| task.spec.id == id)
    }

    pub fn store(&mut self, world: &World, changes: &Changes) {
        if changes.surroundings {
            self.app = world.app_overrides().clone();
            self.projects = world.projects().cloned().collect();
            self.last_piece = world.last_piece().0;
        }
        if changes.providers {
            self.providers = world.providers().clone();
        }
        self.pieces.retain(|id, _| !changes.deleted.contains(id));
        for changed in &changes.pieces {
            let piece = world.piece(changed.piece).unwrap();
            let blank = || Rows { record: piece.record().clone(), tasks: Vec::new() };
            let rows = self.pieces.entry(changed.piece).or_insert_with(blank);
            // Most often only this differs, and copying the settings is dear.
            rows.record.last_job = piece.record().last_job;
            if rows.record != *piece.record() {
                rows.record = piece.record().clone();
            }
            if changed.reshaped {
                rows.tasks = changed.tasks.iter().map(|at| piece.tasks()[*at].clone()).collect();
                continue;
            }
            for at in &changed.tasks {
                let (row, task) = (&mut rows.tasks[*at], &piece.tasks()[*at]);
                row.progress = task.progress.clone();
                assert!(row.attempts.len() <= task.attempts.len(), "An attempt was dropped.");
                let kept = row.attempts.iter().zip(&task.attempts).take_while(|(a, b)| a == b);
                row.attempts.truncate(kept.count());
                row.attempts.extend_from_slice(&task.attempts[row.attempts.len()..]);
            }
        }
    }

    /// What `stored` names has just been copied, so it need not be compared.
    pub fn holds(&self, world: &World, stored: &Changes) -> bool {
        let is_stored = |(piece, rows): (&Piece, &Rows)| {
            let changed = stored.pieces.iter().find(|changed| changed.piece == rows.record.id);
            let is_copied = |at| changed.is_some_and(|changed| changed.tasks.contains(&at));
            let mut tasks = piece.tasks().iter().zip(&rows.tasks).enumerate();
            (changed.is_some() || *piece.record() == rows.record)
                && piece.tasks().len() == rows.tasks.len()
                && tasks.all(|(at, (task, row))| match is_copied(at) {
                    true => Arc::ptr_eq(&task.spec, &row.spec) || task.spec == row.spec,
                    false => task == row,
                })
        };
        self.app == *world.app_overrides()
            && self.last_piece == world.last_piece().0
            && self.providers == *world.providers()
            && self.projects.iter().eq(world.projects())
            && self.pieces.len() == world.pieces().count()
            && world.pieces().zip(self.pieces.values()).all(is_stored)
    }

    pub fn load(&self) -> World {
        let task = |task: &Task| Task {
            spec: through_json(&task.spec),
            progress: through_json(&task.progress),
            attempts: through_json(&task.attempts),
        };
        let piece = |rows: &Rows| {
            Piece::new(through_json(&rows.record), rows.tasks.iter().map(task).collect())
        };
        World::new(
            through_json(&self.app),
            through_json(&self.projects),
            self.pieces.values().map(piece).collect(),
            through_json(&self.providers),
            PieceId(self.last_piece),
        )
    }
}

fn through_json<T: Serialize + DeserializeOwned>(value: &T) -> T {
    serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap()
}
