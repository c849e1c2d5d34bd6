//! Holding a provider, probing it, and going on when the probe gets through.

use super::Transition;
use crate::failure::Source;
use crate::flow::Agent;
use crate::piece::Piece;
use crate::provider::{Hold, Throttle};
use crate::task::{Fate, TaskStatus};
use crate::{Event, Failure, FailureKind, LaunchEnding, Outcome, TaskKey, Time};

impl Piece {
    /// The provider's ready task that is next in line. While work is missing, that can only be the
    /// task that lands it again.
    pub(super) fn next_in_line(&self, provider: Agent) -> Option<TaskKey> {
        let ready = self.index.ready.get(&Some(provider))?;
        match self.record.missing {
            Some(_) => self.restorer().filter(|at| ready.contains(at)),
            None => ready.first().copied(),
        }
    }
}

impl Transition<'_> {
    /// Fails the task and holds its provider, whose other tasks would meet the same error. The
    /// policy does not apply.
    pub(super) fn fail_and_hold(&mut self, at: TaskKey, failure: Failure) {
        if at == TaskKey::Verdict {
            self.hold_provider(at, failure.clone(), None);
            return self.degrade_verdict(failure.to_string());
        }
        self.record_failure(at, Event::TaskFailed, &failure);
        let fate = if self.provider(at).is_some() { Fate::OnHold } else { Fate::AwaitsPerson };
        self.hold_provider(at, failure.clone(), None);
        self.set_status(at, TaskStatus::failed(failure, fate));
    }

    pub(super) fn hold_of(&self, at: TaskKey) -> Option<&Hold> {
        self.providers.holds.get(&self.provider(at)?)
    }

    pub(super) fn is_probe(&self, at: TaskKey) -> bool {
        self.hold_of(at).is_some_and(|hold| hold.probe_in(self.piece) == Some(at))
    }

    /// With `until`, the hold is a wait that sends its own probe at that time. Each cause is logged
    /// once.
    pub(super) fn hold_provider(&mut self, at: TaskKey, cause: Failure, until: Option<Time>) {
        let Some(provider) = self.provider(at) else { return };
        let is_probe = self.is_probe(at);
        let earlier = self.providers.holds.remove(&provider);
        let is_news = earlier.as_ref().is_none_or(|hold| hold.cause.kind != cause.kind);
        let hold = Hold {
            since: earlier
                .as_ref()
                .filter(|_| !is_news)
                .map_or(Some(self.now.wall), |hold| hold.since),
            cause,
            until,
            failed_probes: earlier
                .as_ref()
                .filter(|_| !is_news)
                .map_or(0, |hold| hold.failed_probes + u32::from(is_probe)),
            probe: earlier.and_then(|hold| hold.probe).filter(|_| !is_probe),
        };
        if is_news {
            let hold = hold.clone();
            self.log(match until.map(|until| crate::Span(until.since(self.now.wall))) {
                Some(wait) => Event::ProviderWaiting { provider, hold, wait },
                None => Event::ProviderHeld { provider, hold },
            });
        }
        self.providers.holds.insert(provider, hold);
    }

    /// Makes this ready task its provider's probe unless there is one, and returns whether it did.
    fn try_probe(&mut self, at: TaskKey) -> bool {
        let probe = self.piece.task_ref(at);
        let Some(hold) =
            self.provider(at).and_then(|provider| self.providers.holds.get_mut(&provider))
        else {
            return false;
        };
        let goes =
            hold.probe.is_none() && self.piece.index.is_ready(at) && self.piece.may_start(at);
        if goes {
            hold.probe = Some(probe);
            self.log_task(at, Event::ProviderProbed);
        }
        goes
    }

    /// Sends a probe for a person. It takes their environment, because the fix may be there.
    pub(super) fn send_probe(&mut self, at: TaskKey) {
        self.piece.journal.takes_environment |= self.try_probe(at);
    }

    pub(super) fn send_due_probes(&mut self) {
        let due = self
            .providers
            .holds
            .iter()
            .filter(|(_, hold)| hold.until.is_some_and(|until| until <= self.now.wall));
        for at in
            due.filter_map(|(provider, _)| self.piece.next_in_line(*provider)).collect::<Vec<_>>()
        {
            self.try_probe(at);
        }
    }

    /// Sends a probe past each hold: the task that met the error, or else the first that waits.
    pub(super) fn probe_holds(&mut self) {
        let unprobed = self
            .piece
            .holds(&self.providers.holds)
            .into_iter()
            .filter(|(_, hold)| hold.probe.is_none());
        for provider in unprobed.map(|(provider, _)| provider).collect::<Vec<_>>() {
            let on_hold = self
                .piece
                .index
                .on_hold
                .iter()
                .copied()
                .find(|at| self.provider(*at) == Some(provider));
            if let Some(at) = on_hold {
                self.release_from_hold(at);
            }
            let can_go = |at: &TaskKey| {
                self.piece.record.missing.is_none() && self.piece.index.is_ready(*at)
            };
            if let Some(at) = on_hold.filter(can_go).or(self.piece.next_in_line(provider)) {
                self.send_probe(at);
            }
        }
    }

    pub(super) fn update_provider_state(&mut self, at: TaskKey, ending: &LaunchEnding) {
        let Some(provider) = self.provider(at) else { return };
        if let Some(usage) = &ending.usage {
            self.providers.state_mut(provider).usage = Some(usage.clone());
        }
        let cli_was_missing =
            self.hold_of(at).is_some_and(|hold| hold.cause.is(FailureKind::NeverStarted));
        match &ending.outcome {
            Outcome::Finished { .. } => self.provider_answered(at),
            Outcome::Failed(failure)
                if failure.handling().source == Source::Provider && !cli_was_missing => {}
            _ if ending.answered || (cli_was_missing && ending.conversation.is_some()) => {
                self.lift_hold_if_probe(at)
            }
            _ => {}
        }
    }

    pub(super) fn provider_answered(&mut self, at: TaskKey) {
        if let Some(state) =
            self.provider(at).and_then(|provider| self.providers.states.get_mut(&provider))
        {
            state.troubled = None;
        }
        self.lift_hold_if_probe(at);
    }

    fn lift_hold_if_probe(&mut self, at: TaskKey) {
        let Some(provider) = self.provider(at).filter(|_| self.is_probe(at)) else { return };
        if self
            .providers
            .holds
            .remove(&provider)
            .is_some_and(|hold| hold.cause.is(FailureKind::RateLimited))
        {
            self.providers.state_mut(provider).throttle =
                Some(Throttle { settles_at: self.now.wall, ..Throttle::at(1, self.now.wall) });
        }
        self.log(Event::ProviderReleased(provider));
    }

    pub(super) fn release_tasks_on_hold(&mut self) {
        let is_free = |at: &TaskKey| self.hold_of(*at).is_none_or(|hold| hold.until.is_some());
        for at in self.piece.index.on_hold.iter().copied().filter(is_free).collect::<Vec<_>>() {
            self.release_from_hold(at);
        }
    }

    /// Clears a probe that can no longer start, so that another task can be sent.
    pub(super) fn drop_stuck_probes(&mut self) {
        let piece = &*self.piece;
        for (provider, hold) in &mut self.providers.holds {
            let can_go = |at: TaskKey| {
                let task = piece.task(at);
                let is_next = piece.index.is_ready(at) && piece.may_start(at);
                task.agent(piece.flow()) == Some(*provider)
                    && (is_next || matches!(task.status(), TaskStatus::Working { .. }))
            };
            let is_ours = hold.probe.as_ref().is_some_and(|probe| probe.piece == piece.record.id);
            if is_ours && !hold.probe_in(piece).is_some_and(can_go) {
                hold.probe = None;
            }
        }
    }

    fn release_from_hold(&mut self, at: TaskKey) {
        self.resume_task(at, self.task(at).failure().cloned());
    }
}
