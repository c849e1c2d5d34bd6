//! The world as clients see it. The core decides; this only copies.

mod agents;
mod piece;
mod settings;
mod sprints;
mod task;

use std::path::Path;

use reprise_api::{Overview, PieceSummary, ProjectView};
use reprise_core::{Piece, Project};

pub use self::piece::hold_view;
use crate::engine::Engine;

impl Engine {
    pub fn overview(&self) -> Overview {
        Overview {
            projects: self.world.projects().map(|project| self.project_view(project)).collect(),
        }
    }

    pub fn project_view(&self, project: &Project) -> ProjectView {
        let folder = Path::new(&project.path).file_name();
        ProjectView {
            id: project.id,
            name: folder.map_or(project.path.clone(), |name| name.display().to_string()),
            path: project.path.clone(),
            pieces: self.world.pieces_of(project.id).map(summary).collect(),
        }
    }
}

fn summary(piece: &Piece) -> PieceSummary {
    let record = piece.record();
    PieceSummary {
        id: record.id,
        name: record.name.clone(),
        state: record.state,
        at_rest: piece.is_at_rest(),
        done: piece.done_count() as u32,
        total: piece.listed().len() as u32,
        needs_you: piece.needs_you_count() as u32,
        fails_gate: matches!(piece.final_check(), Some(reprise_core::FinalCheck::Failed { .. })),
        checkpoint: piece.checkpoint().map(|checkpoint| checkpoint.trigger),
        phase: record.start.as_ref().and(record.course.sprint()).map(|sprint| sprint.phase),
    }
}

/// Who pays, over all the agents of a piece.
pub fn payers(labels: impl Iterator<Item = String>) -> Option<String> {
    Some(labels.collect::<Vec<_>>().join(" and ")).filter(|labels| !labels.is_empty())
}
