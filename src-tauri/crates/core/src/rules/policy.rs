//! The failure policy: halt, skip dependents or auto-retry.

use std::collections::BTreeSet;
use std::time::Duration;

use super::Transition;
use crate::failure::Then;
use crate::flow::Policy;
use crate::piece::{Pause, Piece};
use crate::task::{Fate, TaskStatus};
use crate::{Duty, Event, Failure, FailureKind, Landed, Role, SkipReason, Span, TaskKey};

const LONGEST_BACKOFF: Duration = Duration::from_secs(600);

/// The delay before a retry, counted from 0. Jitter adds up to a fifth.
pub(crate) fn backoff(first: Span, retry: u32, entropy: u64) -> Span {
    let jitter = 1.0 + (entropy % 1000) as f64 / 5000.0;
    Span(first.0.mul_f64(f64::from(1 << retry.min(16)) * jitter).min(LONGEST_BACKOFF.max(first.0)))
}

impl Transition<'_> {
    /// Handles a failure with the first that applies: a block, a first step, a hold or the policy.
    pub(super) fn fail(&mut self, at: TaskKey, failure: Failure) {
        if self.defer_if_disk_full(at) {
            return;
        }
        let then = failure.handling().then;
        if then == Then::Block && at != TaskKey::Verdict {
            return self.block(at, failure, Vec::new());
        }
        if self.first_step(at, &failure) {
            return;
        }
        match self.piece.duty(at) {
            _ if then == Then::Hold => self.fail_and_hold(at, failure),
            Duty::Work { .. } => {
                self.apply_policy(at, self.with_history(at, failure.clone()), &failure)
            }
            Duty::Review { .. } => self.review_failed(at, failure),
            Duty::Verdict => self.degrade_verdict(failure.to_string()),
        }
    }

    /// `failure` is what the task's card says, and `cause` is what the circuit breaker counts.
    pub(super) fn apply_policy(&mut self, at: TaskKey, failure: Failure, cause: &Failure) {
        self.record_failure(at, Event::TaskFailed, &failure);
        let flow = self.piece.flow();
        let may_retry = failure.handling().then != Then::NoRetry
            && !self.is_by_hand(at)
            && self.piece.record.pause != Some(Pause::Drain)
            && self.task(at).progress.retries < flow.max_retries;
        match flow.on_failure {
            _ if self.task(at).progress.origin.role == Role::Repair => self.pass_over(at, failure),
            Policy::AutoRetry if may_retry => return self.retry_later(at, failure),
            Policy::AutoRetry | Policy::Halt => {
                self.set_status(at, TaskStatus::failed(failure, Fate::AwaitsPerson))
            }
            Policy::SkipDependents => self.pass_over(at, failure),
        }
        self.add_failure_evidence(at, cause);
    }

    pub(super) fn pass_over(&mut self, at: TaskKey, failure: Failure) {
        self.set_status(at, TaskStatus::failed(failure, Fate::PassedOver));
        for dependent in self.piece.dependents_to_skip(at) {
            // What the operator stopped stays stopped, through any policy.
            if !self.task(dependent).is_stopped() {
                self.skip(dependent, true);
            }
        }
    }

    pub(super) fn record_failure(
        &mut self,
        at: TaskKey,
        event: fn(Failure) -> Event,
        failure: &Failure,
    ) {
        self.log_and_note(at, event(failure.clone()));
        // A refused Mark Completed is not what ended the attempt.
        if !self.is_by_hand(at) {
            self.piece.update_attempt(at, |attempt| attempt.failure = Some(failure.clone()));
        }
    }

    fn retry_later(&mut self, at: TaskKey, failure: Failure) {
        let (task, flow) = (self.task(at), self.piece.flow());
        let retry = task.progress.retries;
        let delay = backoff(flow.backoff, retry, self.now.entropy);
        let next = if failure.is(FailureKind::TurnContentFilter) {
            task.next_launch(Some(failure.clone()), None)
        } else {
            task.next_attempt()
        };
        self.log_and_note(at, Event::RetryScheduled { number: retry + 1, delay });
        self.piece.update(at, |task| {
            task.progress.retries += 1;
            if !next.same_attempt {
                task.reset_counters_of_attempt();
            }
        });
        self.set_status(
            at,
            TaskStatus::Backoff {
                until: self.now.wall.plus(delay.0),
                failure,
                next,
                is_retry: true,
            },
        );
    }

    pub(super) fn skip(&mut self, at: TaskKey, with_need: bool) {
        if let Some(Landed { commit, by_hand, .. }) = self.task(at).progress.landed.clone() {
            self.log_and_note(at, Event::TaskSkipped(SkipReason::RunAgain));
            self.set_status(at, TaskStatus::Done { commit: Some(commit), by_hand });
            return self.revive_dependents(at);
        }
        self.log_and_note(
            at,
            Event::TaskSkipped(if with_need { SkipReason::UnmetNeed } else { SkipReason::Person }),
        );
        self.set_status(at, TaskStatus::Skipped { with_need });
    }

    /// Gives the tasks of a preview's copy their real statuses, as they would be once `retried` ran again.
    pub(crate) fn park_for_preview(
        &mut self,
        parked: Vec<(TaskKey, TaskStatus)>,
        retried: TaskKey,
    ) {
        parked.into_iter().for_each(|(at, status)| self.set_status(at, status));
        self.revive_dependents(retried);
    }

    /// Makes the tasks that were skipped because of this one pending again, unless another of their
    /// needs has failed or is skipped.
    pub(super) fn revive_dependents(&mut self, at: TaskKey) {
        let mut candidates = self.piece.index.dependents(at).to_vec();
        while let Some(dependent) = candidates.pop() {
            let holds_back = |status: &TaskStatus| {
                matches!(status, TaskStatus::Failed { .. } | TaskStatus::Skipped { .. })
            };
            if *self.task(dependent).status() == (TaskStatus::Skipped { with_need: true })
                && !self.piece.needs(dependent).any(|need| holds_back(need.status()))
            {
                self.set_status(
                    dependent,
                    TaskStatus::Pending(self.task(dependent).next_attempt()),
                );
                self.log_task(dependent, Event::TaskRevived);
                candidates.extend(self.piece.index.dependents(dependent));
            }
        }
    }
}

impl Piece {
    /// The tasks that could not run without this one, directly or not, in file order.
    pub fn dependents_to_skip(&self, at: TaskKey) -> Vec<TaskKey> {
        let mut reached = BTreeSet::new();
        let mut frontier = vec![at];
        while let Some(task) = frontier.pop() {
            let unfinished = self
                .index
                .dependents(task)
                .iter()
                .copied()
                .filter(|next| !self.task(*next).is_done());
            frontier.extend(unfinished.filter(|next| reached.insert(*next)));
        }
        reached
            .into_iter()
            .filter(|at| {
                matches!(
                    self.task(*at).status(),
                    TaskStatus::Pending(_) | TaskStatus::Stopped { .. }
                )
            })
            .collect()
    }
}
