//! The first step for each kind: what the engine does by itself before the policy is asked.

use super::{Turn, backoff, counted};
use crate::flow::Flow;
use crate::job::{HandoffOrder, Work};
use crate::piece::Piece;
use crate::provider::SETTLING;
use crate::task::{Next, Phase, Task};
use crate::transcript::Level;
use crate::{Cue, Failure, FailureKind, Recovery};

/// How often the first step may be taken. `None` where the provider's limits bound it instead.
fn limit(kind: FailureKind, flow: &Flow) -> Option<u32> {
    use FailureKind::*;
    Some(match kind {
        Lost => 3,
        GateFailed | Conflict | ReviewRejected | InvalidProposal | SuspectFiles => {
            flow.repair_rounds
        }
        _ if !flow.ride_out => 0,
        RateLimited | UsageLimit => return None,
        TurnTemporary => 5,
        Stalled | Looping | TurnCeiling => 2,
        Budget | NoChanges => 1,
        _ => 0,
    })
}

/// What the step is, and what a card calls it once it has been taken.
fn words(kind: FailureKind) -> (&'static str, &'static str) {
    use FailureKind::*;
    match kind {
        Lost => ("Go on where it was", "went on after a shutdown"),
        GateFailed => ("Repair round", "gate repaired"),
        Conflict => ("Repair round", "conflict repaired"),
        ReviewRejected => ("Repair round", "repaired after review"),
        InvalidProposal => ("Repair round", "proposal repaired"),
        SuspectFiles => ("Repair round", "suspect files taken out"),
        RateLimited => ("Slow down, then resume", "rate limit waited out"),
        UsageLimit => ("Wait for the reset, then resume", "usage limit waited out"),
        TurnTemporary => ("Resume after a backoff", "resumed after an API error"),
        Stalled => ("Resume", "resumed after a stall"),
        Looping => ("Wrap up and hand off", "handed off after a loop"),
        TurnCeiling => ("Hand off to a new conversation", "handed off at the turn ceiling"),
        Budget => ("Resume with a quarter of the cap", "given a last allowance"),
        _ => ("Resume and say so", "asked again for a change"),
    }
}

pub(crate) fn first_step_in_words(kind: FailureKind, flow: &Flow) -> Option<String> {
    let step = words(kind).0;
    match limit(kind, flow) {
        Some(0) => None,
        Some(1) | None => Some(step.to_owned()),
        Some(times) => Some(format!("{step} ×{times}")),
    }
}

impl Piece {
    pub fn recoveries(&self, at: usize) -> Vec<Recovery> {
        let recovery = |(&kind, &count): (&FailureKind, &u32)| Recovery {
            kind,
            label: words(kind).1.to_owned(),
            count,
            limit: limit(kind, self.flow()),
        };
        self.tasks()[at].progress.counters.iter().map(recovery).collect()
    }
}

impl Task {
    pub(super) fn spent(&self, kind: FailureKind) -> u32 {
        self.progress.counters.get(&kind).copied().unwrap_or(0)
    }

    /// Where the remedy is itself a new conversation, the count is the task's and stays.
    pub(super) fn reset_counters_of_attempt(&mut self) {
        self.progress
            .counters
            .retain(|kind, _| matches!(kind, FailureKind::Looping | FailureKind::TurnCeiling));
    }
}

impl Turn<'_> {
    pub(super) fn has_first_step(&self, at: usize, kind: FailureKind) -> bool {
        limit(kind, self.piece.flow()).is_none_or(|limit| self.task(at).spent(kind) < limit)
    }

    /// Whether the engine has taken the failure in hand.
    pub(super) fn first_step(&mut self, at: usize, failure: &Failure) -> bool {
        use FailureKind::*;
        let Some(kind) = failure.kind.filter(|_| !self.is_by_hand(at)) else { return false };
        let (is_agent, can_resume) =
            (self.provider(at).is_some(), self.task(at).conversation().is_some());
        if kind == TurnTemporary && self.piece.flow().ride_out && self.join_outage(at, failure) {
            return true;
        }
        match kind {
            _ if !self.has_first_step(at, kind) => return false,
            Lost => self.resume_after(at, failure),
            _ if !is_agent => return false,
            TurnTemporary => self.resume_after_backoff(at, failure),
            RateLimited => self.slow_down(at, failure),
            Stalled => self.resume_after(at, failure),
            GateFailed | Conflict | ReviewRejected | InvalidProposal | SuspectFiles | NoChanges
            | Budget
                if can_resume =>
            {
                self.resume_after(at, failure)
            }
            // A loop gets here only from an agent that no wrap-up can reach within its turn.
            TurnCeiling | Looping if !self.task(at).only_reads() => self.hand_off(
                at,
                HandoffOrder {
                    cause: failure.clone(),
                    commit_since: None,
                    words: None,
                    by_operator: false,
                },
            ),
            _ => return false,
        }
        true
    }

    /// Counts the step, and says what is being done about the failure.
    pub(super) fn spend(&mut self, at: usize, failure: &Failure) {
        let Some(kind) = failure.kind else { return };
        let count = self.task(at).spent(kind) + 1;
        let of = limit(kind, self.piece.flow())
            .map_or(String::new(), |limit| format!(", {count} of {limit}"));
        self.announce(
            at,
            "task_recovering",
            Level::Warning,
            format!(
                "{}\n{}{of}. No retry is spent.",
                self.task(at).describe(failure),
                words(kind).0
            ),
        );
        self.piece.update(at, |task| {
            task.progress.counters.insert(kind, count);
            task.with_attempt(|attempt| attempt.failure = Some(failure.clone()));
        });
    }

    pub(super) fn resume_after(&mut self, at: usize, failure: &Failure) {
        self.spend(at, failure);
        self.rest(at, Phase::Pending(self.task(at).next_launch(Some(failure.clone()), None)));
    }

    pub(super) fn resume_after_backoff(&mut self, at: usize, failure: &Failure) {
        let earlier = failure.kind.map_or(0, |kind| self.task(at).spent(kind));
        let delay = |first| backoff(first, earlier, self.now.entropy).0;
        let until = self.now.wall.plus(if failure.is(FailureKind::RateLimited) {
            // A longer wait would pass for quiet, and the governor would never come to its pause.
            delay(self.probe_backoff()).min(SETTLING)
        } else {
            delay(self.piece.flow().backoff)
        });
        self.spend(at, failure);
        let next = self.task(at).next_launch(Some(failure.clone()), None);
        self.rest(at, Phase::Backoff { until, failure: failure.clone(), next, is_retry: false });
    }

    /// `setup` was cut short by a shutdown.
    pub(super) fn repeat(&mut self, at: usize, work: Work) {
        let failure = Failure::new(FailureKind::Lost, "Its setup was cut short.");
        if self.has_first_step(at, FailureKind::Lost) {
            self.announce(
                at,
                "job_repeated",
                Level::Warning,
                "Its setup was cut short by a shutdown, and runs again.",
            );
            self.piece.update(at, |task| {
                *task.progress.counters.entry(FailureKind::Lost).or_default() += 1
            });
            self.piece.assign(at, work);
        } else {
            self.fail(at, failure);
        }
    }

    pub(super) fn hand_off(&mut self, at: usize, order: HandoffOrder) {
        self.piece.assign(at, Work::Handoff(order));
    }

    pub(super) fn handed_off(
        &mut self,
        at: usize,
        order: HandoffOrder,
        note: String,
        shortfall: Option<String>,
    ) {
        let HandoffOrder { mut cause, by_operator, .. } = order;
        cause.reason.extend(shortfall.iter().map(|shortfall| format!(" {shortfall}")));
        self.piece.update(at, |task| {
            task.note(Level::Info, format!("Handoff note:\n{note}"));
            task.with_attempt(|attempt| attempt.handoff = Some(note.clone()));
        });
        if by_operator {
            let text = format!("Wrapped up at your request. {}", shortfall.unwrap_or_default());
            self.announce(at, "task_stopped", Level::Warning, text.trim_end());
            return self.rest(at, Phase::Stopped { unstarted: None });
        }
        // The settings may have changed while a late wrap-up waited out a pause.
        if cause.kind.is_some_and(|kind| !self.has_first_step(at, kind)) {
            return self.fail(at, cause);
        }
        self.spend(at, &cause);
        self.piece.update(at, Task::reset_counters_of_attempt);
        let rebase = cause.is(FailureKind::TurnCeiling);
        self.rest(
            at,
            Phase::Pending(Next { rebase, ..Next::attempt(Cue::Handoff { after: cause, note }) }),
        );
    }

    /// Says in the reason that the first step has been tried.
    pub(super) fn with_history(&self, at: usize, mut failure: Failure) -> Failure {
        let spent = failure.kind.map_or(0, |kind| self.task(at).spent(kind));
        let noun = match failure.kind {
            Some(
                FailureKind::GateFailed
                | FailureKind::Conflict
                | FailureKind::ReviewRejected
                | FailureKind::InvalidProposal,
            ) => "repair round",
            Some(FailureKind::Looping | FailureKind::TurnCeiling) => "handoff",
            _ => "resume",
        };
        if spent > 0 {
            failure.reason =
                format!("Still so after {}. {}", counted(spent as usize, noun), failure.reason);
        }
        failure
    }
}
