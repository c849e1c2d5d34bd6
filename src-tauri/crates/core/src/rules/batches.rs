//! Tasks that are gated together: stacking them, and bisecting a batch that fails.

use super::Transition;
use crate::attempt::Step;
use crate::job::{Job, JobId, Work};
use crate::transcript::Level;
use crate::{Batch, Event, Failure, FailureKind, GateSubject, LandOrder, Suspects, TaskKey};

impl Transition<'_> {
    /// The batch's tasks that are still in the queue.
    pub(super) fn batch_members(&self) -> Vec<TaskKey> {
        self.piece.record.gating.batch().map(|batch| self.batch_keys(batch)).unwrap_or_default()
    }

    fn batch_keys(&self, batch: &Batch) -> Vec<TaskKey> {
        batch.members.iter().filter_map(|it| self.piece.task_with_ticket(it.ticket)).collect()
    }

    /// Whether the batch can go on: all its tasks are still queued, and a job is running for them.
    pub(super) fn is_intact(&self, batch: &Batch) -> bool {
        let (members, record) = (self.batch_keys(batch), &self.piece.record);
        let first = members.first().and_then(|at| self.task(*at).progress.job.as_ref());
        let may_land =
            record.missing.is_none() || members.iter().all(|at| self.piece.is_restorer(*at));
        match first.map(|job| &job.work) {
            Some(Work::Land(_)) => true,
            _ => {
                members.len() == batch.members.len()
                    && may_land
                    && (first.is_some() || record.gating.job.is_some())
            }
        }
    }

    pub(super) fn begin_batch(&mut self) {
        match self.batch_members().first() {
            Some(&first) if self.task(first).has_commits_to_land() => {
                self.piece.assign_job(first, Work::Rebase)
            }
            _ => self.start_gate_job(Work::CheckOut),
        }
    }

    /// If the batch was cancelled during the rebase, the task waits for the next one.
    pub(super) fn rebased_for_batch(&mut self, at: TaskKey, LandOrder { tip, commit }: LandOrder) {
        self.piece.clear_job(at);
        if self.batch_members().first() == Some(&at)
            && let Some(run) = &mut self.piece.edit().gating.run
        {
            (run.tip, run.commit) = (Some(tip), Some(commit));
            self.start_gate_job(Work::CheckOut);
        }
    }

    /// `stacked` has the last commit of each task after the first. A task that could not be stacked
    /// leaves the batch, and gets its conflict when it is first in a later one.
    pub(super) fn record_stack(&mut self, stacked: Vec<Option<String>>) {
        let gating = &mut self.piece.edit().gating;
        let Some(run) = gating.run.clone() else { return };
        let is_known = gating.suspects.as_ref().is_some_and(|it| Some(&it.tip) == run.tip.as_ref())
            && stacked.iter().all(Option::is_some);
        let Some(batch) = gating.batch_mut() else { return };
        let commits = std::iter::once(run.commit).chain(stacked);
        batch.members.iter_mut().zip(commits).for_each(|(member, commit)| member.commit = commit);
        batch.members.retain(|member| member.commit.is_some());
        batch.is_second_run &= is_known;
        let top = batch.members.last().and_then(|member| member.commit.clone());
        gating.run.iter_mut().for_each(|run| run.commit = top.clone());
        gating.suspects.take_if(|_| !is_known);
    }

    pub(super) fn log_batch_start(&mut self) {
        let members = self.batch_members();
        let event = Event::GateStarted(self.subject_of(&members));
        if members.len() > 1 {
            members.into_iter().for_each(|at| self.piece.note(at, &event));
        }
        self.log(event);
    }

    fn subject_of(&self, members: &[TaskKey]) -> GateSubject {
        GateSubject::Batch(members.iter().map(|at| self.task(*at).spec.id.clone()).collect())
    }

    /// Adds the job to the transcript of each task in the batch, once.
    pub(super) fn record_batch_step(&mut self, job: &Job) {
        let step =
            if job.work == Work::Setup { Step::GateSetup(job.id) } else { Step::Gate(job.id) };
        for at in self.batch_members() {
            if self.task(at).attempts.last().is_some_and(|it| !it.steps.contains(&step)) {
                self.piece.update_attempt(at, |it| it.steps.push(step.clone()));
            }
        }
    }

    /// Orders the move of the branch. The run stays open until that is done.
    pub(super) fn batch_passed(&mut self) {
        let (members, run) = (self.batch_members(), self.piece.record.gating.run.clone());
        self.log(Event::GatePassed(self.subject_of(&members)));
        if let (Some(&first), Some(run)) = (members.first(), run)
            && let (Some(tip), Some(commit)) = (run.tip, run.commit)
        {
            self.piece.assign_job(first, Work::Land(LandOrder { tip, commit }));
        }
    }

    pub(super) fn batch_failed(
        &mut self,
        batch: &Batch,
        tip: String,
        gate: &str,
        failure: Failure,
    ) {
        let members = self.batch_keys(batch);
        self.log(Event::GateFailed {
            subject: self.subject_of(&members),
            reason: failure.reason(),
        });
        self.piece.edit().gating.suspects = None;
        if !failure.is(FailureKind::GateFailed) {
            // The host is at fault, so only the first task fails. The others will too if the fault
            // lasts.
            return members.into_iter().take(1).for_each(|at| self.fail(at, failure.clone()));
        }
        // A task's own gate may fail without its work, so only the piece's gate is tried on the
        // tip.
        let is_pieces = self.piece.flow().gate.as_deref() == Some(gate);
        let gating = &mut self.piece.edit().gating;
        gating.tip.take_if(|known| is_pieces && (known.commit != tip || known.gate != gate));
        let is_unknown = is_pieces && gating.tip.is_none();
        gating.tip_is_due |= is_unknown;
        match members[..] {
            [at] if is_pieces && self.piece.red_tip().is_some() => {
                return self.fail_on_red_tip(at, failure);
            }
            [at] if batch.is_second_run && !is_unknown => return self.fail_for_gate(at, failure),
            [at] => {
                self.log_and_note(at, Event::GateRerun);
            }
            _ => {
                let text = "The batch failed. Its tasks are gated in halves, to find the cause.";
                members
                    .iter()
                    .for_each(|at| self.piece.update(*at, |it| it.note(Level::Info, text)));
            }
        }
        let tickets = batch.members.iter().map(|member| member.ticket).collect();
        self.piece.edit().gating.suspects = Some(Suspects { tickets, tip });
    }

    pub(super) fn fail_for_gate(&mut self, at: TaskKey, failure: Failure) {
        self.piece.update(at, |task| task.progress.resolving = None);
        self.fail(at, failure);
    }

    /// The first half of the suspects has landed, so the fault is in the rest.
    pub(super) fn narrow_suspects(&mut self, batch: &Batch, tip: &str) {
        let suspects = &mut self.piece.edit().gating.suspects;
        if let Some(suspects) = suspects {
            suspects.tickets.retain(|ticket| batch.members.iter().all(|it| it.ticket != *ticket));
            suspects.tip = tip.to_owned();
        }
        suspects.take_if(|suspects| suspects.tickets.is_empty());
    }

    /// Ends a bisection that no longer holds: a suspect has left the queue, work is missing, or a
    /// red tip explains the failure.
    pub(super) fn forget_stale_suspects(&mut self) {
        let piece = &*self.piece;
        let Some(suspects) = &piece.record.gating.suspects else { return };
        let gates =
            suspects.tickets.iter().map(|it| piece.gate_to_pass(piece.task_with_ticket(*it)?));
        let red = piece.red_tip().map(|red| &*red.gate);
        // The restorer still lands while work is missing, and must reach the end of its second run.
        let is_restorers = |ticket: &JobId| {
            piece.task_with_ticket(*ticket).is_some_and(|at| piece.is_restorer(at))
        };
        let is_held_up =
            piece.record.missing.is_some() && !suspects.tickets.iter().all(is_restorers);
        if is_held_up || gates.into_iter().any(|it| it.is_none() || it == red) {
            self.piece.edit().gating.suspects = None;
        }
    }
}
