//! How many worktrees are checked out ahead of their tasks.

use std::ops::RangeInclusive;

use crate::task::TaskStatus;
use crate::{Piece, PieceState, World};

const MOST_FOR_A_PIECE: usize = 2;

impl World {
    pub const MOST_SPARE_WORKTREES: usize = 4;
}

impl Piece {
    /// Fewer are made up for, and more are removed. Each working task may soon set off another.
    pub fn spare_worktrees(&self) -> RangeInclusive<usize> {
        let to_come =
            if self.record.state == PieceState::Running { self.index.untouched } else { 0 };
        let most = to_come.min(MOST_FOR_A_PIECE);
        most.min(self.index.working)..=most
    }

    /// A task has its turn and no process yet. Upkeep that can wait keeps out of its way.
    pub fn is_starting_task(&self) -> bool {
        let mut statuses = self.index.active.iter().map(|at| self.task(*at).status());
        statuses.any(|status| matches!(status, TaskStatus::Working { spawned: false }))
    }
}
