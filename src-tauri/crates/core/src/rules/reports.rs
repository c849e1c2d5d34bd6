//! Sends each report of a job to the rule that it concerns.

use super::Turn;
use crate::attempt::Step;
use crate::job::{AfterStop, Job, JobRef, Report, Sign, Work};
use crate::task::Phase;
use crate::transcript::Level;
use crate::{Failure, Outcome, Span};

impl Turn<'_> {
    pub(crate) fn report(&mut self, reference: &JobRef, report: Report) {
        let Some(job) = self.piece.job(reference).cloned() else { return };
        match reference.task.as_ref().and_then(|id| self.piece.index.position(id)) {
            Some(at) if job.work.is_aside() => self.aside_report(at, job, report),
            Some(at) => self.task_report(at, job, report),
            None => self.run_report(&job, report),
        }
    }

    fn task_report(&mut self, at: usize, job: Job, mut report: Report) {
        if let Report::Ended { ending, .. } = &mut report {
            ending.refuse_overage(self.piece.flow());
        }
        match &report {
            Report::Sign(sign) => return self.sign(at, &job, sign.clone()),
            Report::Ended { ending, snapshot } => self.record_ending(at, &job, ending, snapshot),
            _ => {}
        }
        // Only the operator's stop takes back a good finish.
        let has_finished = matches!(&report, Report::Ended { ending, .. } if matches!(ending.outcome, Outcome::Finished { .. }));
        let stop = job.stop.filter(|after| after.rank() > 0 || !has_finished);
        match (job.work, report) {
            (Work::Land { tip, commit }, report) => self.land_report(at, tip, commit, report),
            _ if let Some(after) = stop => self.obey_stop(at, after),
            (Work::Launch(order), Report::Interrupted) => self.put_back(at, order.cue),
            (work, Report::Interrupted) => self.repeat(at, work),
            (Work::Prepare(next), Report::Succeeded) => self.prepared(at, next),
            (Work::Merge { cue, .. }, Report::Merged { conflicts }) => {
                self.merged(at, cue, &conflicts)
            }
            (Work::Launch(order), Report::AccountChanged { reason }) => {
                self.hold_provider(at, Failure::unexplained(reason), None);
                self.put_back(at, order.cue);
            }
            (Work::Launch(order), Report::Ended { ending, .. }) => self.ended(at, order, ending),
            (Work::Handoff(order), Report::HandedOff { note, shortfall }) => {
                self.handed_off(at, order, note, shortfall)
            }
            (Work::Handoff(order), Report::Failed(failure)) if order.by_operator => {
                self.announce(at, "task_mishap", Level::Warning, failure.reason);
                self.obey_stop(at, AfterStop::Stopped);
            }
            (work, report) => self.landing_report(at, work, report),
        }
    }

    fn sign(&mut self, at: usize, job: &Job, sign: Sign) {
        match sign {
            Sign::Spawned { pid } => {
                self.enter_step(at, job);
                self.piece.update(at, |task| {
                    if let Phase::Working { spawned } = &mut task.progress.phase {
                        *spawned = true;
                    }
                    task.with_job(|job| job.pid = pid);
                    task.progress.refused = None;
                });
            }
            Sign::Answered => self.provider_answered(at),
            Sign::Received(note) => self.take_receipt(at, note),
            Sign::Spent { usd } => {
                self.piece.update(at, |task| task.with_job(|job| job.signs.spent_usd = usd))
            }
            Sign::Counted { tokens } => self.count_tokens(at, job, tokens),
            Sign::Reported(report) => self.take_report(at, &report),
            Sign::Silent { since } => {
                if let Some(since) = since.filter(|_| job.signs.silent_since.is_none()) {
                    let text =
                        format!("No output for {}.", Span(self.now.wall.since(since)).in_words());
                    self.piece.tell(Some(at), "task_silent", Level::Warning, text);
                }
                self.piece.update(at, |task| task.with_job(|job| job.signs.silent_since = since));
            }
            Sign::Warning(warning) => {
                if let Some(seen) = warning.as_ref().filter(|_| job.signs.warning.is_none()) {
                    self.piece.tell(
                        Some(at),
                        "loop_warning",
                        Level::Warning,
                        format!("It may be going in circles. {seen}"),
                    );
                }
                self.piece.update(at, |task| task.with_job(|job| job.signs.warning = warning));
            }
            Sign::Looping { seen } => self.looping(at, seen),
            Sign::Refused(item) => self.piece.update(at, |task| task.progress.refused = Some(item)),
            Sign::IgnoresStop => self.flag_ignored_stop(at, job),
        }
    }

    pub(super) fn flag_ignored_stop(&mut self, at: usize, job: &Job) {
        if !job.signs.ignores_stop {
            self.piece.tell(
                Some(at),
                "stop_ignored",
                Level::Error,
                "It ignores the request to stop. Force Quit ends it.",
            );
            self.piece.update(at, |task| task.with_job(|job| job.signs.ignores_stop = true));
        }
    }

    /// Gives the job's process its place in the transcript, once.
    pub(super) fn enter_step(&mut self, at: usize, job: &Job) {
        let step = match &job.work {
            Work::Prepare(next) => {
                self.enter_worktree(at, next);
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
        let number = attempts.len();
        if let Step::Review { resumed, .. } = step {
            let (kind, verb) = if resumed {
                ("review_resumed", "goes on")
            } else {
                ("review_started", "has started")
            };
            self.piece.tell(Some(at), kind, Level::Info, format!("Its reviewer {verb}."));
        } else if self.task(at).is_judge() {
            self.piece.tell(
                None,
                "verdict_started",
                Level::Info,
                "An agent is judging the result.",
            );
        } else if let Step::Launch { resumed, .. } = step {
            let (kind, verb) =
                if resumed { ("task_resumed", "resumed") } else { ("task_started", "started") };
            self.piece.tell(Some(at), kind, Level::Info, format!("Attempt {number} {verb}."));
            self.piece.update(at, |task| task.progress.has_work = true);
        }
        self.piece.update(at, |task| task.with_attempt(|attempt| attempt.steps.push(step)));
    }

    pub(super) fn obey_stop(&mut self, at: usize, after: AfterStop) {
        if self.task(at).is_judge() && after.rank() > 0 {
            return self.degrade_verdict(at, "It was stopped by you.".into());
        }
        let wrap_up = self.task(at).progress.wrap_up.as_ref();
        let is_operators = wrap_up.is_some_and(|wrap_up| wrap_up.by_operator);
        self.drop_wrap_up(at);
        match if is_operators && after.rank() == 0 { AfterStop::Stopped } else { after } {
            AfterStop::Requeued => {
                self.requeue(at, "Interrupted, not failed. It goes on when the piece is resumed.")
            }
            AfterStop::Failed(failure) => self.fail(at, failure),
            AfterStop::Skipped => self.skip(at, false),
            AfterStop::Stopped => {
                self.announce(at, "task_stopped", Level::Warning, "Stopped by you.");
                self.rest(at, Phase::Stopped { unstarted: None });
            }
        }
    }
}
