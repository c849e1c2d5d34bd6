//! Tells the core when a piece's branch has lost work that landed on it, or has it back.

use reprise_core::{Failure, Landed, Observation, Piece, PieceId, PieceState, Task};
use reprise_git::{LandedWork, Repo};

use crate::handle::Handle;
use crate::state::State;

/// The data needed to check a piece's branch. Copying it costs the same for a piece of any size.
#[derive(Clone)]
pub struct BranchCheck {
    piece: PieceId,
    repo: Repo,
    branch: String,
    landed_tip: String,
    is_missing_work: bool,
}

impl BranchCheck {
    /// Returns `None` if nothing has landed, or if the piece is done and the user may delete its
    /// branch.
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

    /// Checks the branch, and returns once the core has the result. A git error is only logged,
    /// because the next job that needs the branch reports it.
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

/// Checks the branch before a request whose reply implies that the landed work is on it.
pub fn check(handle: &Handle, piece: PieceId) {
    let check = handle.read(|state| Ok(BranchCheck::of(state, state.world.piece(piece)?)));
    check.into_iter().flatten().for_each(|check| check.run(handle));
}

/// Lists the work that has landed. Merges are left out, because they hold no work of their own and
/// a rebase drops them.
pub fn of(piece: &Piece) -> Vec<LandedWork> {
    let work = |task: &Task| {
        let Landed { commit, before, .. } =
            task.progress.landed.clone().filter(|_| task.merges().is_none())?;
        Some(LandedWork { commit, before, task: task.spec.id.clone() })
    };
    piece.tasks().iter().filter_map(work).collect()
}
