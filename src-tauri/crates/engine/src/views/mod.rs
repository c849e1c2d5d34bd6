//! Builds the views that clients get. They only copy what the core has decided.

mod agents;
mod forge;
mod piece;
mod settings;
mod sprints;
mod task;

use std::path::Path;

use reprise_api::{Overview, PieceSummary, ProjectView};
use reprise_core::{Piece, Project};

pub use self::agents::live_agents;
pub use self::piece::{hold_view, of_piece, of_piece_for};
pub use self::settings::settings_view;
pub use self::sprints::analysis;
pub use self::task::task_view;
use crate::state::State;

pub fn overview(state: &State) -> Overview {
    Overview {
        projects: state.world.projects().map(|project| project_view(state, project)).collect(),
    }
}

pub fn project_view(state: &State, project: &Project) -> ProjectView {
    ProjectView {
        id: project.id,
        name: project_name(state, project),
        path: project.path.clone(),
        pieces: state
            .world
            .pieces_of(project.id)
            .map(|piece| summary(&state.world, piece))
            .collect(),
    }
}

/// The folder's name, after as many of the folders above it as tell it from every other project.
pub fn project_name(state: &State, project: &Project) -> String {
    let path = Path::new(&project.path);
    let mut endings = path.ancestors().skip(1).filter_map(|above| path.strip_prefix(above).ok());
    let others = || state.world.projects().filter(|other| other.id != project.id);
    let own =
        endings.find(|ending| others().all(|other| !Path::new(&other.path).ends_with(ending)));
    own.unwrap_or(path).display().to_string()
}

pub fn summary(world: &reprise_core::World, piece: &Piece) -> PieceSummary {
    let record = piece.record();
    PieceSummary {
        id: record.id,
        name: record.name.clone(),
        state: record.state,
        at_rest: piece.is_at_rest(),
        done: piece.done_count() as u32,
        total: piece.tasks().len() as u32,
        needs_you: piece.needs_you_count() as u32,
        pull_request_need: world
            .pull_request_needs(piece)
            .into_iter()
            .next()
            .map(|need| need.title),
        fails_gate: matches!(piece.final_check(), Some(reprise_core::FinalCheck::Failed { .. })),
        checkpoint: piece.checkpoint().map(|checkpoint| checkpoint.trigger),
        phase: record.start.as_ref().and(record.lifecycle.sprint()).map(|sprint| sprint.phase),
    }
}
