//! The world as clients see it. The core decides; this only copies.

mod agents;
mod piece;
mod settings;

use std::path::Path;

use reprise_api::{Overview, PieceSummary, ProjectView};
use reprise_core::{Piece, Project};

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
        total: piece.tasks().len() as u32,
        needs_you: piece.needs_you_count() as u32,
    }
}
