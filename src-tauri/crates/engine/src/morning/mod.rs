//! What needs a person, what happened meanwhile, and what is ready.

mod away;
mod needs;
mod readiness;
mod suggestions;

use reprise_api::PlacedPiece;
use reprise_core::{Piece, Refusal};

pub use self::readiness::get_readiness;
pub use self::suggestions::suggested;
use crate::engine::Engine;

impl Engine {
    fn placed(&self, piece: &Piece) -> Result<PlacedPiece, Refusal> {
        let record = piece.record();
        let project = self.project_view(self.world.project(record.project)?);
        let summary = project.pieces.into_iter().find(|summary| summary.id == record.id);
        let summary = summary.expect("a piece is in its project");
        Ok(PlacedPiece { project: project.name, repo: project.path, summary })
    }
}
