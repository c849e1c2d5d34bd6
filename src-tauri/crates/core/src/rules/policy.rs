//! The failure policy: halt, skip dependents or auto-retry.

use std::collections::BTreeSet;
use std::time::Duration;

use super::Turn;
use crate::flow::Policy;
use crate::piece::{Pause, Piece};
use crate::task::{Fate, Phase};
use crate::transcript::Level;
use crate::{Failure, FailureKind, Role, Span};

const LONGEST_BACKOFF: Duration = Duration::from_secs(600);

/// The delay before a retry, counted from 0. Jitter adds up to a fifth.
pub(crate) fn backoff(first: Span, retry: u32, entropy: u64) -> Span {
    let jitter = 1.0 + (entropy % 1000) as f64 / 5000.0;
    Span(first.0.mul_f64(f64::from(1 << retry.min(16)) * jitter).min(LONGEST_BACKOFF.max(first.0)))
}

impl Turn<'_> {
    /// A block, a hold, the engine's own first step, or else the policy.
    pub(super) fn fail(&mut self, at: usize, failure: Failure) {
        if self.put_off_for_disk(at) {
            return;
        }
        if failure.kind_is(FailureKind::blocks) && !self.task(at).is_judge() {
            return self.block(at, failure, Vec::new());
        }
        if self.first_step(at, &failure) {
            return;
        }
        if failure.kind_is(FailureKind::holds_provider) {
            return self.catch(at, failure);
        }
        if self.give_up_reading(at, &failure) {
            return;
        }
        let (cause, mut failure) = (failure.clone(), self.with_history(at, failure));
        if self.task(at).is_in_review() {
            failure.reason =
                format!("Its work is kept, but its reviewer failed. {}", failure.reason);
        }
        self.record_failure(at, "task_failed", &failure);
        let flow = self.piece.flow();
        let may_retry = !failure.kind_is(FailureKind::defeats_retries)
            && !self.is_by_hand(at)
            && self.piece.record.pause != Some(Pause::Drain)
            && self.task(at).progress.retries < flow.max_retries;
        match flow.on_failure {
            _ if self.task(at).progress.origin.role == Role::Repair => self.pass_over(at, failure),
            Policy::AutoRetry if may_retry => return self.retry_later(at, failure),
            Policy::AutoRetry | Policy::Halt => {
                self.rest(at, Phase::Failed { failure, fate: Fate::AwaitsPerson })
            }
            Policy::SkipDependents => self.pass_over(at, failure),
        }
        self.weigh_failure(at, &cause);
    }

    pub(super) fn pass_over(&mut self, at: usize, failure: Failure) {
        self.rest(at, Phase::Failed { failure, fate: Fate::PassedOver });
        for dependent in self.piece.dependents_to_skip(at) {
            // What the operator stopped stays stopped, through any policy.
            if !self.task(dependent).is_stopped() {
                self.skip(dependent, true);
            }
        }
    }

    pub(super) fn record_failure(&mut self, at: usize, kind: &'static str, failure: &Failure) {
        self.announce(at, kind, Level::Error, self.task(at).describe(failure));
        // A refused Mark Completed is not what ended the attempt.
        if !self.is_by_hand(at) {
            self.piece.update(at, |task| {
                task.with_attempt(|attempt| attempt.failure = Some(failure.clone()))
            });
        }
    }

    fn retry_later(&mut self, at: usize, failure: Failure) {
        let (task, flow) = (self.task(at), self.piece.flow());
        let retry = task.progress.retries;
        let delay = backoff(flow.backoff, retry, self.now.entropy);
        let next = if failure.is(FailureKind::TurnContentFilter) {
            task.next_launch(Some(failure.clone()), None)
        } else {
            task.next_attempt()
        };
        let text = format!("Retry {} of {} in {}.", retry + 1, flow.max_retries, delay.in_words());
        self.announce(at, "retry_scheduled", Level::Warning, text);
        self.piece.update(at, |task| {
            task.progress.retries += 1;
            if !next.same_attempt {
                task.reset_counters_of_attempt();
            }
        });
        self.rest(
            at,
            Phase::Backoff { until: self.now.wall.plus(delay.0), failure, next, is_retry: true },
        );
    }

    pub(super) fn skip(&mut self, at: usize, with_need: bool) {
        let progress = &self.task(at).progress;
        if let Some(commit) = progress.landed.clone() {
            let by_hand = progress.landing.as_ref().is_some_and(|landing| landing.by_hand);
            let text = "This run of it is skipped. What it landed earlier stays, so it is done.";
            self.announce(at, "task_skipped", Level::Warning, text);
            self.rest(at, Phase::Done { commit: Some(commit), by_hand });
            return self.revive_dependents(at);
        }
        let text = if with_need {
            "Skipped, since a task that it needs is not done."
        } else {
            "Skipped by you."
        };
        self.announce(at, "task_skipped", Level::Warning, text);
        self.rest(at, Phase::Skipped { with_need });
    }

    /// Brings back what was skipped on this task's account, unless another task still holds it.
    pub(super) fn revive_dependents(&mut self, at: usize) {
        let mut candidates = self.piece.index.dependents[at].clone();
        while let Some(dependent) = candidates.pop() {
            let holds_back =
                |phase: &Phase| matches!(phase, Phase::Failed { .. } | Phase::Skipped { .. });
            if *self.task(dependent).phase() == (Phase::Skipped { with_need: true })
                && !self.piece.needs(dependent).any(|need| holds_back(need.phase()))
            {
                self.rest(dependent, Phase::Pending(self.task(dependent).next_attempt()));
                self.piece.tell(Some(dependent), "task_revived", Level::Info, "No longer skipped.");
                candidates.extend(&self.piece.index.dependents[dependent]);
            }
        }
    }
}

impl Piece {
    /// The tasks that could not run without this one, directly or not, in file order.
    pub fn dependents_to_skip(&self, at: usize) -> Vec<usize> {
        let mut reached = BTreeSet::new();
        let mut frontier = vec![at];
        while let Some(task) = frontier.pop() {
            let unfinished = self.index.dependents[task]
                .iter()
                .copied()
                .filter(|next| !self.tasks()[*next].is_done());
            frontier.extend(unfinished.filter(|next| reached.insert(*next)));
        }
        reached
            .into_iter()
            .filter(|at| {
                matches!(self.tasks()[*at].phase(), Phase::Pending(_) | Phase::Stopped { .. })
            })
            .collect()
    }
}
