//! A tip that fails the gate by itself. One agent repairs it, and the other tasks wait for that.

use super::Transition;
use crate::piece::Piece;
use crate::task::{Fate, LandedBy, TaskStatus};
use crate::{Event, Failure, GateResult, Role, TaskKey};

impl Piece {
    /// The last known result of the piece's gate on its tip, if that is a failure.
    pub fn red_tip(&self) -> Option<&GateResult> {
        let tip = self.record.gating.tip.as_ref();
        tip.filter(|tip| tip.failure.is_some() && Some(&tip.gate) == self.flow().gate.as_ref())
    }

    /// What is red, as the subject of a sentence: "The base `main`".
    pub fn red_tip_name(&self) -> String {
        let tip = self.record.gating.tip.as_ref();
        match &self.record.start {
            Some(start) if tip.is_some_and(|tip| tip.commit == start.base_commit) => {
                format!("The base `{}`", start.base_name)
            }
            _ => format!("The branch `{}`", self.record.branch),
        }
    }

    /// Whether some task would go on if the tip passed the gate.
    pub(crate) fn awaits_green(&self) -> bool {
        self.held_up_by_red_tip() > 0
    }

    /// How many tasks would go on if the tip passed the gate.
    pub fn held_up_by_red_tip(&self) -> usize {
        self.index.awaiting_green.len() + self.index.failed_on_red.len()
    }

    pub(crate) fn repairer(&self) -> Option<TaskKey> {
        self.index.key_of(self.record.gating.repairer.as_ref()?)
    }

    /// The tasks that failed because of the red tip and wait for a person. The first one's card
    /// represents them all.
    pub(crate) fn failed_on_red(&self) -> Vec<TaskKey> {
        let awaits_person = |at: &TaskKey| {
            matches!(self.task(*at).status(), TaskStatus::Failed { fate: Fate::AwaitsPerson, .. })
        };
        let mut failed: Vec<_> =
            self.index.failed_on_red.iter().copied().filter(awaits_person).collect();
        failed.sort_by_key(|at| Some(*at) != self.repairer());
        failed
    }
}

impl Transition<'_> {
    pub(super) fn record_tip(&mut self, result: GateResult) {
        let is_green = result.failure.is_none();
        let gating = &mut self.piece.edit().gating;
        let was_fresh = gating.tip.as_ref().is_some_and(|known| {
            known.is_fresh
                && known.failure.is_none()
                && (&known.commit, &known.gate) == (&result.commit, &result.gate)
        });
        gating.tip = Some(GateResult { is_fresh: result.is_fresh || was_fresh, ..result });
        gating.tip_is_due = false;
        if is_green {
            self.release_from_red();
        }
    }

    /// Has the tip gated again, because it moved without the gate or a person may have fixed the
    /// cause.
    pub(super) fn recheck_tip(&mut self) {
        if self.piece.flow().gate.is_none() {
            self.release_from_red();
        } else if self.piece.awaits_green() && !self.piece.record.stopped {
            self.piece.edit().gating.tip_is_due = true;
        }
    }

    pub(super) fn fail_on_red_tip(&mut self, at: TaskKey, failure: Failure) {
        let task = self.task(at);
        if task.progress.origin.role == Role::Repair {
            return self.fail_for_gate(at, failure);
        }
        let can_repair = task.conversation().is_some();
        let name = self.piece.red_tip_name();
        let failure = failure.after(&format!("{name} fails the gate even without this task."));
        // No other task can start or land before the restorer, so it cannot wait for one to repair.
        if can_repair && self.piece.repairer() != Some(at) && !self.piece.is_restorer(at) {
            self.set_status(at, TaskStatus::AwaitingGreen { failure });
            self.assign_repairer();
            if matches!(self.task(at).status(), TaskStatus::AwaitingGreen { .. }) {
                self.log_and_note(at, Event::TaskAwaitingGreen);
            }
        } else {
            self.fail_for_gate(at, failure);
            self.mark_failed_on_red(at, true);
        }
    }

    fn mark_failed_on_red(&mut self, at: TaskKey, is_so: bool) {
        self.piece.update(at, |task| {
            if let TaskStatus::Failed { on_red_tip, .. } = &mut task.progress.status {
                *on_red_tip = is_so;
            }
        });
    }

    /// The first waiting task takes over from a repairer that is done or skipped. Where the policy
    /// has passed the repairer over, it passes over those that wait for it too.
    pub(super) fn assign_repairer(&mut self) {
        while let Some(&at) = self.piece.index.awaiting_green.first()
            && !self.piece.is_disk_full()
            && !self.piece.record.gating.tip_is_due
            && let TaskStatus::AwaitingGreen { failure } = self.task(at).status().clone()
        {
            match self.piece.repairer().map(|repairer| self.task(repairer).status()) {
                None
                | Some(
                    TaskStatus::Done { .. }
                    | TaskStatus::Skipped { .. }
                    | TaskStatus::AwaitingGreen { .. },
                ) => {
                    self.piece.edit().gating.repairer = Some(self.task(at).spec.id.clone());
                    self.fail(at, failure);
                }
                Some(TaskStatus::Failed { fate: Fate::PassedOver, .. }) => {
                    self.record_failure(at, Event::TaskFailed, &failure);
                    self.pass_over(at, failure.clone());
                    self.add_failure_evidence(at, &failure);
                }
                _ => return,
            }
            self.mark_failed_on_red(at, true);
        }
    }

    fn release_from_red(&mut self) {
        self.piece.edit().gating.repairer = None;
        let (index, is_stopped) = (&self.piece.index, self.piece.record.stopped);
        let failed = index.failed_on_red.iter().filter(|_| !is_stopped);
        let is_free = |at: &TaskKey| self.task(*at).progress.job.is_none();
        let released: Vec<_> =
            index.awaiting_green.iter().chain(failed).copied().filter(is_free).collect();
        for at in released {
            self.log_and_note(at, Event::TaskReleased);
            self.piece.update_attempt(at, |attempt| attempt.reopen(self.now.wall));
            self.begin_landing(at, Vec::new(), LandedBy::Agent);
            self.revive_dependents(at);
        }
        // A task that stays failed gets its own card again.
        for at in self.piece.index.failed_on_red.clone() {
            self.mark_failed_on_red(at, false);
        }
    }
}
