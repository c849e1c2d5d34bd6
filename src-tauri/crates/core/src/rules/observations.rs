//! Acts on what the engine and its periodic checks observe.

use std::collections::{BTreeMap, BTreeSet};

use super::Transition;
use crate::input::{Observation, PatrolFinding};
use crate::job::{JobId, Work};
use crate::piece::Pause;
use crate::task::TaskStatus;
use crate::{
    BaseCheck, Concluded, Conclusion, Event, Gating, Interruption, Landed, PieceState, SealOrder,
    StopCause, TaskKey,
};

impl Transition<'_> {
    pub(crate) fn observe(&mut self, observation: Observation) {
        match observation {
            Observation::Remark(event) => self.log(event),
            Observation::AutoFixed { task, text } => {
                self.log_auto_fix(task.and_then(|id| self.piece.index.key_of(&id)), &text)
            }
            Observation::Findings(findings) => self.report_once(findings),
            Observation::TaskMerged { task, commit } => self.task_merged(&task, commit),
            Observation::Merged { into } if self.piece.record.state == PieceState::Review => {
                self.log_auto_fix(None, &format!("Its branch was merged into {into} by hand."));
                self.piece.edit().lifecycle.conclusion =
                    Some(Concluded::new(Conclusion::Merged { into }, false, self.now.wall));
            }
            Observation::Pruned(refs) => self.pruned(&refs),
            Observation::WorkMissing { landed_tip, tasks } => {
                self.observe_missing(landed_tip, tasks)
            }
            Observation::DiskFull { cause }
                if self.piece.is_locked() && !self.piece.is_disk_full() =>
            {
                self.piece.edit().pause = Some(Pause::DiskFull(cause));
                if self.piece.record.state == PieceState::Paused {
                    self.log(Event::PiecePaused);
                }
            }
            Observation::Restored { last_job, landed, begun }
                if self.piece.record.start.is_some() =>
            {
                self.reconcile(last_job, landed, &begun)
            }
            _ => {}
        }
    }

    fn log_auto_fix(&mut self, at: Option<TaskKey>, text: &str) {
        self.piece.log(at, &Event::PatrolFixed(text.to_owned()));
    }

    fn report_once(&mut self, findings: Vec<PatrolFinding>) {
        for finding in &findings {
            if !self.piece.record.reported.contains(&finding.key) {
                let at = finding.task.as_ref().and_then(|id| self.piece.index.key_of(id));
                self.piece.log(at, &Event::PatrolFound(finding.text.clone()));
            }
        }
        let keys = findings.into_iter().map(|finding| finding.key).collect();
        if keys != self.piece.record.reported {
            self.piece.edit().reported = keys;
        }
    }

    fn task_merged(&mut self, id: &str, commit: String) {
        let is_parked = |at: &TaskKey| self.task(*at).progress.is_parked();
        let Some(at) = self.piece.index.key_of(id).filter(is_parked) else { return };
        self.log_auto_fix(Some(at), "Its work was merged by hand, so it is done.");
        self.found_landed(at, commit, true);
        if !self.piece.record.stopped {
            self.revive_dependents(at);
        }
    }

    fn found_landed(&mut self, at: TaskKey, commit: String, by_hand: bool) {
        self.piece.edit().landed_tip.get_or_insert(commit.clone());
        self.mark_done(at, Some(Landed { commit, before: None, by_hand }), by_hand);
        self.tip_landed(None, true);
    }

    /// A failure on a full disk is not the task's fault, so the job is repeated on resume. Returns
    /// whether it was deferred.
    pub(super) fn defer_if_disk_full(&mut self, at: TaskKey) -> bool {
        match self.task(at).status() {
            _ if !self.piece.is_disk_full() => return false,
            TaskStatus::Landing { .. } => self.piece.clear_job(at),
            _ => self.requeue(at, Interruption::FullDisk),
        }
        true
    }

    /// Repeats each seal that a full disk deferred. A task that is in the queue already needs none.
    pub(super) fn resume_deferred_seals(&mut self) {
        let is_deferred = |at: &TaskKey| {
            self.task(*at).progress.job.is_none()
                && matches!(self.task(*at).status(), TaskStatus::Landing { place: None, .. })
        };
        for at in self.piece.index.active.iter().copied().filter(is_deferred).collect::<Vec<_>>() {
            self.piece.assign_job(at, Work::Seal(SealOrder::default()));
        }
    }

    /// Brings a restored record in line with git. What ran after the backup is unknown, so each
    /// task that had begun is stopped for a person to look at.
    fn reconcile(
        &mut self,
        last_job: JobId,
        mut landed: BTreeMap<String, String>,
        begun: &BTreeSet<String>,
    ) {
        let record = self.piece.edit();
        record.last_job = record.last_job.max(last_job);
        record.turn.take_if(|_| !landed.is_empty() || !begun.is_empty());
        let Gating { tip, final_check, .. } = std::mem::take(&mut record.gating);
        record.gating = Gating { tip, final_check, has_checkout: true, ..Gating::default() };
        if record.base_check == Some(BaseCheck::Running) {
            record.base_check = Some(BaseCheck::Abandoned);
        }
        if let Some(at) = self.piece.verdict_key() {
            self.piece.clear_job(at);
            if self.piece.is_verdict_pending() {
                self.degrade_verdict("It was under way when the backup was made.".into());
            }
        }
        for at in self.piece.keys() {
            let task = self.task(at);
            let (was_begun, commit) = (begun.contains(&task.spec.id), landed.remove(&task.spec.id));
            let was_moving = self.piece.index.active.contains(&at)
                || (was_begun
                    && matches!(
                        task.status(),
                        TaskStatus::Pending(_) | TaskStatus::Backoff { .. }
                    ));
            self.piece.update(at, |task| {
                task.progress.job = None;
                task.progress.has_worktree |= was_begun;
                if was_begun && !task.is_done() {
                    task.progress.mark_worked_in();
                }
            });
            if let Some(commit) = commit.filter(|_| !self.task(at).is_done()) {
                self.log_auto_fix(Some(at), "It landed after the backup was made.");
                self.found_landed(at, commit, false);
                self.revive_dependents(at);
            } else if was_moving {
                self.log_and_note(at, Event::TaskStopped(StopCause::RestoredBackup));
                self.set_status(at, TaskStatus::Stopped { unstarted: None });
            }
        }
        if self.piece.has_no_work_left() {
            self.piece.edit().lifecycle.verdict_due = false;
        } else {
            self.piece.edit().pause = Some(Pause::Restored);
        }
    }
}
