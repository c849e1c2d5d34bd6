//! Tells the core when a piece's branch has lost work that landed on it, or has it back.

use reprise_core::{Failure, Landed, Observation, Piece, PieceId, PieceState, Task};
use reprise_git::{LandedWork, Repo};

use crate::handle::Handle;
use crate::state::State;

/// What a look at the branch needs. Taking it costs the same for a piece of any size.
pub struct BranchCheck {
    piece: PieceId,
    repo: Repo,
    branch: String,
    landed_tip: String,
    is_missing_work: bool,
}

impl BranchCheck {
    /// `None` if nothing has landed, or if the branch is the user's to delete.
    pub fn of(state: &State, piece: &Piece) -> Option<Self> {
        let record = piece.record();
        Some(Self {
            landed_tip: record.landed_tip.clone().filter(|_| record.state != PieceState::Done)?,
            piece: record.id,
            repo: state.repo(piece).ok()?,
            branch: record.branch.clone(),
            is_missing_work: record.missing.is_some(),
        })
    }

    /// Returns once the core has heard. What git cannot tell is named by whatever needs the branch next.
    pub fn run(self, handle: &Handle) {
        let piece = self.piece;
        match self.missing(handle) {
            Ok(tasks) if tasks.is_empty() && !self.is_missing_work => {}
            Ok(tasks) => {
                let observation = Observation::WorkMissing { landed_tip: self.landed_tip, tasks };
                let _ = handle.observe(piece, observation);
            }
            Err(failure) => tracing::debug!(%failure, "the piece's branch could not be looked at"),
        }
    }

    fn missing(&self, handle: &Handle) -> Result<Vec<String>, Failure> {
        let (piece, tip) = (self.piece, self.repo.tip_of(&self.branch)?);
        if self.repo.descends_from(&tip, &self.landed_tip)? && !self.is_missing_work {
            return Ok(Vec::new());
        }
        let landed = handle.read(|state| Ok(of(state.world.piece(piece)?)));
        landed.map_or(Ok(Vec::new()), |all| self.repo.missing_work(&tip, &self.landed_tip, &all))
    }
}

/// For a request whose answer vouches for the branch.
pub fn check(handle: &Handle, piece: PieceId) {
    let check = handle.read(|state| Ok(BranchCheck::of(state, state.world.piece(piece)?)));
    check.into_iter().flatten().for_each(|check| check.run(handle));
}

/// A merge holds no work of its own, and a person who rebases the branch drops it.
pub fn of(piece: &Piece) -> Vec<LandedWork> {
    let work = |task: &Task| {
        let Landed { commit, before, .. } =
            task.progress.landed.clone().filter(|_| task.merges().is_none())?;
        Some(LandedWork { commit, before, task: task.spec.id.clone() })
    };
    piece.tasks().iter().filter_map(work).collect()
}
