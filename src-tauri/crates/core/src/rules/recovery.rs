//! The first step for each kind: what the engine does by itself before the policy is asked.

use super::{Transition, backoff, counted};
use crate::flow::Flow;
use crate::job::{HandedOff, HandoffOrder, Work};
use crate::piece::Piece;
use crate::provider::SETTLING;
use crate::task::{Next, Task, TaskStatus};
use crate::transcript::Level;
use crate::{Cue, Event, Failure, FailureKind, Recovery, Remedy, StopCause, TaskKey};

/// The first step for a kind, with how often it is tried. `None` if it has none under these settings.
pub(crate) fn first_step_in_words(kind: FailureKind, flow: &Flow) -> Option<String> {
    let remedy = kind.remedy()?;
    match remedy.limit(flow) {
        Some(0) => None,
        Some(1) | None => Some(remedy.label().to_owned()),
        Some(times) => Some(format!("{} ×{times}", remedy.label())),
    }
}

impl Piece {
    pub fn recoveries(&self, at: TaskKey) -> Vec<Recovery> {
        let recovery = |(&kind, &count): (&FailureKind, &u32)| {
            let (remedy, label) = crate::failure::handling(Some(kind)).first_step?;
            Some(Recovery {
                kind,
                label: label.to_owned(),
                count,
                limit: remedy.limit(self.flow()),
            })
        };
        self.task(at).progress.counters.iter().filter_map(recovery).collect()
    }
}

impl Task {
    pub(super) fn first_steps_taken(&self, kind: FailureKind) -> u32 {
        self.progress.counters.get(&kind).copied().unwrap_or(0)
    }

    /// Resets the counts of first steps, except for those that start a new conversation, which are
    /// counted for the whole task.
    pub(super) fn reset_counters_of_attempt(&mut self) {
        self.progress
            .counters
            .retain(|kind, _| kind.remedy().is_some_and(Remedy::starts_new_conversation));
    }
}

impl Transition<'_> {
    pub(super) fn has_first_step(&self, at: TaskKey, kind: FailureKind) -> bool {
        let is_left = |limit| self.task(at).first_steps_taken(kind) < limit;
        kind.remedy().is_some_and(|remedy| remedy.limit(self.piece.flow()).is_none_or(is_left))
    }

    /// Tries the first step for the failure's kind, and returns whether there was one to try.
    pub(super) fn first_step(&mut self, at: TaskKey, failure: &Failure) -> bool {
        use Remedy::*;
        let Some(kind) = failure.kind.filter(|_| !self.is_by_hand(at)) else { return false };
        let Some(remedy) = kind.remedy() else { return false };
        let (is_agent, can_resume) =
            (self.agent(at).is_some(), self.task(at).conversation().is_some());
        if remedy == Backoff && self.piece.flow().ride_out && self.join_outage(at, failure) {
            return true;
        }
        match remedy {
            _ if !self.has_first_step(at, kind) => return false,
            GoOn => self.resume_after(at, failure),
            _ if !is_agent => return false,
            Backoff => self.resume_after_backoff(at, failure),
            SlowDown => self.slow_down(at, failure),
            Resume => self.resume_after(at, failure),
            Repair | AskAgain | LastAllowance if can_resume => self.resume_after(at, failure),
            // A loop gets here only from an agent that no wrap-up can reach within its turn.
            HandOff | WrapUp if !self.task(at).only_reads() => self.hand_off(
                at,
                HandoffOrder {
                    cause: failure.clone(),
                    commit_since: None,
                    words: None,
                    by_operator: false,
                },
            ),
            Repair | AskAgain | LastAllowance | HandOff | WrapUp => return false,
            // These two are taken where their details are known: the reset time, and the conflict.
            AwaitReset | ResolveAgain => return false,
        }
        true
    }

    /// Counts the first step and logs it.
    pub(super) fn record_first_step(&mut self, at: TaskKey, failure: &Failure) {
        let Some((kind, remedy)) = failure.kind.and_then(|it| Some((it, it.remedy()?))) else {
            return;
        };
        let count = self.task(at).first_steps_taken(kind) + 1;
        self.log_and_note(at, Event::TaskRecovering { failure: failure.clone(), remedy, count });
        self.piece.update(at, |task| {
            task.progress.counters.insert(kind, count);
            task.with_attempt(|attempt| attempt.failure = Some(failure.clone()));
        });
    }

    pub(super) fn resume_after(&mut self, at: TaskKey, failure: &Failure) {
        self.record_first_step(at, failure);
        self.resume_task(at, Some(failure.clone()));
    }

    pub(super) fn resume_after_backoff(&mut self, at: TaskKey, failure: &Failure) {
        let earlier = failure.kind.map_or(0, |kind| self.task(at).first_steps_taken(kind));
        let delay = |first| backoff(first, earlier, self.now.entropy).0;
        let until = self.now.wall.plus(if failure.is(FailureKind::RateLimited) {
            // A longer wait would count as quiet time, and the governor would never pause the
            // provider.
            delay(self.probe_backoff()).min(SETTLING)
        } else {
            delay(self.piece.flow().backoff)
        });
        self.record_first_step(at, failure);
        let next = self.task(at).next_launch(Some(failure.clone()), None);
        self.set_status(
            at,
            TaskStatus::Backoff { until, failure: failure.clone(), next, is_retry: false },
        );
    }

    /// Repeats a `setup` that a shutdown cut short.
    pub(super) fn repeat_setup(&mut self, at: TaskKey, work: Work) {
        let failure = Failure::new(FailureKind::Lost, "Its setup was cut short.");
        if self.has_first_step(at, FailureKind::Lost) {
            self.log_and_note(at, Event::JobRepeated { in_gate: false });
            self.piece.update(at, |task| {
                *task.progress.counters.entry(FailureKind::Lost).or_default() += 1
            });
            self.piece.assign_job(at, work);
        } else {
            self.fail(at, failure);
        }
    }

    pub(super) fn hand_off(&mut self, at: TaskKey, order: HandoffOrder) {
        self.piece.assign_job(at, Work::Handoff(order));
    }

    pub(super) fn handed_off(
        &mut self,
        at: TaskKey,
        order: HandoffOrder,
        HandedOff { note, shortfall }: HandedOff,
    ) {
        let HandoffOrder { mut cause, by_operator, .. } = order;
        if let Some(shortfall) = &shortfall {
            cause = cause.followed_by(shortfall);
        }
        self.piece.update(at, |task| {
            task.note(Level::Info, format!("Handoff note:\n{note}"));
            task.with_attempt(|attempt| attempt.handoff = Some(note.clone()));
        });
        if by_operator {
            self.log_and_note(at, Event::TaskStopped(StopCause::WrapUp { shortfall }));
            return self.set_status(at, TaskStatus::Stopped { unstarted: None });
        }
        // The settings may have changed while a late wrap-up waited out a pause.
        if cause.kind.is_some_and(|kind| !self.has_first_step(at, kind)) {
            return self.fail(at, cause);
        }
        self.record_first_step(at, &cause);
        self.piece.update(at, Task::reset_counters_of_attempt);
        let rebase = cause.is(FailureKind::TurnCeiling);
        self.set_status(
            at,
            TaskStatus::Pending(Next {
                rebase,
                ..Next::attempt(Cue::Handoff { after: cause, note })
            }),
        );
    }

    /// Adds to the failure's reason how often the first step was tried.
    pub(super) fn with_history(&self, at: TaskKey, failure: Failure) -> Failure {
        let spent = failure.kind.map_or(0, |kind| self.task(at).first_steps_taken(kind));
        let noun = match failure.kind.and_then(FailureKind::remedy) {
            _ if spent == 0 => return failure,
            Some(Remedy::Repair) => "repair round",
            Some(remedy) if remedy.starts_new_conversation() => "handoff",
            _ => "resume",
        };
        failure.after(&format!("Still so after {}.", counted(spent as usize, noun)))
    }
}
