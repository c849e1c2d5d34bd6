//! Sends each report of a job to the rule that it concerns.

use super::Transition;
use crate::attempt::Step;
use crate::job::*;
use crate::task::TaskStatus;
use crate::{Event, Failure, Interruption, Outcome, Span, StopCause, TaskKey};

impl Transition<'_> {
    pub(crate) fn report(&mut self, reference: &JobRef, report: JobReport) {
        let Some(job) = self.piece.job(reference).cloned() else { return };
        let at = reference.task.as_ref().and_then(|id| self.piece.index.key_of(id));
        // A launch that was wrapping up is not resumed, whatever ended it.
        let wraps_up = matches!(job.work, Work::Launch(_))
            && at.is_some_and(|at| self.task(at).progress.wrap_up.is_some());
        let is_repeated = self.weigh_shortage(&job, &report) && !wraps_up;
        let result = match (report, at) {
            (JobReport::Update(JobUpdate::RunnerWait(wait)), _) => {
                return self.runner_waits(reference, wait);
            }
            (JobReport::Update(update), Some(at)) => return self.job_updated(at, &job, update),
            (JobReport::Update(update), None) => return self.run_job_updated(&job, update),
            (JobReport::Finished(result), _) => Ok(result),
            (JobReport::Failed(failure), _) => Err(failure),
        };

        let finished = job.work.clone().paired_with(result);
        match at {
            _ if is_repeated => self.repeat_after_shortage(at, &job, finished),
            Some(at) => self.task_job_finished(at, &job, finished),
            None => self.run_job_finished(&job, finished),
        }
    }

    fn task_job_finished(&mut self, at: TaskKey, job: &Job, mut finished: Finished) {
        let mut stop = job.stop.clone();
        if let Finished::Launch(_, Ok(LaunchResult::Ended { ending, snapshot })) = &mut finished {
            ending.refuse_overage(self.piece.flow());
            self.record_ending(at, job, ending, snapshot);
            // Only a person's stop overrides a launch that finished.
            let has_finished = matches!(ending.outcome, Outcome::Finished { .. });
            stop.take_if(|after| has_finished && !after.is_operators());
        }
        if job.work.is_side_job() {
            self.piece.clear_job(at);
        }
        match finished {
            // These results apply even if the task was asked to stop.
            Finished::Land(order, result) => self.land_report(at, order, result),
            Finished::Tidy(_, result) => self.tidied(at, result),
            Finished::Clean(Ok(Cleaned { snapshot })) => self.cleaned(at, snapshot),
            Finished::Clean(Err(failure)) => {
                self.side_job_failed(at, "Its worktree is kept.", &failure.reason())
            }
            Finished::Recover(Ok(Completion::Done)) => self.recovered(at),
            Finished::Recover(result) => {
                let reason = result.err().map_or("It was cut short.".into(), |it| it.reason());
                self.side_job_failed(at, "It could not be recovered.", &reason)
            }
            Finished::Diagnose(result) => {
                let failed = |it: Failure| Diagnosed { advice: Err(it.reason()), cost_usd: 0.0 };
                self.diagnosed(at, result.unwrap_or_else(failed))
            }

            _ if let Some(after) = stop => self.apply_stop(at, after),

            Finished::Prepare(next, Ok(Completion::Done)) => self.prepared(at, next),
            Finished::Prepare(next, Ok(Completion::Interrupted)) => {
                self.repeat_setup(at, Work::Prepare(next))
            }
            Finished::Merge(order, Ok(Merged { conflicts })) => {
                self.merged(at, order.cue, conflicts)
            }
            Finished::Launch(order, Ok(LaunchResult::Ended { ending, .. })) => {
                self.launch_ended(at, order, ending)
            }
            Finished::Launch(order, Ok(LaunchResult::HeldBack)) => {
                self.return_to_pending(at, order.cue)
            }
            Finished::Launch(order, Ok(LaunchResult::AccountChanged { reason })) => {
                self.hold_provider(at, Failure::unexplained(reason), None);
                self.return_to_pending(at, order.cue);
            }
            Finished::Handoff(order, Ok(result)) => self.handed_off(at, order, result),
            Finished::Handoff(order, Err(failure)) if order.by_operator => {
                self.log_and_note(at, Event::TaskMishap { error: failure.reason() });
                self.apply_stop(at, AfterStop::Stopped);
            }
            Finished::Seal(order, Ok(sealed)) => self.seal_finished(at, &order.denied, sealed),
            Finished::Rebase(Ok(result)) => self.rebased(at, result),
            Finished::Prepare(_, Err(failure))
            | Finished::Merge(_, Err(failure))
            | Finished::Launch(_, Err(failure))
            | Finished::Handoff(_, Err(failure))
            | Finished::Seal(_, Err(failure))
            | Finished::Rebase(Err(failure)) => self.fail(at, failure),

            // These jobs belong to the piece, and never to a task.
            Finished::CheckOut(_)
            | Finished::Setup(_)
            | Finished::Gate(_)
            | Finished::Open(..)
            | Finished::RemoveCheckout(_) => {}
        }
    }

    fn job_updated(&mut self, at: TaskKey, job: &Job, update: JobUpdate) {
        match update {
            JobUpdate::IgnoresStop => self.flag_ignored_stop(at, job),
            JobUpdate::Spawned { pid } if job.work.is_side_job() => {
                self.piece.update_job(at, |job| job.pid = pid)
            }
            _ if job.work.is_side_job() => {}
            JobUpdate::Spawned { pid } => {
                self.record_step(at, job);
                self.piece.update(at, |task| {
                    if let TaskStatus::Working { spawned } = &mut task.progress.status {
                        *spawned = true;
                    }
                    task.with_job(|job| job.pid = pid);
                    task.progress.refused = None;
                });
            }
            JobUpdate::Answered => self.provider_answered(at),
            JobUpdate::Received(note) => self.note_received(at, note),
            JobUpdate::Spent { usd } => self.piece.update_job(at, |job| job.stats.spent_usd = usd),
            JobUpdate::Counted { tokens } => self.count_tokens(at, job, tokens),
            JobUpdate::Reported(report) => self.record_report(at, &report),
            JobUpdate::Silent { since } => {
                if let Some(since) = since.filter(|_| job.stats.silent_since.is_none()) {
                    self.log_task(at, Event::TaskSilent(Span(self.now.wall.since(since))));
                }
                self.piece.update_job(at, |job| job.stats.silent_since = since);
            }
            JobUpdate::Unresponsive(since) => {
                self.piece.update_job(at, |job| job.stats.unresponsive_since = since)
            }
            JobUpdate::Warning(warning) => {
                if let Some(seen) = warning.as_ref().filter(|_| job.stats.warning.is_none()) {
                    self.log_task(at, Event::LoopWarning { seen: seen.clone() });
                }
                self.piece.update_job(at, |job| job.stats.warning = warning);
            }
            JobUpdate::Looping { seen } => self.looping(at, seen),
            // This concerns the piece, and has been dealt with.
            JobUpdate::RunnerWait(_) => {}
            JobUpdate::Refused(item) => {
                self.piece.update(at, |task| task.progress.refused = Some(item))
            }
        }
    }

    pub(super) fn flag_ignored_stop(&mut self, at: TaskKey, job: &Job) {
        if !job.stats.ignores_stop {
            self.log_task(at, Event::StopIgnored);
            self.piece.update_job(at, |job| job.stats.ignores_stop = true);
        }
    }

    /// Adds the job to the task's transcript, once.
    pub(super) fn record_step(&mut self, at: TaskKey, job: &Job) {
        let step = match &job.work {
            Work::Prepare(next) => {
                self.record_worktree(at, next);
                Step::Setup(job.id)
            }
            Work::Launch(order) => match (self.task(at).review(), order.resume.is_some()) {
                (Some(review), resumed) => {
                    Step::Review { job: job.id, agent: review.agent, resumed }
                }
                (None, resumed) => Step::Launch { job: job.id, resumed },
            },
            _ => return,
        };
        let attempts = &self.task(at).attempts;
        if attempts.last().is_none_or(|attempt| attempt.steps.contains(&step)) {
            return;
        }
        let attempt = attempts.len();
        match step {
            Step::Review { resumed: true, .. } => self.log_task(at, Event::ReviewResumed),
            Step::Review { resumed: false, .. } => self.log_task(at, Event::ReviewStarted),
            _ if at == TaskKey::Verdict => self.log(Event::VerdictStarted),
            Step::Launch { resumed, .. } => {
                let event = if resumed {
                    Event::TaskResumed { attempt }
                } else {
                    Event::TaskStarted { attempt }
                };
                self.log_task(at, event);
                self.piece.update(at, |task| task.progress.mark_worked_in());
            }
            _ => {}
        }
        self.piece.update_attempt(at, |attempt| attempt.steps.push(step));
    }

    pub(super) fn apply_stop(&mut self, at: TaskKey, after: AfterStop) {
        if at == TaskKey::Verdict && after.is_operators() {
            return self.degrade_verdict("It was stopped by you.".into());
        }
        let wrap_up = self.task(at).progress.wrap_up.as_ref();
        let is_operators = wrap_up.is_some_and(|wrap_up| wrap_up.by_operator);
        self.drop_wrap_up(at);
        match if is_operators && !after.is_operators() { AfterStop::Stopped } else { after } {
            AfterStop::Requeued => self.requeue(at, Interruption::Pause),
            AfterStop::Failed(failure) => self.fail(at, failure),
            AfterStop::Skipped => self.skip(at, false),
            AfterStop::Stopped => {
                self.log_and_note(at, Event::TaskStopped(StopCause::Person));
                self.set_status(at, TaskStatus::Stopped { unstarted: None });
            }
        }
    }
}
