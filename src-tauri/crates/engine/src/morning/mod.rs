//! What needs a person, what happened meanwhile, and what is ready.

mod away;
mod needs;
mod readiness;
mod suggestions;

use reprise_api::PlacedPiece;
use reprise_core::{Piece, Refusal};

pub use self::away::while_away;
pub use self::needs::needs_you;
pub use self::readiness::get_readiness;
pub use self::suggestions::suggested;
use crate::state::State;

fn placed(state: &State, piece: &Piece) -> Result<PlacedPiece, Refusal> {
    let record = piece.record();
    let project = crate::views::project_view(state, state.world.project(record.project)?);
    let summary = project.pieces.into_iter().find(|summary| summary.id == record.id);
    let summary = summary.expect("a piece is in its project");
    Ok(PlacedPiece { project: project.name, repo: project.path, summary })
}
