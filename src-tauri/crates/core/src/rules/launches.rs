//! From a prepared worktree to the end of an agent's launch.

use super::Transition;
use crate::failure::Then;
use crate::job::{Job, LaunchOrder, Work};
use crate::task::{LandedBy, Next, TaskStatus};
use crate::{
    AgentReport, Cue, Duty, Event, Failure, FailureKind, Interruption, LaunchEnding, Outcome,
    ReviewState, Snapshot, TaskKey, answer,
};

const MOST_DENIALS: usize = 20;
const LOST_WORKTREE: &str = "Its worktree was deleted while it ran, so what it had not committed by \
    then is lost. Recover rebuilds the worktree from its branch and its last snapshot.";

impl Transition<'_> {
    pub(super) fn record_worktree(&mut self, at: TaskKey, next: &Next) {
        self.piece.update(at, |task| {
            task.progress.has_worktree = true;
            if next.fresh {
                task.progress.unlanded = None;
            }
        });
    }

    pub(super) fn prepared(&mut self, at: TaskKey, next: Next) {
        self.record_worktree(at, &next);
        if !self.begin_merge(at, &next) {
            self.launch(at, next.cue);
        }
    }

    pub(super) fn launch(&mut self, at: TaskKey, cue: Cue) {
        // A need may have been given up or set to run again while the worktree was prepared.
        if self.piece.index.has_unmet_needs(at) && !self.task(at).is_in_review() {
            self.set_status(at, TaskStatus::Pending(Next { rebase: true, ..Next::launch(cue) }));
            return self.skip_if_need_is_left_out(&[at]);
        }
        if !self.piece.may_start(at) || self.piece.hold_on(at, &self.providers.holds).is_some() {
            return self.return_to_pending(at, cue);
        }
        let task = self.task(at);
        let resume = task.conversation().map(str::to_owned);
        let notes = if task.only_reads() { Vec::new() } else { task.progress.inbox.clone() };
        match self.allowance(at, &cue).and_then(|usd| Ok((usd, self.token_allowance(at, &cue)?))) {
            Ok((allowance, tokens)) => {
                self.carry_over_reports(at, &cue);
                if !self.piece.flow().is_sandboxed() {
                    self.piece.edit().ran_unsandboxed = true;
                }
                let account = self.agent(at).map(|agent| self.piece.fingerprint(agent).to_owned());
                let order = LaunchOrder { cue, resume, notes, allowance, tokens, account };
                self.piece.assign_job(at, Work::Launch(order));
            }
            Err(spent) => self.fail(at, spent),
        }
    }

    /// Decides which of the agent's earlier summary and reports still apply to the launch with this
    /// cue.
    fn carry_over_reports(&mut self, at: TaskKey, cue: &Cue) {
        let task = self.task(at);
        let Cue::Continue { after, message } = cue else { return };
        if task.only_reads() {
            return;
        }
        let is_repair =
            !task.runs_command() && after.as_ref().is_some_and(Failure::calls_for_repair);
        let summary = task.attempts.iter().rev().find_map(|attempt| attempt.summary.clone());
        self.piece.update_attempt(at, |attempt| {
            if is_repair {
                attempt.summary_before_repair = summary;
            }
            // A person may have asked for more than the agent found to be done already.
            if message.is_some() {
                attempt.closing_report = None;
            }
        });
    }

    /// Returns a task that was not launched to `pending`, in the same attempt.
    pub(super) fn return_to_pending(&mut self, at: TaskKey, cue: Cue) {
        self.set_status(at, TaskStatus::Pending(Next::launch(cue)));
    }

    /// Returns an interrupted task to `pending`. It resumes where it was, and spends no retry.
    pub(super) fn requeue(&mut self, at: TaskKey, why: Interruption) {
        if let Some(job) =
            self.task(at).live_launch().filter(|job| job.pid.is_some()).map(|job| job.id)
        {
            self.piece.update_attempt(at, |attempt| attempt.cut_short = Some(job));
        }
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
        self.log_and_note(at, Event::TaskInterrupted(why));
        self.set_status(at, TaskStatus::Pending(next));
    }

    pub(super) fn record_ending(
        &mut self,
        at: TaskKey,
        job: &Job,
        ending: &LaunchEnding,
        snapshot: &Option<Snapshot>,
    ) {
        self.record_step(at, job);
        self.piece.update(at, |task| {
            task.with_job(|job| (job.stats.spent_usd, job.stats.spent_tokens) = (0.0, 0));
            task.with_attempt(|attempt| attempt.tokens += ending.tokens);
            if task.is_in_review() {
                return task.with_review(|review| {
                    ending.charge(&mut review.reported_usd, &mut review.unreported_usd);
                    ending.record_conversation(&mut review.conversation);
                });
            }
            task.progress
                .set_snapshot(snapshot.as_ref().map(|snapshot| snapshot.reference.clone()));
            task.progress.review = ReviewState::Unreviewed;
            if ending.lost_worktree {
                task.progress.last_error = Some(LOST_WORKTREE.into());
            }
            task.with_attempt(|attempt| {
                ending.charge(&mut attempt.reported_usd, &mut attempt.unreported_usd);
                ending.record_conversation(&mut attempt.conversation);
                attempt.turns += ending.turns;
                for denial in &ending.denials {
                    if attempt.denials.len() < MOST_DENIALS && !attempt.denials.contains(denial) {
                        attempt.denials.push(denial.clone());
                    }
                }
                attempt.cut_short = ending.outcome.is_unknown().then_some(job.id);
                attempt.snapshot = snapshot.clone().or(attempt.snapshot.take());
                attempt.launches_without_writes += usize::from(ending.wrote_nothing);
                if let Some(report) = ending.reports.iter().rfind(|report| report.is_closing()) {
                    attempt.closing_report = Some(report.clone());
                }
                if let Outcome::Finished { summary, .. } = &ending.outcome {
                    // A structured answer is returned whole each time, so it replaces the last.
                    match ending.answer.as_ref().and_then(answer::summary) {
                        Some(whole) => attempt.summary = Some(whole),
                        None => attempt.record_closing_words(summary),
                    }
                }
            });
        });
        let known = self.task(at).progress.cautions.other_permissions.as_ref();
        if let Some(text) = ending.other_permissions.as_ref().filter(|text| known != Some(text)) {
            self.log_and_note(at, Event::OtherPermissions(text.clone()));
            self.piece
                .update(at, |task| task.progress.cautions.other_permissions = Some(text.clone()));
        }
        ending.reports.iter().for_each(|report| self.record_report(at, report));
        self.notes_received(at, job, ending);
        self.update_provider_state(at, ending);
    }

    /// Removes the agent's `unfinished` report and returns it as a failure. A later launch can then
    /// still finish the task.
    fn take_unfinished(&mut self, at: TaskKey) -> Option<Failure> {
        let Some(AgentReport::Unfinished { text }) = &self.task(at).attempts.last()?.closing_report
        else {
            return None;
        };
        let failure = Failure::new(FailureKind::Unfinished, text);
        self.piece.update_attempt(at, |attempt| attempt.closing_report = None);
        Some(failure)
    }

    pub(super) fn launch_ended(&mut self, at: TaskKey, order: LaunchOrder, ending: LaunchEnding) {
        match self.piece.duty(at) {
            Duty::Work { .. } => self.work_ended(at, order, ending),
            Duty::Review { .. } => self.review_ended(at, order, ending),
            Duty::Verdict => self.verdict_ended(order, ending),
        }
    }

    fn work_ended(&mut self, at: TaskKey, order: LaunchOrder, ending: LaunchEnding) {
        // What the agent reported is acted on only once its provider works again.
        let uses_reports =
            !matches!(&ending.outcome, Outcome::Failed(it) if it.handling().then == Then::Hold);
        let unfinished = uses_reports.then(|| self.take_unfinished(at)).flatten();
        if self.end_wrap_up(at, &ending.outcome) {
            return;
        }
        if let Some(block) = reported_block(&ending.reports).filter(|_| uses_reports) {
            return self.block(at, block, Vec::new());
        }
        if let Some(failure) = unfinished {
            self.drop_wrap_up(at);
            return self.fail(at, failure);
        }
        match ending.outcome {
            Outcome::Finished { .. } if self.has_unread_nudge(at) => self.read_late_nudge(at),
            Outcome::Finished { denied, .. } => {
                if self.accept_proposal(at, ending.answer.as_ref()) {
                    self.begin_landing(at, denied, LandedBy::Agent);
                }
            }
            Outcome::Failed(failure) if ending.missed_schema => {
                self.fail(at, failure.with_kind(FailureKind::InvalidProposal));
            }
            _ => self.ended_without_result(at, order, ending),
        }
    }

    /// Handles the endings that are the same for a task's own agent, its reviewer and the verdict.
    pub(super) fn ended_without_result(
        &mut self,
        at: TaskKey,
        order: LaunchOrder,
        ending: LaunchEnding,
    ) {
        match ending.outcome {
            Outcome::Finished { .. } => {
                let reason = "It ended without an answer in the form that was asked.";
                self.fail(at, Failure::new(FailureKind::TurnError, reason))
            }
            Outcome::Failed(failure)
                if failure.is(FailureKind::Budget)
                    && self.stopped_at_other_cap(order.allowance) =>
            {
                self.requeue(at, Interruption::SpendingCap);
            }
            Outcome::Failed(failure)
                if failure.is(FailureKind::UsageLimit) && self.piece.flow().ride_out =>
            {
                self.wait_for_reset(at, failure, ending.resets_at);
            }
            Outcome::Failed(failure) => self.fail(at, failure),
            Outcome::TimedOut => {
                let limit = self.task(at).timeout(self.piece.flow()).in_words();
                let reason = format!("It was stopped after {limit}, which is its `task_timeout`.");
                self.fail(at, Failure::new(FailureKind::TimedOut, reason));
            }
            Outcome::Unavailable { reason } => {
                self.fail_and_hold(at, Failure::new(FailureKind::NeverStarted, reason))
            }
            // A stop that the core asked for never gets here, so the CLI was stopped for not
            // exiting.
            Outcome::Stopped => {
                let reason = "It was stopped for not exiting after its result, just as it began another turn.";
                self.fail(at, Failure::unexplained(reason));
            }
            // This cannot loop, because the new attempt resumes no conversation.
            Outcome::ConversationUnknown if order.resume.is_some() => {
                self.log_and_note(at, Event::ConversationLost);
                if let Cue::Continue { after, .. } = &order.cue {
                    self.piece.update_attempt(at, |attempt| attempt.failure = after.clone());
                }
                self.set_status(at, TaskStatus::Pending(Next::attempt(order.cue)));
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

impl Outcome {
    /// Whether the host ended the launch, so that nothing shows how far it got.
    fn is_unknown(&self) -> bool {
        matches!(self, Self::Failed(it) if it.is(FailureKind::Lost) || it.is(FailureKind::OutOfResources))
    }
}

impl LaunchEnding {
    fn charge(&self, reported_usd: &mut f64, unreported_usd: &mut f64) {
        match self.cost_usd {
            // The CLI's figure is cumulative over the conversation.
            Some(usd) => *reported_usd = reported_usd.max(usd),
            None => *unreported_usd += self.estimated_usd,
        }
    }

    fn record_conversation(&self, known: &mut Option<String>) {
        let named = self.conversation.clone().or(known.take());
        *known = named.filter(|_| self.outcome != Outcome::ConversationUnknown);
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
