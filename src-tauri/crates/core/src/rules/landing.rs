//! The last steps to `done`: the rebase, and the compare-and-swap that moves the branch.

use super::Transition;
use crate::job::{AfterStop, LandOrder, LandResult, RebaseResult, Stacked, Work};
use crate::task::{LandedBy, TaskStatus};
use crate::{Batch, Event, Failure, Landed, Member, Piece, Role, TaskKey};

impl Piece {
    /// The tasks that land when `first` moves the branch to `commit`, each with where its commits end.
    pub fn landing_with<'a>(&'a self, first: TaskKey, commit: &'a str) -> Vec<(TaskKey, &'a str)> {
        let end = |it: &'a Member| Some((self.task_with_ticket(it.ticket)?, it.commit.as_deref()?));
        let batch = self.record.gating.batch().map(|batch| batch.members.iter().filter_map(end));
        batch.map_or(vec![(first, commit)], Iterator::collect)
    }
}

impl Transition<'_> {
    pub(super) fn rebased(&mut self, at: TaskKey, result: RebaseResult) {
        let may_land = self.piece.record.missing.is_none() || self.piece.is_restorer(at);
        match result {
            RebaseResult::Rebased(order) if may_land && self.piece.gate_to_pass(at).is_none() => {
                self.piece.assign_job(at, Work::Land(order))
            }
            RebaseResult::Rebased(order) => self.rebased_for_batch(at, order),
            RebaseResult::Conflicted { failure, base, paths } if may_land => {
                self.conflicted(at, failure, base, paths)
            }
            // The missing work may be the only cause of the conflict, so the task waits for it.
            RebaseResult::Conflicted { .. } => self.piece.clear_job(at),
        }
    }

    /// Keeps the stop for later if the branch is being moved to include the task's work, and
    /// returns whether it did.
    pub(super) fn defer_stop(&mut self, at: TaskKey, after: &AfterStop) -> bool {
        let members = self.batch_members();
        let first = members.first().and_then(|first| self.task(*first).progress.job.as_ref());
        let is_moving = first.is_some_and(|job| matches!(job.work, Work::Land(_)));
        let place = members.iter().position(|member| *member == at).filter(|_| is_moving);
        if let (Some(place), Some(batch)) = (place, self.piece.record.gating.batch())
            && batch.members[place]
                .stop
                .as_ref()
                .is_none_or(|earlier| earlier.rank() < after.rank())
            && let Some(batch) = self.piece.edit().gating.batch_mut()
        {
            batch.members[place].stop = Some(after.clone());
        }
        place.is_some()
    }

    /// A batch's first task has the job of moving the branch, and its report applies to every
    /// member.
    pub(super) fn land_report(
        &mut self,
        first: TaskKey,
        LandOrder { tip, commit }: LandOrder,
        result: Result<LandResult, Failure>,
    ) {
        let own_stop = self.task(first).progress.job.as_ref().and_then(|job| job.stop.clone());
        let batch = self.piece.record.gating.batch().cloned();
        let deferred = batch.iter().flat_map(|batch| &batch.members[1..]).map(|it| it.stop.clone());
        let members = self.piece.landing_with(first, &commit).into_iter();
        let members = members.zip([own_stop].into_iter().chain(deferred));
        let members: Vec<_> = members.map(|((at, end), stop)| (at, end.to_owned(), stop)).collect();
        self.piece.edit().gating.run.take_if(|_| batch.is_some());
        if result == Ok(LandResult::Landed) {
            return self.landed(members, batch, tip, commit);
        }
        self.piece.edit().gating.suspects = None;
        self.piece.clear_job(first);
        for (at, _, stop) in members {
            match (stop, &result) {
                (Some(after), _) => self.apply_stop(at, after),
                (None, Err(failure)) => self.fail(at, failure.clone()),
                _ => {
                    self.log_and_note(at, Event::TipMoved);
                }
            }
        }
    }

    /// Marks the landed tasks as done, even those that were asked to stop meanwhile.
    fn landed(
        &mut self,
        members: Vec<(TaskKey, String, Option<AfterStop>)>,
        batch: Option<Batch>,
        tip: String,
        top: String,
    ) {
        let (mut before, first) = (tip.clone(), members[0].0);
        for (at, commit, stop) in members {
            if batch.as_ref().is_some_and(|batch| batch.is_second_run) {
                self.log_and_note(at, Event::GateFlaky);
                self.piece.update(at, |task| task.progress.cautions.passed_second_run = true);
            }
            let stacked =
                Stacked { before: std::mem::replace(&mut before, commit.clone()), commit };
            let landed = (stacked.commit != stacked.before).then(|| Landed {
                commit: stacked.commit.clone(),
                before: Some(stacked.before.clone()),
                by_hand: self.is_by_hand(at),
            });
            let end = Some(stacked.commit.clone());
            self.piece.update_attempt(at, |attempt| attempt.landed = end);
            let is_stacked = at != first && self.task(at).has_commits_to_land();
            self.finish(at, landed, is_stacked.then_some(stacked));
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

    pub(super) fn landed_by(&self, at: TaskKey) -> Option<LandedBy> {
        if let TaskStatus::Landing { by, .. } = self.task(at).status() { Some(*by) } else { None }
    }

    pub(super) fn is_by_hand(&self, at: TaskKey) -> bool {
        self.landed_by(at) == Some(LandedBy::Hand)
    }

    pub(super) fn finish_empty(&mut self, at: TaskKey) {
        self.finish(at, None, None);
        self.revive_dependents(at);
    }

    fn finish(&mut self, at: TaskKey, landed: Option<Landed>, stacked: Option<Stacked>) {
        let by_hand = self.is_by_hand(at);
        let commit = landed.as_ref().map(|landed| landed.commit.clone());
        self.log_and_note(at, Event::TaskDone { commit, by_hand });
        self.mark_done(at, landed, by_hand);
        self.piece.update_job(at, |job| {
            if let Work::Tidy(landed_as) = &mut job.work {
                *landed_as = stacked;
            }
        });
    }

    pub(super) fn mark_done(&mut self, at: TaskKey, landed: Option<Landed>, by_hand: bool) {
        if let (Role::Sync { commit: base }, Some(_)) =
            (&self.task(at).progress.origin.role, &landed)
        {
            self.piece.edit().lifecycle.synced = Some(base.clone());
        }
        let landed = landed.or(self.task(at).progress.landed.clone());
        let commit = landed.as_ref().map(|landed| landed.commit.clone());
        self.piece.update(at, |task| task.progress.landed = landed);
        self.set_status(at, TaskStatus::Done { commit, by_hand });
        self.collect_proposal(at);
        self.piece.update(at, |task| task.progress.unlanded = None);
        if self.task(at).progress.has_worktree && self.task(at).progress.job.is_none() {
            self.piece.assign_job(at, Work::Tidy(None));
        }
    }
}
