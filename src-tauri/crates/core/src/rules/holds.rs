//! Holding a provider, probing it, and going on when the probe gets through.

use super::Transition;
use super::fallback::is;
use crate::failure::Source;
use crate::piece::Piece;
use crate::provider::{Hold, Throttle};
use crate::task::{Fate, TaskStatus};
use crate::{Event, Failure, FailureKind, LaunchEnding, Outcome, TaskKey, Time};
use crate::{Held, Holds, Provider};

impl Piece {
    /// The ready task that is next in line to probe the provider: one of its own, or else one that
    /// has nobody else to fall back on. While work is missing, that can only be the task that lands
    /// it again.
    pub(super) fn next_in_line(&self, provider: &Provider, holds: &Holds) -> Option<TaskKey> {
        let is_own = |at: &TaskKey| match self.hold_of(*at, holds) {
            Some((held, _)) => held == provider,
            None => self.provider(*at).as_ref() == Some(provider),
        };
        let is_stranded = |at: &TaskKey| {
            self.may_fall_back_on(*at, provider, holds)
                && self.alternatives(*at, holds).iter().all(|it| self.hold_for(it, holds).is_some())
        };
        let is_spare = |at: &TaskKey| !self.is_probing(*at, holds);
        let ready = match self.record.missing {
            Some(_) => Vec::from_iter(
                self.restorer().filter(|at| self.index.is_ready(*at) && is_spare(at)),
            ),
            None => Vec::from_iter(self.index.heads_among(is_spare)),
        };
        let first = |fits: &dyn Fn(&TaskKey) -> bool| ready.iter().copied().filter(fits).min();
        first(&is_own).or_else(|| first(&is_stranded))
    }

    fn is_probing(&self, at: TaskKey, holds: &Holds) -> bool {
        holds.values().any(|hold| hold.probe_in(self) == Some(at))
    }
}

impl Transition<'_> {
    /// Fails the task and holds its provider, whose other tasks would meet the same error. The
    /// policy does not apply.
    pub(super) fn fail_and_hold(&mut self, at: TaskKey, failure: Failure) {
        if at == TaskKey::Verdict {
            self.hold_provider(at, failure.clone(), None);
            return match self.piece.will_be_taken(at, &self.providers.holds) {
                true => self.resume_task(at, Some(failure)),
                false => self.degrade_verdict(failure.to_string()),
            };
        }
        self.record_failure(at, Event::TaskFailed, &failure);
        let fate = if self.agent(at).is_some() { Fate::OnHold } else { Fate::AwaitsPerson };
        self.hold_provider(at, failure.clone(), None);
        self.set_status(at, TaskStatus::failed(failure, fate));
    }

    /// What the task's failure says cannot work: its account, or only its model.
    fn provider_behind(&self, at: TaskKey, failure: &Failure) -> Option<Provider> {
        let model =
            failure.limits_one_model().then(|| self.task(at).present_model().unwrap_or_default());
        Some(Provider { model: model.map(str::to_owned), ..self.piece.provider(at)? })
    }

    /// The hold that this failure would add to, with whether the task is its probe.
    pub(super) fn hold_behind(&self, at: TaskKey, failure: &Failure) -> Option<(&Hold, bool)> {
        let hold = self.providers.holds.get(&self.provider_behind(at, failure)?)?;
        Some((hold, hold.probe_in(self.piece) == Some(at)))
    }

    /// With `until`, the hold is a wait that sends its own probe at that time. Each cause is logged
    /// once.
    pub(super) fn hold_provider(&mut self, at: TaskKey, cause: Failure, until: Option<Time>) {
        let Some(provider) = self.provider_behind(at, &cause) else { return };
        let earlier = self.providers.holds.remove(&provider);
        let is_probe = earlier.as_ref().is_some_and(|hold| hold.probe_in(self.piece) == Some(at));
        let same = earlier.as_ref().filter(|hold| hold.cause.kind == cause.kind);
        let is_news = same.is_none();
        let hold = Hold {
            since: same.map_or(Some(self.now.wall), |hold| hold.since),
            failed_probes: same.map_or(0, |hold| hold.failed_probes + u32::from(is_probe)),
            probe: earlier.and_then(|hold| hold.probe).filter(|_| !is_probe),
            cause,
            until,
        };
        if is_news {
            let (provider, hold) = (provider.clone(), Box::new(hold.clone()));
            self.log(match until.map(|until| crate::Span(until.since(self.now.wall))) {
                Some(wait) => Event::ProviderWaiting { provider, hold, wait },
                None => Event::ProviderHeld { provider, hold },
            });
        }
        self.providers.holds.insert(provider, hold);
    }

    /// Makes this ready task the provider's probe unless there is one, and returns whether it did.
    fn try_probe(&mut self, at: TaskKey, provider: &Provider) -> bool {
        let can_go = self.piece.index.is_ready(at)
            && self.piece.may_start(at)
            && !self.piece.is_probing(at, &self.providers.holds);
        let hold = self.providers.holds.get_mut(provider);
        let Some(hold) = hold.filter(|hold| can_go && hold.probe.is_none()) else { return false };
        hold.probe = Some(self.piece.task_ref(at));
        self.log_task(at, Event::ProviderProbed);
        true
    }

    /// Sends a probe for a person. It takes their environment, because the fix may be there.
    pub(super) fn send_probe(&mut self, at: TaskKey) {
        if let Some(provider) = self.piece.hold_of(at, &self.providers.holds).map(|it| it.0.clone())
        {
            self.piece.journal.takes_environment |= self.try_probe(at, &provider);
        }
    }

    pub(super) fn send_due_probes(&mut self) {
        let is_due =
            |hold: &Hold| hold.probe.is_none() && hold.until.is_some_and(|it| it <= self.now.wall);
        let due = self.providers.holds.iter().filter(|(_, hold)| is_due(hold));
        for provider in Vec::from_iter(due.map(|(provider, _)| provider.clone())) {
            if let Some(at) = self.piece.next_in_line(&provider, &self.providers.holds) {
                self.try_probe(at, &provider);
            }
        }
    }

    /// Sends a probe past each hold: the task that met the error, or else the first that waits.
    pub(super) fn probe_holds(&mut self) {
        let unprobed =
            self.piece.holds(&self.providers.holds).into_iter().filter(|it| it.1.probe.is_none());
        for provider in Vec::from_iter(unprobed.map(|(provider, _)| provider.clone())) {
            let mut failed = self.piece.index.on_hold.iter().copied();
            let on_hold =
                failed.find(|at| is(&provider, self.piece.hold_of(*at, &self.providers.holds)));
            if let Some(at) = on_hold {
                self.release_from_hold(at);
            }
            let holds = &self.providers.holds;
            let can_go = |at: &TaskKey| {
                self.piece.record.missing.is_none()
                    && self.piece.index.is_ready(*at)
                    && is(&provider, self.piece.hold_of(*at, holds))
            };
            if let Some(at) = on_hold.filter(can_go).or(self.piece.next_in_line(&provider, holds)) {
                self.piece.journal.takes_environment |= self.try_probe(at, &provider);
            }
        }
    }

    pub(super) fn update_provider_state(&mut self, at: TaskKey, ending: &LaunchEnding) {
        let Some(account) = self.piece.provider(at) else { return };
        if let Some(usage) = &ending.usage {
            self.providers.state_mut(&account).usage = Some(usage.clone());
        }
        let held = self.piece.hold_of(at, &self.providers.holds);
        let is_probe = held.is_some_and(|(_, hold)| hold.probe_in(self.piece) == Some(at));
        let cli_was_missing =
            held.is_some_and(|(_, hold)| hold.cause.is(FailureKind::NeverStarted));
        match &ending.outcome {
            Outcome::Finished { .. } => self.provider_answered(at),
            // The limit of one model shows that the account itself works.
            Outcome::Failed(failure)
                if failure.limits_one_model() && is(&account, held) && is_probe =>
            {
                self.lift_hold_if_probe(at)
            }
            // The task may be the probe of the model's own hold, which stays.
            Outcome::Failed(failure) if failure.limits_one_model() && is(&account, held) => {}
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
            self.piece.provider(at).and_then(|it| self.providers.states.get_mut(&it))
        {
            state.troubled = None;
        }
        self.lift_hold_if_probe(at);
    }

    fn lift_hold_if_probe(&mut self, at: TaskKey) {
        let probed = self
            .piece
            .holds_of(at, &self.providers.holds)
            .find(|(_, hold)| hold.probe_in(self.piece) == Some(at));
        let Some(provider) = probed.map(|(provider, _)| provider.clone()) else { return };
        if self
            .providers
            .holds
            .remove(&provider)
            .is_some_and(|it| it.cause.is(FailureKind::RateLimited))
        {
            self.providers.state_mut(&provider).throttle =
                Some(Throttle { settles_at: self.now.wall, ..Throttle::at(1, self.now.wall) });
        }
        self.log(Event::ProviderReleased(provider));
    }

    pub(super) fn release_tasks_on_hold(&mut self) {
        let (piece, holds) = (&*self.piece, &self.providers.holds);
        let is_free = |at: &TaskKey| {
            piece.hold_of(*at, holds).is_none_or(|(_, hold)| hold.until.is_some())
                || piece.will_be_taken(*at, holds)
        };
        for at in Vec::from_iter(piece.index.on_hold.iter().copied().filter(is_free)) {
            self.release_from_hold(at);
        }
    }

    /// Clears a probe that can no longer start, so that another task can be sent.
    pub(super) fn drop_stuck_probes(&mut self) {
        let (piece, holds) = (&*self.piece, &self.providers.holds);
        let is_stuck = |(provider, hold): &Held| {
            let can_go = |at: TaskKey| {
                let is_own = is(provider, piece.hold_of(at, holds));
                let is_next = piece.index.is_ready(at) && piece.may_start(at);
                match piece.task(at).status() {
                    TaskStatus::Working { .. } => {
                        piece.holds_of(at, holds).any(|(own, _)| own == *provider)
                    }
                    _ => is_next && (is_own || piece.may_fall_back_on(at, provider, holds)),
                }
            };
            let is_ours = hold.probe.as_ref().is_some_and(|probe| probe.piece == piece.record.id);
            is_ours && !hold.probe_in(piece).is_some_and(can_go)
        };
        for provider in Vec::from_iter(holds.iter().filter(is_stuck).map(|it| it.0.clone())) {
            self.providers.holds.entry(provider).and_modify(|hold| hold.probe = None);
        }
    }

    fn release_from_hold(&mut self, at: TaskKey) {
        self.resume_task(at, self.task(at).failure().cloned());
    }
}
