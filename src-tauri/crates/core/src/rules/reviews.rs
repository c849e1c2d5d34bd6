//! A task's reviewer. While a change is under review, the task's launches are the reviewer's, so
//! they wait, fail and resume by the rules of any other.

use super::Transition;
use crate::piece::Piece;
use crate::task::{LandedBy, Next, TaskStatus};
use crate::{
    ChangedPath, Comment, Cue, Event, Failure, FailureKind, LaunchEnding, LaunchOrder, Opinion,
    Outcome, Review, ReviewOutcome, ReviewState, Role, TaskKey, answer,
};

impl Piece {
    pub(crate) fn reviews_tasks(&self, flow: &crate::flow::Flow) -> bool {
        flow.review.unwrap_or(self.record.lifecycle.planned)
    }
}

impl Transition<'_> {
    /// Sends the change to a reviewer if it needs one, and returns whether it did. An approval
    /// covers exactly the approved change, and is used once.
    pub(super) fn send_to_reviewer(&mut self, at: TaskKey, changed: &[ChangedPath]) -> bool {
        let review = self.piece.update(at, |task| std::mem::take(&mut task.progress.review));
        let task = self.task(at);
        let needs_review = match task.progress.origin.role {
            // A merge that git made alone holds nothing new.
            Role::Sync { .. } | Role::Restore { .. } | Role::TakeIn { .. } => {
                task.attempts.iter().any(|attempt| attempt.launches() > 0)
            }
            _ => !changed.is_empty() || !task.progress.proposal.is_empty(),
        };
        let goes = needs_review
            && self.piece.reviews_tasks(self.piece.flow())
            && !self.is_by_hand(at)
            && !matches!(review, ReviewState::Approved(approved) if approved == changed);
        if goes {
            self.set_status(at, TaskStatus::Pending(Next::attempt(Cue::Begin)));
            self.piece.update(at, |task| {
                task.progress.review = ReviewState::UnderReview(changed.to_vec())
            });
        }
        goes
    }

    pub(super) fn begin_review(&mut self, at: TaskKey) {
        let (task, flow) = (self.task(at), self.piece.flow());
        let Some(agent) = task.agent(flow) else { return };
        let review = Review {
            attempt: task.attempts.len() as u32,
            agent,
            model: task.model(flow),
            stand_in: None,
            conversation: None,
            reported_usd: 0.0,
            unreported_usd: 0.0,
            opinion: None,
        };
        self.piece.update(at, |task| task.progress.reviews.push(review));
    }

    pub(super) fn review_ended(&mut self, at: TaskKey, order: LaunchOrder, ending: LaunchEnding) {
        let opinion = ending.answer.as_ref().and_then(answer::opinion);
        match (&ending.outcome, opinion) {
            (Outcome::Finished { .. }, Some(opinion)) => self.record_opinion(at, opinion),
            (Outcome::TimedOut, _) => self.degrade_review(at, self.timeout_reason()),
            _ => self.ended_without_result(at, order, ending),
        }
    }

    pub(super) fn timeout_reason(&self) -> String {
        let limit = self.piece.flow().review_timeout.in_words();
        format!("No answer came within `review_timeout`, which is {limit}.")
    }

    /// The work goes on unreviewed if the reviewer only ran out of time or turns.
    pub(super) fn review_failed(&mut self, at: TaskKey, cause: Failure) {
        use FailureKind::{Looping, Stalled, TurnCeiling};
        if matches!(cause.kind, Some(Stalled | Looping | TurnCeiling)) {
            return self.degrade_review(at, cause.to_string());
        }
        let failure = self.with_history(at, cause.clone());
        self.apply_policy(at, failure.after("Its work is kept, but its reviewer failed."), &cause);
    }

    fn degrade_review(&mut self, at: TaskKey, why: String) {
        let outcome = ReviewOutcome::Degraded;
        self.record_opinion(at, Opinion { outcome, summary: why, findings: Vec::new() });
    }

    fn record_opinion(&mut self, at: TaskKey, mut opinion: Opinion) {
        if let ReviewState::UnderReview(change) = &self.task(at).progress.review {
            for finding in opinion.findings.iter_mut().filter(|it| it.line.is_some()) {
                let file = change.iter().find(|it| Some(&it.path) == finding.path.as_ref());
                finding.version = file.and_then(ChangedPath::blob).map(str::to_owned);
            }
        }
        let Opinion { outcome, summary, findings } = opinion.clone();
        self.piece.update(at, |task| {
            task.progress.review = match std::mem::take(&mut task.progress.review) {
                ReviewState::UnderReview(change) if outcome != ReviewOutcome::Bounced => {
                    ReviewState::Approved(change)
                }
                _ => ReviewState::Unreviewed,
            };
            task.with_review(|review| review.opinion = Some(opinion));
        });
        match outcome {
            ReviewOutcome::Bounced => {
                let reason = format!("{summary}{}", Comment::list(&findings));
                return self.fail(at, Failure::new(FailureKind::ReviewRejected, reason.trim()));
            }
            ReviewOutcome::Approved => {
                self.log_and_note(at, Event::ReviewApproved { summary, findings })
            }
            ReviewOutcome::Degraded => {
                self.log_and_note(at, Event::ReviewDegraded { why: summary })
            }
        }
        if self.has_unread_nudge(at) && self.task(at).conversation().is_some() {
            return self.read_late_nudge(at);
        }
        // The work is sealed again, to check that what lands is what was approved.
        self.begin_landing(at, Vec::new(), LandedBy::Agent);
    }
}
