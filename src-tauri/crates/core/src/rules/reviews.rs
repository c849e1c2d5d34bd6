//! A task's reviewer. While a change is under review, the task's launches are the reviewer's, so
//! they wait, fail and resume by the rules of any other.

use super::Turn;
use crate::piece::Piece;
use crate::task::{Lander, Next, Phase};
use crate::transcript::Level;
use crate::{
    ChangedPath, Cue, Ending, Failure, FailureKind, Opinion, Review, ReviewOutcome, Role, answer,
};

impl Piece {
    pub(crate) fn reviews_tasks(&self, flow: &crate::flow::Flow) -> bool {
        flow.review.unwrap_or(self.record.course.planned)
    }
}

impl Turn<'_> {
    /// Whether the change has gone to a reviewer. An approval holds for what was approved, once.
    pub(super) fn send_to_reviewer(&mut self, at: usize, changed: &[ChangedPath]) -> bool {
        let approval = self.piece.update(at, |task| task.progress.approval.take());
        let task = self.task(at);
        let has_matter = match task.progress.origin.role {
            // A merge that git made alone holds nothing new.
            Role::Sync { .. } | Role::Restore { .. } => {
                task.attempts.iter().any(|attempt| attempt.launches() > 0)
            }
            _ => !changed.is_empty() || !task.progress.proposal.is_empty(),
        };
        let goes = has_matter
            && self.piece.reviews_tasks(self.piece.flow())
            && !self.is_by_hand(at)
            && approval.as_deref() != Some(changed);
        if goes {
            self.rest(at, Phase::Pending(Next::attempt(Cue::Begin)));
            self.piece.update(at, |task| task.progress.under_review = Some(changed.to_vec()));
        }
        goes
    }

    pub(super) fn begin_review(&mut self, at: usize) {
        let (task, flow) = (self.task(at), self.piece.flow());
        let Some(agent) = task.agent(flow) else { return };
        let review = Review {
            attempt: task.attempts.len() as u32,
            agent,
            model: task.model(flow),
            conversation: None,
            reported_usd: 0.0,
            unreported_usd: 0.0,
            opinion: None,
        };
        self.piece.update(at, |task| task.progress.reviews.push(review));
    }

    pub(super) fn reviewer_finished(&mut self, at: usize, ending: &Ending) {
        match ending.answer.as_ref().and_then(answer::opinion) {
            Some(opinion) => self.take_opinion(at, opinion),
            None => self.fail(at, unanswered()),
        }
    }

    pub(super) fn degrade_review(&mut self, at: usize, why: String) {
        let outcome = ReviewOutcome::Degraded;
        self.take_opinion(at, Opinion { outcome, summary: why, findings: Vec::new() });
    }

    fn take_opinion(&mut self, at: usize, opinion: Opinion) {
        let findings = opinion.findings.iter().map(|finding| format!("\n- {finding}"));
        let words = format!("{}{}", opinion.summary, findings.collect::<String>());
        let outcome = opinion.outcome;
        self.piece.update(at, |task| {
            let change = task.progress.under_review.take();
            task.progress.approval = change.filter(|_| outcome != ReviewOutcome::Bounced);
            task.with_review(|review| review.opinion = Some(opinion));
        });
        let (kind, level, lead) = match outcome {
            ReviewOutcome::Bounced => {
                return self.fail(at, Failure::new(FailureKind::ReviewRejected, words.trim()));
            }
            ReviewOutcome::Approved => {
                ("review_approved", Level::Success, "Its reviewer approves.")
            }
            ReviewOutcome::Degraded => {
                ("review_degraded", Level::Warning, "Its review is degraded, and it goes on.")
            }
        };
        self.announce(at, kind, level, format!("{lead} {words}").trim_end());
        if self.has_unread_nudge(at) && self.task(at).conversation().is_some() {
            return self.read_late_nudge(at);
        }
        // Sealed again, so that what lands is what was approved.
        self.begin_landing(at, Vec::new(), Lander::Agent);
    }

    /// Whether a reviewer's or the verdict's failure is one that work goes on past.
    pub(super) fn give_up_reading(&mut self, at: usize, failure: &Failure) -> bool {
        use FailureKind::{Looping, Stalled, TurnCeiling};
        let ran_out_of_time = matches!(failure.kind, Some(Stalled | Looping | TurnCeiling));
        let gives_up =
            self.task(at).is_judge() || (self.task(at).is_in_review() && ran_out_of_time);
        if gives_up {
            self.degrade(at, failure.to_string());
        }
        gives_up
    }

    pub(super) fn degrade(&mut self, at: usize, why: String) {
        match self.task(at).is_judge() {
            true => self.degrade_verdict(at, why),
            false => self.degrade_review(at, why),
        }
    }
}

pub(super) fn unanswered() -> Failure {
    Failure::new(FailureKind::TurnError, "It ended without an answer in the form that was asked.")
}
