//! When a merged piece gives back the space of its snapshots.

use std::collections::BTreeSet;
use std::time::Duration;

use super::Transition;
use crate::{Attempt, Conclusion, Event, Piece, PieceState, Time};

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

impl Piece {
    /// Whether the piece was merged long enough ago, and has not been pruned since.
    pub fn is_due_for_pruning(&self, now: Time) -> bool {
        let concluded = self.record.lifecycle.conclusion.as_ref();
        let merged = concluded
            .filter(|it| matches!(it.how, Conclusion::Merged { .. }) && it.pruned_at.is_none());
        let merged_at = merged.and_then(|it| it.at.or(self.record.rested_at));
        self.record.state == PieceState::Done
            && self.is_at_rest()
            && merged_at.is_some_and(|at| now.since(at) >= KEPT_FOR)
    }
}

impl Transition<'_> {
    /// Forgets the snapshots that are gone, so that nothing offers to show or restore them.
    pub(super) fn pruned(&mut self, refs: &BTreeSet<String>) {
        let is_gone = |attempt: &Attempt| {
            attempt.snapshot.as_ref().is_some_and(|it| refs.contains(&it.reference))
        };
        for at in self.piece.keys() {
            if self.task(at).attempts.iter().any(is_gone) {
                self.piece.update_all_attempts(at, |attempt| {
                    if is_gone(attempt) {
                        attempt.snapshot = None;
                    }
                });
            }
        }
        if let Some(concluded) = &mut self.piece.edit().lifecycle.conclusion {
            concluded.pruned_at = Some(self.now.wall);
        }
        if !refs.is_empty() {
            self.log(Event::SnapshotsPruned { count: refs.len() });
        }
    }
}
