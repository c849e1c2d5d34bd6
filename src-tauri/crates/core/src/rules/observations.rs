//! What follows from what the engine and its patrol see for themselves.

use std::collections::{BTreeMap, BTreeSet};

use super::Turn;
use crate::flow::Agent;
use crate::input::{Observation, Sighting};
use crate::job::{JobId, Work};
use crate::piece::Pause;
use crate::task::Phase;
use crate::transcript::Level;
use crate::{Account, BaseCheck, Conclusion, Gating, PieceState};

impl Turn<'_> {
    pub(crate) fn observe(&mut self, observation: Observation) {
        match observation {
            Observation::Remark { kind, text } => self.piece.tell(None, kind, Level::Warning, text),
            Observation::Mended { task, text } => {
                self.mended(task.and_then(|id| self.piece.index.position(&id)), &text)
            }
            Observation::Findings(sightings) => self.report_once(sightings),
            Observation::TaskMerged { task, commit } => self.task_merged(&task, commit),
            Observation::Merged { into } if self.piece.record.state == PieceState::Review => {
                self.mended(None, &format!("Its branch was merged into {into} by hand."));
                self.piece.edit().course.conclusion = Some(Conclusion::Merged { into });
            }
            Observation::WorkMissing { landed_tip, tasks } => {
                self.observe_missing(landed_tip, tasks)
            }
            Observation::DiskFull { cause }
                if self.piece.is_locked() && !self.piece.is_disk_full() =>
            {
                let pause = Pause::DiskFull(cause);
                if self.piece.record.state == PieceState::Paused {
                    self.piece.tell(None, "piece_paused", Level::Error, pause.reason());
                }
                self.piece.edit().pause = Some(pause);
            }
            Observation::Restored { last_job, landed, begun }
                if self.piece.record.start.is_some() =>
            {
                self.reconcile(last_job, landed, &begun)
            }
            _ => {}
        }
    }

    pub(crate) fn take_accounts(&mut self, accounts: BTreeMap<Agent, Account>) {
        for (agent, account) in &accounts {
            if self
                .piece
                .record
                .accounts
                .get(agent)
                .is_some_and(|earlier| earlier.fingerprint != account.fingerprint)
            {
                self.piece.tell(
                    None,
                    "account_changed",
                    Level::Warning,
                    format!("Another account pays from now on: {}.", account.label),
                );
            }
        }
        self.piece.edit().accounts = accounts;
    }

    fn mended(&mut self, at: Option<usize>, text: &str) {
        self.piece.tell(at, "patrol_fixed", Level::Info, format!("{text} (auto-fixed)"));
    }

    fn report_once(&mut self, sightings: Vec<Sighting>) {
        for sighting in &sightings {
            if !self.piece.record.reported.contains(&sighting.key) {
                let at = sighting.task.as_ref().and_then(|id| self.piece.index.position(id));
                self.piece.tell(at, "patrol_found", Level::Warning, &sighting.text);
            }
        }
        let keys = sightings.into_iter().map(|sighting| sighting.key).collect();
        if keys != self.piece.record.reported {
            self.piece.edit().reported = keys;
        }
    }

    fn task_merged(&mut self, id: &str, commit: String) {
        let is_parked = |at: &usize| self.task(*at).progress.is_parked();
        let Some(at) = self.piece.index.position(id).filter(is_parked) else { return };
        self.mended(Some(at), "Its work was merged by hand, so it is done.");
        self.found_landed(at, commit, true);
        if !self.piece.record.stopped {
            self.revive_dependents(at);
        }
    }

    fn found_landed(&mut self, at: usize, commit: String, by_hand: bool) {
        self.piece.edit().landed_tip.get_or_insert(commit.clone());
        self.piece.update(at, |task| task.progress.landing = None);
        self.settle_as_done(at, Some(commit), by_hand);
        self.tip_landed(None, true);
    }

    /// What fails on a full disk is not the task's fault. It is done again on resume.
    pub(super) fn put_off_for_disk(&mut self, at: usize) -> bool {
        match self.task(at).phase() {
            _ if !self.piece.is_disk_full() => return false,
            Phase::Landing { .. } => self.piece.update(at, |task| task.progress.job = None),
            _ => self
                .requeue(at, "Interrupted by the full disk. It goes on when the piece is resumed."),
        }
        true
    }

    /// Seals again what a full disk put off. A task that had joined the queue goes on from there.
    pub(super) fn resume_put_off_seals(&mut self) {
        let is_put_off = |at: &usize| {
            self.task(*at).progress.job.is_none()
                && matches!(self.task(*at).phase(), Phase::Landing { ticket: None, .. })
        };
        for at in self.piece.index.active.iter().copied().filter(is_put_off).collect::<Vec<_>>() {
            self.piece.assign(at, Work::Seal { denied: Vec::new() });
        }
    }

    /// Nothing is known of what ran after the backup, so whatever was begun waits for a person.
    fn reconcile(
        &mut self,
        last_job: JobId,
        mut landed: BTreeMap<String, String>,
        begun: &BTreeSet<String>,
    ) {
        let record = self.piece.edit();
        record.last_job = record.last_job.max(last_job);
        let Gating { tip, final_check, .. } = std::mem::take(&mut record.gating);
        record.gating = Gating { tip, final_check, has_checkout: true, ..Gating::default() };
        if record.base_check == Some(BaseCheck::Running) {
            record.base_check = Some(BaseCheck::Abandoned);
        }
        if let Some(at) = self.piece.judge() {
            self.piece.update(at, |task| task.progress.job = None);
            if self.piece.is_being_judged() {
                self.degrade_verdict(at, "It was under way when the backup was made.".into());
            }
        }
        for at in 0..self.piece.listed().len() {
            let task = self.task(at);
            let (was_begun, commit) = (begun.contains(&task.spec.id), landed.remove(&task.spec.id));
            let was_moving = self.piece.index.active.contains(&at)
                || (was_begun && matches!(task.phase(), Phase::Pending(_) | Phase::Backoff { .. }));
            self.piece.update(at, |task| {
                task.progress.job = None;
                task.progress.has_worktree |= was_begun;
                task.progress.has_work |= was_begun && !task.is_done();
            });
            if let Some(commit) = commit.filter(|_| !self.task(at).is_done()) {
                self.mended(Some(at), "It landed after the backup was made.");
                self.found_landed(at, commit, false);
                self.revive_dependents(at);
            } else if was_moving {
                self.announce(
                    at,
                    "task_stopped",
                    Level::Warning,
                    "It was under way after the backup was made. Its worktree is kept.",
                );
                self.rest(at, Phase::Stopped { unstarted: None });
            }
        }
        if self.piece.has_run_its_course() {
            self.piece.edit().course.verdict_due = false;
        } else {
            self.piece.edit().pause = Some(Pause::Restored);
        }
    }
}
