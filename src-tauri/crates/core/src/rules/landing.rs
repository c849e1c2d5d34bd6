//! The last steps to `done`: the rebase, and the compare-and-swap that moves the branch.

use super::Turn;
use crate::job::{AfterStop, Report, Stacked, Work};
use crate::task::{Lander, Phase};
use crate::transcript::Level;
use crate::{Batch, Failure, Landing, Member, Piece, Role};

impl Piece {
    /// The tasks that land when `first` moves the branch to `commit`, each with where its commits end.
    pub fn landing_with<'a>(&'a self, first: usize, commit: &'a str) -> Vec<(usize, &'a str)> {
        let end = |it: &'a Member| Some((self.ticket_holder(it.ticket)?, it.commit.as_deref()?));
        let batch = self.record.gating.batch().map(|batch| batch.members.iter().filter_map(end));
        batch.map_or(vec![(first, commit)], Iterator::collect)
    }
}

impl Turn<'_> {
    pub(super) fn landing_report(&mut self, at: usize, work: Work, report: Report) {
        match (work, report) {
            (Work::Seal { denied }, Report::Sealed { changed, setup_overlaps, suspects }) => {
                self.piece.update(at, |task| task.progress.setup_overlaps = setup_overlaps);
                // With no change nothing lands, whatever the commits held on the way.
                if changed.is_empty() && self.task(at).merges().is_none()
                    || !self.stop_for_suspects(at, suspects)
                {
                    self.sealed(at, changed, &denied)
                }
            }
            (Work::Rebase, Report::Rebased { tip, commit }) => {
                let may_land = self.piece.record.missing.is_none() || self.piece.is_restorer(at);
                match self.piece.gate_to_pass(at) {
                    None if may_land => self.piece.assign(at, Work::Land { tip, commit }),
                    _ => self.rebased_for_batch(at, tip, commit),
                }
            }
            // It may conflict only with the lack of that work.
            (Work::Rebase, Report::Conflicted { .. })
                if self.piece.record.missing.is_some() && !self.piece.is_restorer(at) =>
            {
                self.piece.update(at, |task| task.progress.job = None)
            }
            (Work::Rebase, Report::Conflicted { failure, base, paths }) => {
                self.conflicted(at, failure, base, paths)
            }
            (_, Report::Failed(failure)) => self.fail(at, failure),
            (work, report) => {
                let reason = format!("A fault in Reprise: {work:?} ended with {report:?}.");
                self.fail(at, Failure::unexplained(reason));
            }
        }
    }

    /// Whether the stop has to wait, because the branch is being moved to a commit with the task's work.
    pub(super) fn defer_stop(&mut self, at: usize, after: &AfterStop) -> bool {
        let members = self.members();
        let first = members.first().and_then(|first| self.task(*first).progress.job.as_ref());
        let is_moving = first.is_some_and(|job| matches!(job.work, Work::Land { .. }));
        let place = members.iter().position(|member| *member == at).filter(|_| is_moving);
        if let Some(place) = place
            && let Some(batch) = self.piece.edit().gating.batch_mut()
        {
            let stop = &mut batch.members[place].stop;
            stop.take_if(|earlier| earlier.rank() < after.rank());
            stop.get_or_insert(after.clone());
        }
        place.is_some()
    }

    /// The move of the branch is the job of a batch's first task, and its report is for them all.
    pub(super) fn land_report(
        &mut self,
        first: usize,
        tip: String,
        commit: String,
        report: Report,
    ) {
        let own_stop = self.task(first).progress.job.as_ref().and_then(|job| job.stop.clone());
        let batch = self.piece.record.gating.batch().cloned();
        let deferred = batch.iter().flat_map(|batch| &batch.members[1..]).map(|it| it.stop.clone());
        let members = self.piece.landing_with(first, &commit).into_iter();
        let members = members.zip([own_stop].into_iter().chain(deferred));
        let members: Vec<_> = members.map(|((at, end), stop)| (at, end.to_owned(), stop)).collect();
        self.piece.edit().gating.run.take_if(|_| batch.is_some());
        if report == Report::Succeeded {
            return self.landed(members, batch, tip, commit);
        }
        self.piece.edit().gating.suspects = None;
        self.piece.update(first, |task| task.progress.job = None);
        for (at, _, stop) in members {
            match (stop, &report) {
                (Some(after), _) => self.obey_stop(at, after),
                (None, Report::Failed(failure)) => self.fail(at, failure.clone()),
                _ => {
                    let text = "The piece's branch moved meanwhile. Rebasing again.";
                    self.announce(at, "tip_moved", Level::Info, text);
                }
            }
        }
    }

    /// What has landed is done, whatever was asked meanwhile.
    fn landed(
        &mut self,
        members: Vec<(usize, String, Option<AfterStop>)>,
        batch: Option<Batch>,
        tip: String,
        top: String,
    ) {
        let (mut before, first) = (tip.clone(), members[0].0);
        for (at, commit, stop) in members {
            if batch.as_ref().is_some_and(|batch| batch.is_second_run) {
                let text = "The gate passed only on its second run.";
                self.announce(at, "gate_flaky", Level::Warning, text);
                self.piece.update(at, |task| task.progress.passed_second_run = true);
            }
            let stacked =
                Stacked { before: std::mem::replace(&mut before, commit.clone()), commit };
            if stacked.commit != stacked.before {
                let landing =
                    Landing { before: stacked.before.clone(), by_hand: self.is_by_hand(at) };
                self.piece.update(at, |task| task.progress.landing = Some(landing));
            }
            let commit = Some(stacked.commit.clone()).filter(|commit| *commit != stacked.before);
            let is_stacked = at != first && self.task(at).has_commits_to_land();
            self.finish(at, commit, is_stacked.then_some(stacked));
            if stop.is_none() {
                self.revive_dependents(at);
            }
        }
        if top != tip {
            self.piece.edit().landed_tip = Some(top.clone());
        }
        if let Some(batch) = &batch {
            self.narrow_suspects(batch, &top);
        }
        let result = self.piece.record.gating.last.clone().filter(|result| {
            batch.is_some() && Some(&result.gate) == self.piece.flow().gate.as_ref()
        });
        self.tip_landed(result, top != tip);
    }

    pub(super) fn lander(&self, at: usize) -> Option<Lander> {
        if let Phase::Landing { by, .. } = self.task(at).phase() { Some(*by) } else { None }
    }

    pub(super) fn is_by_hand(&self, at: usize) -> bool {
        self.lander(at) == Some(Lander::Hand)
    }

    pub(super) fn finish_empty(&mut self, at: usize) {
        self.finish(at, None, None);
        self.revive_dependents(at);
    }

    fn finish(&mut self, at: usize, commit: Option<String>, stacked: Option<Stacked>) {
        let by_hand = self.is_by_hand(at);
        let mut text = match &commit {
            Some(commit) => format!("Landed on {} as {commit:.8}.", self.piece.record.branch),
            None => "Done, with nothing to land.".to_owned(),
        };
        if by_hand {
            text.push_str(" Accepted by hand, without the gate.");
        }
        self.announce(at, "task_done", Level::Success, text);
        self.settle_as_done(at, commit, by_hand);
        self.piece.update(at, |task| {
            task.with_job(|job| {
                if let Work::Tidy(landed_as) = &mut job.work {
                    *landed_as = stacked;
                }
            })
        });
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
            self.piece.assign(at, Work::Tidy(None));
        }
    }
}
