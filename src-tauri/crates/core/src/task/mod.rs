//! A task: what it is to do, where it stands, and its attempts.

mod agent;
mod progress;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use self::progress::*;
use crate::attempt::{Attempt, Step};
use crate::flow::Flow;
use crate::job::{Job, Work};
use crate::spec::TaskSpec;
use crate::transcript::Level;
use crate::{
    Code, Cue, Evidence, Failure, FailureKind, Origin, Pattern, Refusal, Review, Role, SprintPhase,
    Time,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub spec: Arc<TaskSpec>,
    pub progress: Progress,
    /// Oldest first. None is ever dropped.
    pub attempts: Vec<Attempt>,
}

impl Task {
    pub(crate) fn new(spec: TaskSpec, serial: u32, origin: Origin) -> Self {
        let progress = Progress {
            serial,
            status: Self::first_status(&spec),
            job: None,
            revision: 0,
            retries: 0,
            moves: 0,
            counters: BTreeMap::new(),
            inbox: Vec::new(),
            wrap_up: None,
            approved: Vec::new(),
            diagnoses_usd: 0.0,
            last_error: None,
            chosen_agent: None,
            chosen_model: None,
            landed: None,
            has_worktree: false,
            unlanded: None,
            origin,
            proposal: Vec::new(),
            children: BTreeMap::new(),
            review: ReviewState::Unreviewed,
            reviews: Vec::new(),
            evidence: Vec::new(),
            resolving: None,
            refused: None,
            cautions: Cautions::default(),
        };
        Self { spec: Arc::new(spec), progress, attempts: Vec::new() }
    }

    pub(crate) fn first_status(spec: &TaskSpec) -> TaskStatus {
        if spec.done {
            TaskStatus::Done { commit: None, by_hand: false }
        } else {
            TaskStatus::Pending(Next::attempt(Cue::Begin))
        }
    }

    pub fn status(&self) -> &TaskStatus {
        &self.progress.status
    }

    pub fn is_done(&self) -> bool {
        matches!(self.status(), TaskStatus::Done { .. })
    }

    pub fn is_settled(&self) -> bool {
        matches!(
            self.status(),
            TaskStatus::Done { .. }
                | TaskStatus::Skipped { .. }
                | TaskStatus::Failed { fate: Fate::PassedOver, .. }
        )
    }

    pub fn is_verdict(&self) -> bool {
        self.progress.origin.role == Role::Verdict
    }

    /// Whether the task builds part of the result, rather than planning, checking or merging.
    pub fn builds(&self) -> bool {
        self.progress.origin.role == Role::Doer(SprintPhase::Build)
    }

    /// The commit that the task exists to merge, if any.
    pub fn merges(&self) -> Option<&str> {
        match &self.progress.origin.role {
            Role::Sync { commit } | Role::Restore { commit } | Role::TakeIn { commit } => {
                Some(commit)
            }
            _ => None,
        }
    }

    pub fn ignores_stop(&self) -> bool {
        self.progress.job.as_ref().is_some_and(|job| job.stats.ignores_stop)
    }

    pub(crate) fn is_unresponsive(&self) -> bool {
        self.live_launch()
            .is_some_and(|job| job.stats.unresponsive_since.is_some() && job.stop.is_none())
    }

    pub fn is_in_review(&self) -> bool {
        matches!(self.progress.review, ReviewState::UnderReview(_))
    }

    /// Whether the task's launches are a reviewer's or the verdict's, which cannot edit.
    pub fn only_reads(&self) -> bool {
        self.is_verdict() || self.is_in_review()
    }

    /// Whether the current or next launch is a shell command.
    pub fn runs_command(&self) -> bool {
        self.spec.command.is_some() && !self.is_in_review()
    }

    pub fn sprint_phase(&self) -> SprintPhase {
        if let Role::Doer(phase) = self.progress.origin.role { phase } else { SprintPhase::Build }
    }

    pub fn closing_words(&self) -> &str {
        self.attempts.last().and_then(|attempt| attempt.summary.as_deref()).unwrap_or_default()
    }

    pub fn failure(&self) -> Option<&Failure> {
        match self.status() {
            TaskStatus::Backoff { failure, .. }
            | TaskStatus::AwaitingGreen { failure }
            | TaskStatus::Failed { failure, .. }
            | TaskStatus::Blocked(Block { failure, .. }) => Some(failure),
            _ => None,
        }
    }

    /// The label of the failure's kind, except that Update from Base merges and never rebases.
    pub fn label_of(&self, failure: &Failure) -> Option<&'static str> {
        match (failure.kind?, &self.progress.origin.role) {
            (FailureKind::Conflict, Role::Sync { .. }) => Some("Conflict with the base"),
            (kind, _) => Some(kind.label()),
        }
    }

    /// The failure as "Label: reason".
    pub(crate) fn describe(&self, failure: &Failure) -> String {
        let label = self.label_of(failure);
        label.map_or(failure.reason(), |label| format!("{label}: {}", failure.reason()))
    }

    /// The attempt with this number, counted from 1, or else the latest.
    pub fn attempt(&self, number: Option<u32>) -> Result<&Attempt, Refusal> {
        let (id, count) = (&self.spec.id, self.attempts.len());
        let number = number.map_or(count, |number| number as usize);
        number.checked_sub(1).and_then(|at| self.attempts.get(at)).ok_or_else(|| match count {
            0 => Refusal::new(
                Code::UnknownAttempt,
                format!("Task `{id}` has not run, so it has no attempt."),
            )
            .hint("Look again once it has started."),
            _ => {
                Refusal::new(Code::UnknownAttempt, format!("Task `{id}` has no attempt {number}."))
                    .hint(format!("Choose one from 1 to {count}."))
            }
        })
    }

    /// The task's total cost, with an estimate for a live launch.
    pub fn cost_usd(&self) -> f64 {
        let live = self.progress.job.as_ref().map_or(0.0, |job| job.stats.spent_usd);
        let reviews = self.progress.reviews.iter().map(Review::cost_usd);
        let conversations = self.attempts.iter().map(Attempt::cost_usd).chain(reviews);
        conversations.fold(live + self.progress.diagnoses_usd, |sum, usd| sum + usd)
    }

    pub fn tokens(&self) -> u64 {
        let live = self.progress.job.as_ref().map_or(0, |job| job.stats.spent_tokens);
        live + self.attempts.iter().map(|attempt| attempt.tokens).sum::<u64>()
    }

    pub fn gate<'a>(&'a self, flow: &'a Flow) -> Option<&'a str> {
        self.spec.gate.as_deref().or(flow.gate.as_deref()).filter(|gate| !gate.trim().is_empty())
    }

    /// How long one launch of the task's own agent or command may take.
    pub fn timeout(&self, flow: &Flow) -> crate::Span {
        self.spec.task_timeout.unwrap_or(flow.task_timeout)
    }

    /// The number of the attempt whose work is on the piece's branch. A later Run Again may have
    /// landed nothing.
    pub fn landed_attempt(&self) -> Option<u32> {
        let commit = &self.progress.landed.as_ref()?.commit;
        let position = self.attempts.iter().position(|it| it.landed.as_ref() == Some(commit));
        // Work that was merged by hand names no attempt.
        Some(position.map_or(self.attempts.len(), |at| at + 1) as u32)
    }

    /// A start in a new attempt, whose prompt mentions earlier attempts if an agent ran in any.
    pub(crate) fn next_attempt(&self) -> Next {
        let after =
            self.failure().or(self.attempts.last().and_then(|attempt| attempt.failure.as_ref()));
        let last_run = self.attempts.iter().rfind(|attempt| attempt.launches() > 0);
        let cue = last_run.map_or(Cue::Begin, |_| Cue::Retry { after: after.cloned() });
        // An agent looks at what is there, but a command would do its work a second time.
        let undo = last_run.filter(|_| self.runs_command()).and_then(|attempt| attempt.cut_short);
        Next { undo, ..Next::attempt(cue) }
    }

    /// A start that resumes the conversation if there is one, and else begins a new one in the same
    /// worktree.
    pub(crate) fn next_launch(&self, after: Option<Failure>, message: Option<String>) -> Next {
        let same_attempt = self.conversation().is_some();
        if !same_attempt && message.is_none() {
            return self.next_attempt();
        }
        // The gate saw the work on the tip, so the agent must see it there too.
        let rebase = after.as_ref().is_some_and(|it| it.is(FailureKind::GateFailed));
        Next { same_attempt, rebase, ..Next::attempt(Cue::Continue { after, message }) }
    }

    pub(crate) fn with_attempt(&mut self, change: impl FnOnce(&mut Attempt)) {
        if let Some(attempt) = self.attempts.last_mut() {
            change(attempt);
        }
    }

    pub(crate) fn with_review(&mut self, change: impl FnOnce(&mut Review)) {
        if let Some(review) = self.progress.reviews.last_mut() {
            change(review);
        }
    }

    /// Stops the task's last failure from counting toward the breaker.
    pub(crate) fn withdraw_failure(&mut self) {
        let stands =
            |it: &Evidence| it.acknowledged || it.signature.pattern != Pattern::RetryCluster;
        self.progress.evidence.retain(stands);
    }

    pub(crate) fn note(&mut self, level: Level, text: impl Into<String>) {
        self.with_attempt(|attempt| attempt.steps.push(Step::Note { level, text: text.into() }));
    }

    pub(crate) fn with_job(&mut self, change: impl FnOnce(&mut Job)) {
        if let Some(job) = &mut self.progress.job {
            change(job);
        }
    }

    pub(crate) fn is_stopped(&self) -> bool {
        matches!(self.status(), TaskStatus::Stopped { .. })
    }

    /// The task's job, if that is a launch.
    pub fn live_launch(&self) -> Option<&Job> {
        self.progress.job.as_ref().filter(|job| matches!(job.work, Work::Launch(_)))
    }

    /// Ends the task's work, except for a side job, and gives it this status. Its actions change,
    /// so older views become stale.
    pub(crate) fn set_status(&mut self, status: TaskStatus, now: Time) {
        if matches!(
            status,
            TaskStatus::Stopped { .. }
                | TaskStatus::Skipped { .. }
                | TaskStatus::Done { .. }
                | TaskStatus::Blocked(_)
        ) {
            self.progress.leave_review();
        }
        if !matches!(status, TaskStatus::Pending(_) | TaskStatus::Backoff { is_retry: false, .. }) {
            self.progress.resolving = None;
        }
        self.progress.status = status;
        if self.is_done() {
            self.withdraw_failure();
        }
        self.progress.job.take_if(|job| !job.work.is_side_job());
        self.progress.revision += 1;
        self.with_attempt(|attempt| attempt.ended_at = attempt.ended_at.or(Some(now)));
    }
}
