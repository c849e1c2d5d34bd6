//! From a prepared worktree to the end of an agent's launch.

use super::Turn;
use crate::job::{Job, LaunchOrder, Work};
use crate::task::{Lander, Next, Phase};
use crate::transcript::Level;
use crate::{AgentReport, Cue, Ending, Failure, FailureKind, Outcome, Snapshot};

impl Turn<'_> {
    pub(super) fn enter_worktree(&mut self, at: usize, next: &Next) {
        self.piece.update(at, |task| {
            task.progress.has_worktree = true;
            if next.fresh {
                (task.progress.has_work, task.progress.saved) = (false, None);
            }
        });
    }

    pub(super) fn prepared(&mut self, at: usize, next: Next) {
        self.enter_worktree(at, &next);
        if self.piece.is_paused() || self.piece.hold_on(at, &self.providers.holds).is_some() {
            return self.put_back(at, next.cue);
        }
        let task = self.task(at);
        let (resume, notes) = (task.conversation().map(str::to_owned), task.progress.inbox.clone());
        match self.allowance(at, &next.cue) {
            Ok(allowance) => self
                .piece
                .assign(at, Work::Launch(LaunchOrder { cue: next.cue, resume, notes, allowance })),
            Err(spent) => self.fail(at, spent),
        }
    }

    /// Nothing was launched after all, so the attempt is not spent.
    pub(super) fn put_back(&mut self, at: usize, cue: Cue) {
        self.rest(at, Phase::Pending(Next::launch(cue)));
    }

    /// The task goes on where it was, and nothing is counted against it.
    pub(super) fn requeue(&mut self, at: usize, why: &str) {
        let task = self.task(at);
        let job = task.progress.job.as_ref();
        let next = match job.map(|job| &job.work) {
            Some(Work::Prepare(next)) => Next { same_attempt: true, ..next.clone() },
            Some(Work::Launch(order))
                if job.is_some_and(|job| job.pid.is_none())
                    && task.conversation() == order.resume.as_deref() =>
            {
                Next::launch(order.cue.clone())
            }
            _ => task.next_launch(None, None),
        };
        self.announce(at, "task_interrupted", Level::Warning, why);
        self.rest(at, Phase::Pending(next));
    }

    pub(super) fn record_ending(
        &mut self,
        at: usize,
        job: &Job,
        ending: &Ending,
        snapshot: &Option<Snapshot>,
    ) {
        self.enter_step(at, job);
        self.piece.update(at, |task| {
            task.with_job(|job| job.signs.spent_usd = 0.0);
            task.progress.saved = snapshot
                .as_ref()
                .map(|snapshot| snapshot.reference.clone())
                .or(task.progress.saved.take());
            task.with_attempt(|attempt| {
                match ending.cost_usd {
                    // The CLI's figure is cumulative over the conversation.
                    Some(usd) => attempt.reported_usd = attempt.reported_usd.max(usd),
                    None => attempt.unreported_usd += ending.estimated_usd,
                }
                attempt.turns += ending.turns;
                attempt.snapshot = snapshot.clone().or(attempt.snapshot.take());
                attempt.conversation = ending.conversation.clone().or(attempt.conversation.take());
                match &ending.outcome {
                    Outcome::Finished { summary, .. } => {
                        attempt.summary =
                            Some(summary.clone()).filter(|summary| !summary.is_empty())
                    }
                    Outcome::ConversationUnknown => attempt.conversation = None,
                    _ => {}
                }
            });
        });
        for report in &ending.reports {
            let (kind, text) = match report {
                AgentReport::Decision { text } => ("decision", format!("Decided: {text}")),
                AgentReport::Anomaly { kind, key, text } => {
                    ("anomaly", format!("Anomaly ({kind}, {key}): {text}"))
                }
                _ => continue,
            };
            self.piece.tell(Some(at), kind, Level::Info, text);
            self.piece.update(at, |task| {
                task.with_attempt(|attempt| attempt.reports.push(report.clone()))
            });
        }
        self.take_receipts(at, job, ending);
        self.judge_provider(at, ending);
    }

    pub(super) fn ended(&mut self, at: usize, order: LaunchOrder, ending: Ending) {
        if self.end_wrap_up(at, &ending.outcome) {
            return;
        }
        let is_providers = matches!(&ending.outcome, Outcome::Failed(failure) if failure.kind.is_some_and(FailureKind::holds_provider));
        if let Some(block) = reported_block(&ending.reports).filter(|_| !is_providers) {
            return self.block(at, block, Vec::new());
        }
        match ending.outcome {
            Outcome::Finished { .. } if self.has_unread_nudge(at) => {
                self.announce(
                    at,
                    "nudge_late",
                    Level::Info,
                    "A nudge came as it finished, so it goes on to read it.",
                );
                self.rest(at, Phase::Pending(self.task(at).next_launch(None, None)));
            }
            Outcome::Finished { denied, .. } => self.begin_landing(at, denied, Lander::Agent),
            Outcome::Failed(failure)
                if failure.is(FailureKind::Budget) && self.was_not_its_cap(order.allowance) =>
            {
                self.requeue(at, "Interrupted at a spending cap, not failed.");
            }
            Outcome::Failed(failure)
                if failure.is(FailureKind::UsageLimit) && self.piece.flow().ride_out =>
            {
                self.wait_for_reset(at, failure, ending.resets_at);
            }
            Outcome::Failed(failure) => self.fail(at, failure),
            Outcome::Unavailable { reason } => {
                self.catch(at, Failure::new(FailureKind::NeverStarted, reason))
            }
            // A stop that the core asked for never gets here, so this one was for lingering.
            Outcome::Stopped => {
                let reason = "It was stopped for not exiting after its result, just as it began another turn.";
                self.fail(at, Failure::unexplained(reason));
            }
            // A cold start resumes nothing, so this cannot happen to it and there is no loop.
            Outcome::ConversationUnknown if order.resume.is_some() => {
                let text = "The CLI no longer knows this conversation. A new one starts in the same worktree.";
                self.announce(at, "conversation_lost", Level::Warning, text);
                if let Cue::Continue { after, .. } = &order.cue {
                    self.piece.update(at, |task| {
                        task.with_attempt(|attempt| attempt.failure = after.clone())
                    });
                }
                self.rest(at, Phase::Pending(Next::attempt(order.cue)));
            }
            Outcome::ConversationUnknown => {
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
}

fn reported_block(reports: &[AgentReport]) -> Option<Failure> {
    let (mut kind, mut lines) = (None, Vec::new());
    for report in reports {
        let (its_kind, text) = match report {
            AgentReport::Question { text } => (FailureKind::Question, text),
            AgentReport::Host { text } => (kind.unwrap_or(FailureKind::HostBlock), text),
            _ => continue,
        };
        kind = Some(its_kind);
        lines.push(text.as_str());
    }
    Some(Failure::new(kind?, lines.join("\n")))
}
