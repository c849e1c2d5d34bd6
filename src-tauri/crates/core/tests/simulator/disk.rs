//! The database. It is written only where `Changes` says, so a change that goes unannounced shows.

use std::collections::BTreeMap;
use std::sync::Arc;

use reprise_core::flow::Layer;
use reprise_core::*;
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

/// Its tasks are in the order of their keys.
pub type Rows = StoredPiece;

impl Disk {
    pub fn task(&self, piece: PieceId, id: &str) -> Option<&Task> {
        self.pieces.get(&piece)?.tasks.iter().find(|task| task.spec.id == id)
    }

    pub fn store(&mut self, world: &World, changes: &Changes) {
        if changes.app_or_projects {
            self.app = world.app_overrides().clone();
            self.projects = world.projects().cloned().collect();
            self.last_piece = world.last_piece().0;
        }
        if changes.providers {
            self.providers = world.providers().clone();
        }
        self.pieces.retain(|id, _| !changes.deleted.contains(id));
        for (&id, changed) in &changes.pieces {
            let piece = world.piece(id).unwrap();
            if changed.is_new {
                let rows = Rows {
                    record: piece.record().clone(),
                    definition: piece.definition().clone(),
                    settings: piece.settings().clone(),
                    planning: piece.planning().clone(),
                    tasks: Vec::new(),
                };
                self.pieces.insert(id, rows);
            }
            let rows = self.pieces.get_mut(&id).unwrap();
            if changed.record {
                rows.record = piece.record().clone();
            }
            if changed.settings {
                rows.settings = piece.settings().clone();
            }
            if changed.planning {
                rows.planning = piece.planning().clone();
            }
            store_tasks(&mut rows.tasks, piece, changed);
        }
    }

    /// What `stored` names has just been copied, so it need not be compared.
    pub fn holds(&self, world: &World, stored: &Changes) -> bool {
        let is_stored = |(piece, rows): (&Piece, &Rows)| {
            let changed = stored.pieces.get(&rows.record.id);
            let is_same = |(task, row): (&Task, &Task)| {
                (Arc::ptr_eq(&task.spec, &row.spec) || task.spec == row.spec)
                    && (&task.progress, &task.attempts) == (&row.progress, &row.attempts)
            };
            (changed.is_some_and(|it| it.record) || *piece.record() == rows.record)
                && *piece.definition() == rows.definition
                && *piece.settings() == rows.settings
                && *piece.planning() == rows.planning
                && piece.all_tasks().count() == rows.tasks.len()
                && piece.all_tasks().zip(&rows.tasks).all(is_same)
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
            Piece::new(StoredPiece {
                record: through_json(&rows.record),
                definition: through_json(&rows.definition),
                settings: through_json(&rows.settings),
                planning: through_json(&rows.planning),
                tasks: rows.tasks.iter().map(task).collect(),
            })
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

/// As in the database, a row is found by its task's id, and keeps its position unless it is told.
fn store_tasks(rows: &mut Vec<Task>, piece: &Piece, changed: &PieceChanges) {
    let key = |(position, row): (usize, &Task)| match row.is_verdict() {
        true => TaskKey::Verdict,
        false => TaskKey::Listed(position),
    };
    let keys: Vec<_> = rows.iter().enumerate().map(key).collect();
    let mut placed: Vec<_> = keys.into_iter().zip(rows.drain(..)).collect();
    placed.retain(|(_, row)| !changed.removed_tasks.contains(&row.spec.id));
    for (&at, change) in &changed.tasks {
        let task = piece.task(at);
        let Some((key, row)) = placed.iter_mut().find(|(_, row)| row.spec.id == task.spec.id)
        else {
            assert!(change.spec && change.first_attempt == 0, "A new task is not stored whole.");
            placed.push((at, task.clone()));
            continue;
        };
        if change.spec {
            (*key, row.spec) = (at, task.spec.clone());
        }
        row.progress = task.progress.clone();
        assert!(row.attempts.len() <= task.attempts.len(), "An attempt was dropped.");
        assert!(change.first_attempt + 1 >= row.attempts.len(), "An old attempt is rewritten.");
        row.attempts.truncate(change.first_attempt);
        row.attempts.extend_from_slice(&task.attempts[change.first_attempt..]);
    }
    placed.sort_by_key(|(key, _)| *key);
    rows.extend(placed.into_iter().map(|(_, row)| row));
}

fn through_json<T: Serialize + DeserializeOwned>(value: &T) -> T {
    serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap()
}
