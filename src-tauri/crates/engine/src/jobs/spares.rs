//! Orders spare worktrees made or removed, until each piece has as many as the core asks for.

use std::collections::HashMap;

use reprise_core::{PieceId, World};
use reprise_workspace::Order;

use crate::state::State;

/// What the workspace last said of each piece's spares. None of this is stored.
#[derive(Default)]
pub struct SpareCounts(HashMap<PieceId, SpareCount>);

#[derive(Clone, Copy, Default)]
struct SpareCount {
    ready: usize,
    /// A spare is being made or removed.
    is_busy: bool,
    /// The last spare could not be made. No other is tried until the piece has been at rest.
    has_failed: bool,
}

impl SpareCounts {
    /// Whether no piece has or wants a spare.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn set_ready(&mut self, piece: PieceId, ready: usize) {
        self.0.entry(piece).or_default().ready = ready;
    }

    pub fn end_order(&mut self, piece: PieceId, ready: usize, succeeded: bool) {
        self.0.insert(piece, SpareCount { ready, is_busy: false, has_failed: !succeeded });
    }

    fn total(&self) -> usize {
        self.0.values().map(|count| count.ready + usize::from(count.is_busy)).sum()
    }

    pub fn adjust(&mut self, state: &State) {
        for piece in state.world.live_pieces().filter(|piece| *piece.spare_worktrees().start() > 0)
        {
            self.0.entry(piece.record().id).or_default();
        }
        for id in Vec::from_iter(self.0.keys().copied()) {
            self.adjust_piece(state, id);
        }
    }

    fn adjust_piece(&mut self, state: &State, id: PieceId) {
        let (piece, count) = (state.world.piece(id).ok(), self.0[&id]);
        // A task that is starting may be about to take a spare.
        if piece.is_some_and(|piece| piece.is_starting_task()) {
            return;
        }
        let (fewest, most) = piece.map_or((0, 0), |piece| piece.spare_worktrees().into_inner());
        if count.is_busy {
            if most == 0 {
                state.workspace.send(Order::CancelSpare(id));
            }
        } else if count.ready > most {
            let environment = state.environment(id).clone();
            state.workspace.send(Order::DiscardSpare { piece: id, environment });
            self.0.insert(id, SpareCount { ready: count.ready - 1, is_busy: true, ..count });
        } else if most == 0 {
            self.0.remove(&id);
        } else if count.ready < fewest
            && !count.has_failed
            && self.total() < World::MOST_SPARE_WORKTREES
            && let Some(piece) = piece
            && let Ok(sandbox) = state.sandbox_of(piece)
        {
            let branch = piece.record().branch.clone();
            state.workspace.send(Order::MakeSpare { piece: id, branch, sandbox });
            self.0.insert(id, SpareCount { is_busy: true, ..count });
        }
    }
}
