//! How many worktrees are checked out ahead of their tasks.

use std::ops::RangeInclusive;

use crate::task::TaskStatus;
use crate::{Piece, PieceState, World};

const MOST_FOR_A_PIECE: usize = 2;

impl World {
    pub const MOST_SPARE_WORKTREES: usize = 4;
}

impl Piece {
    /// The number of spare worktrees to keep. The engine creates or removes some to stay in this
    /// range. Each working task may soon make another ready.
    pub fn spare_worktrees(&self) -> RangeInclusive<usize> {
        let to_come =
            if self.record.state == PieceState::Running { self.index.untouched } else { 0 };
        let most = to_come.min(MOST_FOR_A_PIECE);
        most.min(self.index.working)..=most
    }

    /// Whether a task has a slot but no process yet. The engine delays upkeep meanwhile.
    pub fn is_starting_task(&self) -> bool {
        let mut statuses = self.index.active.iter().map(|at| self.task(*at).status());
        statuses.any(|status| matches!(status, TaskStatus::Working { spawned: false }))
    }
}
