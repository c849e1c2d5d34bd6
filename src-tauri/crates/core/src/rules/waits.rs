//! Trouble that passes by itself: outages, usage limits and rate limits.

use std::time::Duration;

use super::{Transition, backoff};
use crate::provider::{SETTLING, Throttle};
use crate::{Event, Failure, FailureKind, Piece, Span, TaskKey, Time, World};

/// The shortest delay for anything that may repeat for ever, however short `backoff` is.
const SHORTEST_PROBE_BACKOFF: Duration = Duration::from_secs(1);
/// How often to probe a usage limit that names no reset time.
const BLIND_PROBE_INTERVAL: Duration = Duration::from_secs(30 * 60);
const FIRST_RATE_PAUSE: Duration = Duration::from_secs(5 * 60);
const LONGEST_RATE_PAUSE: Duration = Duration::from_secs(60 * 60);

impl World {
    /// The times at which a wait ends or a throttle eases, for providers that a task is waiting
    /// for.
    pub(crate) fn provider_deadlines(&self) -> impl Iterator<Item = Time> {
        let holds = &self.providers.holds;
        let probes = holds
            .iter()
            .filter(|(_, hold)| hold.probe.is_none())
            .map(|(provider, hold)| (provider, hold.until));
        let states =
            self.providers.states.iter().filter(|(provider, _)| !holds.contains_key(provider));
        let growth = states
            .map(|(provider, state)| (provider, state.throttle.map(|throttle| throttle.grows_at)));
        probes.chain(growth).filter_map(|(provider, deadline)| {
            let mut started = self.live_pieces().filter(|piece| piece.record.start.is_some());
            let waits = |piece: &Piece| {
                piece
                    .next_in_line(provider, holds)
                    .is_some_and(|at| !piece.is_held_back() || piece.may_restore(at))
            };
            deadline.filter(|_| started.any(waits))
        })
    }
}

impl Transition<'_> {
    pub(super) fn probe_backoff(&self) -> Span {
        Span(self.piece.flow().backoff.0.max(SHORTEST_PROBE_BACKOFF))
    }

    /// How many probes have failed with this kind, counting this task's launch.
    fn failed_probes(&self, at: TaskKey, failure: &Failure) -> u32 {
        let held =
            self.hold_behind(at, failure).filter(|(hold, _)| hold.cause.kind == failure.kind);
        held.map_or(0, |(hold, is_probe)| hold.failed_probes + u32::from(is_probe))
    }

    /// Makes the provider wait. An existing wait is changed only by its probe, or by a usage limit
    /// that resets later.
    fn wait_until(&mut self, at: TaskKey, failure: &Failure, until: Time) {
        let may_change = |(hold, is_probe): (&crate::Hold, bool)| {
            is_probe
                || hold
                    .until
                    .is_some_and(|earlier| failure.is(FailureKind::UsageLimit) && earlier < until)
        };
        if self.hold_behind(at, failure).is_none_or(may_change) {
            self.hold_provider(at, failure.clone(), Some(until));
        }
    }

    /// Returns whether the failure is part of an outage: temporary errors in two tasks with no
    /// success between them. An outage spends no first step.
    pub(super) fn join_outage(&mut self, at: TaskKey, failure: &Failure) -> bool {
        let Some(provider) = self.piece.provider(at) else { return false };
        let task = self.piece.task_ref(at);
        let other = self
            .providers
            .state_mut(&provider)
            .troubled
            .replace(task.clone())
            .filter(|earlier| *earlier != task);
        if other.is_none() && self.hold_behind(at, failure).is_none() {
            return false;
        }
        let delay =
            backoff(self.probe_backoff(), self.failed_probes(at, failure), self.now.entropy);
        self.wait_until(at, failure, self.now.wall.plus(delay.0));
        self.log_and_note(at, Event::TaskWaiting(failure.clone()));
        self.resume_task(at, Some(failure.clone()));
        true
    }

    pub(super) fn wait_for_reset(
        &mut self,
        at: TaskKey,
        failure: Failure,
        resets_at: Option<Time>,
    ) {
        let now = self.now.wall;
        // A reset time that has passed must not make the probes spin.
        let soonest =
            now.plus(backoff(Span(SHORTEST_PROBE_BACKOFF), self.failed_probes(at, &failure), 0).0);
        self.wait_until(
            at,
            &failure,
            resets_at.map_or(now.plus(BLIND_PROBE_INTERVAL), |reset| reset.max(soonest)),
        );
        self.resume_after(at, &failure);
    }

    /// The governor: halve the provider's concurrency, and at one, pause it.
    pub(super) fn slow_down(&mut self, at: TaskKey, failure: &Failure) {
        let Some(provider) = self.piece.provider(at) else { return };
        let (now, throttle) = (self.now.wall, self.providers.state_mut(&provider).throttle);
        let unthrottled = self.piece.flow().parallel.min(self.max_agents as u32);
        let concurrency = throttle.map_or(unthrottled, |throttle| throttle.limit);
        // A clock that was set back must not prolong the settling time.
        let is_settling = throttle.is_some_and(|throttle| {
            now < throttle.settles_at && throttle.settles_at <= now.plus(SETTLING)
        });
        if self.hold_behind(at, failure).is_some() || (concurrency <= 1 && !is_settling) {
            let doublings = self.failed_probes(at, failure).min(8);
            self.wait_until(
                at,
                failure,
                now.plus((FIRST_RATE_PAUSE * (1 << doublings)).min(LONGEST_RATE_PAUSE)),
            );
            return self.resume_after(at, failure);
        }
        if !is_settling {
            let limit = concurrency / 2;
            self.providers.state_mut(&provider).throttle = Some(Throttle::at(limit, now));
            self.log(Event::ProviderThrottled { provider, limit });
        }
        self.resume_after_backoff(at, failure);
    }
}
