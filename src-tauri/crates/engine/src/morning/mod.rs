//! The morning report and the first-run checks: what needs a person, what happened meanwhile, and
//! what is ready.

mod away;
mod needs;
mod readiness;
mod suggestions;

use reprise_api::PieceInProject;
use reprise_core::{Piece, Refusal};

pub use self::away::while_away;
pub use self::needs::needs_you;
pub use self::readiness::get_readiness;
pub use self::suggestions::suggested;
use crate::state::State;
use crate::views;

fn in_project(state: &State, piece: &Piece) -> Result<PieceInProject, Refusal> {
    let project = state.world.project(piece.record().project)?;
    Ok(PieceInProject {
        project: views::project_name(state, project),
        repo: project.path.clone(),
        summary: views::summary(&state.world, piece),
    })
}
