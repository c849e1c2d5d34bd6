//! From sealed work to `done`: queue, rebase, gate, compare-and-swap.

use super::Turn;
use crate::job::{Report, Work};
use crate::task::{Lander, Phase};
use crate::transcript::Level;
use crate::{ChangedPath, Failure, FailureKind, Role, SprintPhase};

impl Turn<'_> {
    /// Only the head of the queue has a job, so what it gates is what it lands on.
    pub(super) fn land_next(&mut self) {
        if let Some(&(_, at)) = self.piece.index.queue.first()
            && self.task(at).progress.job.is_none()
            && !self.is_disk_full()
        {
            self.piece.assign(at, Work::Rebase);
        }
    }

    pub(super) fn landing_report(&mut self, at: usize, work: Work, report: Report) {
        match (work, report) {
            (Work::Seal { denied }, Report::Sealed { changed }) => {
                self.sealed(at, changed, &denied)
            }
            (Work::Rebase, Report::Rebased { tip, commit }) if self.is_gated(at) => {
                self.piece.assign(at, Work::Gate { tip, commit, rerun: false });
            }
            (Work::Rebase, Report::Rebased { tip, commit })
            | (Work::Gate { tip, commit, .. }, Report::Succeeded) => {
                self.piece.assign(at, Work::Land { tip, commit });
            }
            (Work::Gate { tip, commit, rerun: false }, Report::Failed(failure))
                if failure.is(FailureKind::GateFailed) && !self.is_disk_full() =>
            {
                self.announce(
                    at,
                    "gate_rerun",
                    Level::Warning,
                    "The gate failed. It runs once more, in case it is flaky.",
                );
                self.piece.assign(at, Work::Gate { tip, commit, rerun: true });
            }
            (Work::Land { .. }, Report::TipMoved) => {
                self.announce(
                    at,
                    "tip_moved",
                    Level::Info,
                    "The piece's branch moved meanwhile. Rebasing again.",
                );
                self.piece.assign(at, Work::Rebase);
            }
            (_, Report::Failed(failure)) => self.fail(at, failure),
            (work, report) => {
                self.fail(
                    at,
                    Failure::unexplained(format!(
                        "A fault in Reprise: {work:?} ended with {report:?}."
                    )),
                );
            }
        }
    }

    pub(super) fn lander(&self, at: usize) -> Option<Lander> {
        if let Phase::Landing { by, .. } = self.task(at).phase() { Some(*by) } else { None }
    }

    pub(super) fn is_by_hand(&self, at: usize) -> bool {
        self.lander(at) == Some(Lander::Hand)
    }

    fn is_gated(&self, at: usize) -> bool {
        !self.is_by_hand(at) && self.task(at).gate(self.piece.flow()).is_some()
    }

    /// Even with no change of its own. A proposal alone is not for the gate to judge.
    fn has_to_queue(&self, at: usize) -> bool {
        match self.task(at).progress.origin.role {
            Role::Sync { .. } => self.task(at).progress.has_work,
            Role::Doer(SprintPhase::Build) => self.is_gated(at),
            _ => false,
        }
    }

    pub(super) fn join_queue(&mut self, at: usize, by: Lander, changed: Vec<ChangedPath>) {
        if changed.is_empty() && !self.has_to_queue(at) {
            self.finish(at, None);
        } else {
            if self.is_gated(at) {
                self.piece.tell(
                    Some(at),
                    "task_landing",
                    Level::Info,
                    "Its work goes to the gate.",
                );
            }
            let ticket = Some(self.piece.new_id());
            self.piece.update(at, |task| {
                task.progress.phase = Phase::Landing { ticket, by };
                task.progress.job = None;
            });
        }
    }

    pub(super) fn finish(&mut self, at: usize, commit: Option<String>) {
        let by_hand = self.is_by_hand(at);
        let was_stopped = self.task(at).progress.job.as_ref().is_some_and(|job| job.stop.is_some());
        let mut text = match &commit {
            Some(commit) => format!("Landed on {} as {commit:.8}.", self.piece.record.branch),
            None => "Done, with nothing to land.".to_owned(),
        };
        if by_hand {
            text.push_str(" Accepted by hand, without the gate.");
        }
        self.announce(at, "task_done", Level::Success, text);
        self.settle_as_done(at, commit, by_hand);
        if !was_stopped {
            self.revive_dependents(at);
        }
    }

    pub(super) fn settle_as_done(&mut self, at: usize, commit: Option<String>, by_hand: bool) {
        if let (Role::Sync { commit: base }, Some(_)) =
            (&self.task(at).progress.origin.role, &commit)
        {
            self.piece.edit().course.synced = Some(base.clone());
        }
        let commit = commit.or(self.task(at).progress.landed.clone());
        self.piece.update(at, |task| {
            task.progress.landed = commit.clone();
            task.withdraw_failure();
        });
        self.rest(at, Phase::Done { commit, by_hand });
        self.collect_proposal(at);
        self.piece.update(at, |task| (task.progress.has_work, task.progress.saved) = (false, None));
        if self.task(at).progress.has_worktree && self.task(at).progress.job.is_none() {
            self.piece.assign(at, Work::Tidy);
        }
    }
}
