//! From a good finish to the landing queue: whether there is work, and whether it may go on.

use super::Turn;
use crate::flow::Leftovers;
use crate::job::Work;
use crate::piece::Piece;
use crate::task::{Lander, Phase};
use crate::{ChangedPath, Failure, FailureKind};

impl Piece {
    /// A person who lands work takes it as it is, so its leftovers are committed whatever the setting says.
    pub fn leftovers(&self, at: usize) -> Leftovers {
        match self.tasks()[at].phase() {
            Phase::Landing { by: Lander::Agent, .. } => self.flow().leftovers,
            _ => Leftovers::Commit,
        }
    }
}

impl Turn<'_> {
    pub(super) fn begin_landing(&mut self, at: usize, denied: Vec<String>, by: Lander) {
        self.piece.update(at, |task| {
            task.progress.under_review = None;
            task.progress.phase = Phase::Landing { ticket: None, by };
            task.progress.revision += 1;
        });
        if self.task(at).progress.has_work {
            self.piece.assign(at, Work::Seal { denied });
        } else {
            self.sealed(at, Vec::new(), &denied);
        }
    }

    pub(super) fn sealed(&mut self, at: usize, changed: Vec<ChangedPath>, denied: &[String]) {
        let (by, empty) = (self.lander(at).unwrap_or(Lander::Agent), changed.is_empty());
        let owes_change = empty && by != Lander::Hand && !self.task(at).spec.may_be_empty();
        let protected = self.piece.unapproved(at, changed.clone());
        if owes_change && self.deliver_late_wrap_up(at) {
            return;
        }
        self.drop_wrap_up(at);
        if owes_change && denied.is_empty() {
            self.fail(
                at,
                Failure::new(FailureKind::NoChanges, "It finished, but it changed nothing."),
            );
        } else if owes_change {
            let reason =
                format!("It changed nothing, and these calls were denied: {}.", denied.join("; "));
            self.fail(at, Failure::new(FailureKind::Permission, reason));
        } else if !protected.is_empty() {
            self.block_for_approval(at, protected);
        } else if !self.send_to_reviewer(at, &changed) {
            self.join_queue(at, by, changed);
        }
    }
}
