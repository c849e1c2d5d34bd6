//! What follows from each report of a job, up to the end of an agent's launch.

use super::Turn;
use crate::job::{AfterStop, Job, JobRef, Report, Work};
use crate::task::{Next, Phase, Step};
use crate::transcript::Level;
use crate::{BaseCheck, Cue, Ending, Failure, FailureKind, Outcome, Snapshot};

/// How often a task goes on by itself after a shutdown.
const MOST_SHUTDOWNS: u32 = 3;

impl Turn<'_> {
    pub(crate) fn report(&mut self, reference: &JobRef, report: Report) {
        let Some(job) = self.piece.job(reference).cloned() else { return };
        match reference.task.as_ref().and_then(|id| self.piece.index.position(id)) {
            Some(at) => self.task_report(at, job, report),
            None => self.base_report(&job, report),
        }
    }

    fn task_report(&mut self, at: usize, job: Job, report: Report) {
        match &report {
            Report::Spawned { pid } => return self.spawned(at, &job, *pid),
            Report::Answered => return self.lift_hold_if_probe(at),
            Report::Ended { ending, snapshot } => self.record_ending(at, &job, ending, snapshot),
            _ => {}
        }
        match (job.work, report) {
            // What has landed is done, whatever was asked meanwhile.
            (Work::Land { tip, commit }, Report::Succeeded) => {
                self.finish(at, (commit != tip).then_some(commit))
            }
            (Work::Tidy, report) => self.tidied(at, report),
            _ if let Some(after) = job.stop => self.obey_stop(at, after),
            (work, Report::Interrupted) => self.repeat(at, work),
            (Work::Prepare(next), Report::Succeeded) => self.prepared(at, next),
            (Work::Launch { cue, .. }, Report::AccountChanged { reason }) => {
                self.hold_provider(at, Failure::unexplained(reason));
                self.put_back(at, cue);
            }
            (Work::Launch { cue, resume }, Report::Ended { ending, .. }) => {
                self.ended(at, ending.outcome, resume.is_some().then_some(cue));
            }
            (work, report) => self.landing_report(at, work, report),
        }
    }

    fn spawned(&mut self, at: usize, job: &Job, pid: Option<u32>) {
        self.enter_step(at, job);
        self.piece.update(at, |task| {
            if let Phase::Working { spawned } = &mut task.progress.phase {
                *spawned = true;
            }
            task.progress.job = Some(Job { pid, ..job.clone() });
        });
    }

    /// Gives the job's process its place in the transcript, once.
    fn enter_step(&mut self, at: usize, job: &Job) {
        let step = match &job.work {
            Work::Prepare(next) => {
                self.enter_worktree(at, next);
                Step::Setup(job.id)
            }
            Work::Launch { resume, .. } => Step::Launch { job: job.id, resumed: resume.is_some() },
            _ => Step::Gate(job.id),
        };
        let attempts = &self.task(at).attempts;
        if attempts.last().is_none_or(|attempt| attempt.steps.contains(&step)) {
            return;
        }
        let number = attempts.len();
        if let Step::Launch { resumed, .. } = step {
            let (kind, verb) =
                if resumed { ("task_resumed", "resumed") } else { ("task_started", "started") };
            self.piece.tell(Some(at), kind, Level::Info, format!("Attempt {number} {verb}."));
            self.piece.update(at, |task| task.progress.has_work = true);
        }
        self.piece.update(at, |task| task.with_attempt(|attempt| attempt.steps.push(step)));
    }

    fn enter_worktree(&mut self, at: usize, next: &Next) {
        self.piece.update(at, |task| {
            task.progress.has_worktree = true;
            task.progress.has_work &= !next.fresh;
        });
    }

    fn prepared(&mut self, at: usize, next: Next) {
        self.enter_worktree(at, &next);
        if self.piece.record.paused || self.piece.hold_on(at, self.holds).is_some() {
            return self.put_back(at, next.cue);
        }
        let resume = self.task(at).conversation().map(str::to_owned);
        self.piece.assign(at, Work::Launch { cue: next.cue, resume });
    }

    /// Nothing was launched after all, so the attempt is not spent.
    fn put_back(&mut self, at: usize, cue: Cue) {
        self.rest(at, Phase::Pending(Next { cue, same_attempt: true, fresh: false }));
    }

    fn record_ending(
        &mut self,
        at: usize,
        job: &Job,
        ending: &Ending,
        snapshot: &Option<Snapshot>,
    ) {
        self.enter_step(at, job);
        self.piece.update(at, |task| {
            task.with_attempt(|attempt| {
                // The CLI's figure is cumulative over the conversation.
                attempt.cost_usd = attempt.cost_usd.max(ending.cost_usd.unwrap_or(0.0));
                attempt.turns += ending.turns;
                attempt.snapshot = snapshot.clone().or(attempt.snapshot.take());
                attempt.conversation = ending.conversation.clone().or(attempt.conversation.take());
                match &ending.outcome {
                    Outcome::Finished { summary, .. } => {
                        attempt.summary =
                            Some(summary.clone()).filter(|summary| !summary.is_empty());
                    }
                    Outcome::ConversationUnknown => attempt.conversation = None,
                    _ => {}
                }
            });
        });
        self.judge_probe(at, ending);
    }

    /// `resumed_with` is the launch's cue if it was a warm resume.
    fn ended(&mut self, at: usize, outcome: Outcome, resumed_with: Option<Cue>) {
        match (outcome, resumed_with) {
            (Outcome::Finished { denied, .. }, _) => self.begin_landing(at, denied, false),
            (Outcome::Failed(failure), _) if failure.is(FailureKind::Lost) => {
                self.outlive_shutdown(at, failure)
            }
            (Outcome::Failed(failure), _) => self.fail(at, failure),
            (Outcome::Unavailable { reason }, _) => {
                self.catch(at, Failure::new(FailureKind::NeverStarted, reason))
            }
            // The operator's stop never gets here, so this one was for lingering.
            (Outcome::Stopped, _) => {
                let reason = "It was stopped for not exiting after its result, just as it began another turn.";
                self.fail(at, Failure::unexplained(reason));
            }
            // A cold start resumes nothing, so this cannot happen to it and there is no loop.
            (Outcome::ConversationUnknown, Some(cue)) => {
                let text = "The CLI no longer knows this conversation. A new one starts in the same worktree.";
                self.announce(at, "conversation_lost", Level::Warning, text);
                if let Cue::Continue { after, .. } = &cue {
                    self.piece.update(at, |task| {
                        task.with_attempt(|attempt| attempt.failure = after.clone())
                    });
                }
                self.rest(at, Phase::Pending(Next::attempt(cue)));
            }
            (Outcome::ConversationUnknown, None) => {
                self.fail(
                    at,
                    Failure::new(
                        FailureKind::NeverStarted,
                        "The CLI could not open a conversation.",
                    ),
                );
            }
        }
    }

    fn spend_shutdown(&mut self, at: usize) -> bool {
        self.piece.update(at, |task| {
            task.progress.shutdowns += 1;
            task.progress.shutdowns <= MOST_SHUTDOWNS
        })
    }

    fn outlive_shutdown(&mut self, at: usize, failure: Failure) {
        if !self.spend_shutdown(at) {
            return self.fail(at, failure);
        }
        self.announce(
            at,
            "task_lost",
            Level::Warning,
            "Interrupted by a shutdown. It goes on, and no retry is spent.",
        );
        self.piece.update(at, |task| {
            task.with_attempt(|attempt| attempt.failure = Some(failure.clone()))
        });
        self.rest(at, Phase::Pending(self.task(at).next_launch(Some(failure), None)));
    }

    fn repeat(&mut self, at: usize, work: Work) {
        if self.spend_shutdown(at) {
            self.piece.assign(at, work);
        } else {
            self.fail(
                at,
                Failure::new(FailureKind::Lost, "Its setup or gate was cut short again and again."),
            );
        }
    }

    pub(super) fn obey_stop(&mut self, at: usize, after: AfterStop) {
        if after == AfterStop::Skipped {
            self.skip(at, false);
        } else {
            self.announce(at, "task_stopped", Level::Warning, "Stopped by you.");
            self.rest(at, Phase::Stopped);
        }
    }

    fn base_report(&mut self, job: &Job, report: Report) {
        let check = match report {
            Report::Spawned { .. } => return,
            Report::Succeeded => BaseCheck::Passed,
            Report::Failed(failure) if job.stop.is_none() => {
                BaseCheck::Failed { reason: failure.reason }
            }
            _ => BaseCheck::Abandoned,
        };
        match &check {
            BaseCheck::Passed => {
                self.piece.tell(None, "base_passed", Level::Info, "The untouched base passes.")
            }
            BaseCheck::Failed { reason } => {
                let text = format!("The untouched base fails already. The tasks go on. {reason}");
                self.piece.tell(None, "base_failed", Level::Warning, text);
            }
            _ => {}
        }
        let record = self.piece.edit();
        (record.base_check, record.base_job) = (Some(check), None);
    }
}
