//! Holding a provider, probing it, and going on when the probe gets through.

use super::Turn;
use crate::flow::Agent;
use crate::hold::{Hold, Probe};
use crate::task::{Fate, Phase};
use crate::transcript::Level;
use crate::{Ending, Failure, FailureKind, Outcome};

impl Turn<'_> {
    fn provider(&self, at: usize) -> Option<Agent> {
        self.task(at).agent(self.piece.flow())
    }

    /// The task met an error that all of its provider's tasks would meet. The policy is not asked.
    pub(super) fn catch(&mut self, at: usize, failure: Failure) {
        self.record_failure(at, "task_failed", &failure);
        let fate = if self.provider(at).is_some() { Fate::Caught } else { Fate::AwaitsPerson };
        self.hold_provider(at, failure.clone());
        self.rest(at, Phase::Failed { failure, fate });
    }

    pub(super) fn hold_provider(&mut self, at: usize, cause: Failure) {
        let Some(provider) = self.provider(at) else { return };
        let earlier = self.holds.remove(&provider);
        let probe = earlier
            .as_ref()
            .filter(|hold| hold.probe_in(self.piece) != Some(at))
            .and_then(|hold| hold.probe.clone());
        let hold = Hold { cause, probe };
        if earlier.is_none() {
            let text = format!(
                "{}. No new agent of it starts until a check gets through.",
                hold.title(provider)
            );
            self.piece.tell(None, "provider_held", Level::Error, text);
        }
        self.holds.insert(provider, hold);
    }

    /// Lets this ready task past its provider's hold, unless another is already on its way.
    pub(super) fn send_probe(&mut self, at: usize) {
        let probe = Probe { piece: self.piece.record.id, task: self.task(at).spec.id.clone() };
        let Some(hold) = self.provider(at).and_then(|provider| self.holds.get_mut(&provider))
        else {
            return;
        };
        if hold.probe.is_none() && self.piece.index.is_ready(at) {
            hold.probe = Some(probe);
            // The fix may well be in the operator's environment.
            self.piece.journal.takes_environment = true;
            self.piece.tell(
                Some(at),
                "provider_probed",
                Level::Info,
                "Goes ahead, to check whether the hold can lift.",
            );
        }
    }

    /// Check Again: for each hold, the task that met the error goes ahead, or else the first that waits.
    pub(super) fn probe_holds(&mut self) {
        let unprobed =
            self.piece.holds(self.holds).into_iter().filter(|(_, hold)| hold.probe.is_none());
        for provider in unprobed.map(|(provider, _)| provider).collect::<Vec<_>>() {
            let index = &self.piece.index;
            let caught =
                index.caught.iter().copied().find(|at| self.provider(*at) == Some(provider));
            let waiting = index.ready.get(&Some(provider)).and_then(|lane| lane.first().copied());
            if let Some(at) = caught {
                self.release(at);
            }
            if let Some(at) = caught.or(waiting) {
                self.send_probe(at);
            }
        }
    }

    pub(super) fn judge_probe(&mut self, at: usize, ending: &Ending) {
        let Some(hold) = self.provider(at).and_then(|provider| self.holds.get(&provider)) else {
            return;
        };
        let got_through = match &ending.outcome {
            Outcome::Finished { .. } => true,
            Outcome::Failed(failure) if failure.kind.is_some_and(FailureKind::holds_provider) => {
                false
            }
            _ => {
                ending.answered
                    || (hold.cause.is(FailureKind::NeverStarted) && ending.conversation.is_some())
            }
        };
        if got_through {
            self.lift_hold_if_probe(at);
        }
    }

    pub(super) fn lift_hold_if_probe(&mut self, at: usize) {
        if let Some(provider) = self.provider(at)
            && self.holds.get(&provider).is_some_and(|hold| hold.probe_in(self.piece) == Some(at))
        {
            self.holds.remove(&provider);
            self.piece.tell(
                None,
                "provider_released",
                Level::Success,
                format!("{} works again.", provider.label()),
            );
        }
    }

    /// Frees the tasks of a hold that has lifted, and forgets a probe that can no longer go.
    pub(super) fn follow_holds(&mut self) {
        let is_free = |at: &usize| {
            self.provider(*at).is_none_or(|provider| !self.holds.contains_key(&provider))
        };
        for at in self.piece.index.caught.iter().copied().filter(is_free).collect::<Vec<_>>() {
            self.release(at);
        }
        let piece = &*self.piece;
        for (provider, hold) in self.holds.iter_mut() {
            let can_go = |at: usize| {
                let task = &piece.tasks()[at];
                let is_next = piece.index.is_ready(at) && !piece.record.paused;
                task.agent(piece.flow()) == Some(*provider)
                    && (is_next || matches!(task.phase(), Phase::Working { .. }))
            };
            if hold.probe_in(piece).is_some_and(|at| !can_go(at)) {
                hold.probe = None;
            }
        }
    }

    fn release(&mut self, at: usize) {
        let task = self.task(at);
        self.rest(at, Phase::Pending(task.next_launch(task.failure().cloned(), None)));
    }
}
