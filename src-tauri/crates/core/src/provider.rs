//! What is known of each provider. Limits belong to an account, so this spans all pieces.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::flow::Agent;
use crate::piece::Piece;
use crate::{Failure, FailureKind, PieceId, TaskKey, Time, UsageWindow};

/// How long a lowered concurrency is left to take effect.
pub(crate) const SETTLING: Duration = Duration::from_secs(2 * 60);
/// How long it must be quiet for the concurrency to grow by one.
const QUIET: Duration = Duration::from_secs(5 * 60);

pub type Holds = BTreeMap<Agent, Hold>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Providers {
    pub holds: Holds,
    pub states: BTreeMap<Agent, ProviderState>,
    /// Set while fewer tasks run at once, because the machine ran out of processes or files.
    pub shortage: Option<Shortage>,
}

/// No new agent of the provider starts until a probe gets through.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hold {
    /// The failure has no kind if the cause is that the account changed after a restart.
    pub cause: Failure,
    /// The one task that may start.
    pub probe: Option<TaskRef>,
    /// When a probe is sent automatically. A hold without this waits for a person.
    pub until: Option<Time>,
    /// How many probes have failed with the same kind.
    pub failed_probes: u32,
    /// When a hold of this kind began. Failed probes do not move it.
    pub since: Option<Time>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shortage {
    pub throttle: Throttle,
    /// How many jobs have failed for it since a launch or a landing last got through.
    pub failures: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaskRef {
    pub piece: PieceId,
    pub task: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ProviderState {
    pub throttle: Option<Throttle>,
    /// The last task to meet a temporary error, if nothing has got through since.
    pub troubled: Option<TaskRef>,
    pub usage: Option<UsageWindow>,
}

/// The governor's limit on a provider's agents.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Throttle {
    pub limit: u32,
    pub settles_at: Time,
    pub grows_at: Time,
}

impl Throttle {
    pub(crate) fn at(limit: u32, now: Time) -> Self {
        Self { limit, settles_at: now.plus(SETTLING), grows_at: now.plus(SETTLING + QUIET) }
    }
}

impl Hold {
    pub fn title(&self, provider: Agent) -> String {
        let (provider, cause) =
            (provider.label(), self.cause.kind.map_or("The account changed", FailureKind::label));
        match self.until {
            Some(_) if self.cause.is(FailureKind::TurnTemporary) => {
                format!("{provider} is waiting out an outage")
            }
            Some(_) => format!("{provider} is waiting: {cause}"),
            None => format!("{provider} is on hold: {cause}"),
        }
    }

    pub(crate) fn probe_in(&self, piece: &Piece) -> Option<TaskKey> {
        let probe = self.probe.as_ref().filter(|probe| probe.piece == piece.record.id)?;
        piece.index.key_of(&probe.task)
    }
}

impl Providers {
    /// `None` unless the governor has lowered it.
    pub fn concurrency(&self, provider: Agent) -> Option<u32> {
        Some(self.states.get(&provider)?.throttle?.limit)
    }

    pub(crate) fn state_mut(&mut self, provider: Agent) -> &mut ProviderState {
        self.states.entry(provider).or_default()
    }

    pub(crate) fn relax_throttles(&mut self, now: Time, max_agents: usize) {
        while let Some(Shortage { throttle, .. }) =
            self.shortage.as_mut().filter(|it| it.throttle.grows_at <= now)
        {
            throttle.limit += 1;
            throttle.grows_at = throttle.grows_at.plus(QUIET);
            self.shortage.take_if(|it| it.throttle.limit as usize >= max_agents);
        }
        for (provider, state) in &mut self.states {
            // Time in a pause for a rate limit is not quiet time.
            let is_paused = self
                .holds
                .get(provider)
                .is_some_and(|hold| hold.cause.is(FailureKind::RateLimited));
            while let Some(throttle) =
                state.throttle.as_mut().filter(|throttle| throttle.grows_at <= now && !is_paused)
            {
                throttle.limit += 1;
                throttle.grows_at = throttle.grows_at.plus(QUIET);
                state.throttle.take_if(|throttle| throttle.limit as usize >= max_agents);
            }
        }
    }

    pub(crate) fn forget(&mut self, piece: PieceId) {
        for hold in self.holds.values_mut() {
            hold.probe.take_if(|probe| probe.piece == piece);
        }
    }
}

impl Piece {
    /// The hold that keeps this task from starting.
    pub(crate) fn hold_on<'a>(&self, at: TaskKey, holds: &'a Holds) -> Option<&'a Hold> {
        let hold = holds.get(&self.task(at).agent(self.flow())?)?;
        (hold.probe_in(self) != Some(at)).then_some(hold)
    }

    /// The holds that matter to its unfinished tasks.
    pub fn holds<'a>(&self, holds: &'a Holds) -> Vec<(Agent, &'a Hold)> {
        let uses = |provider: Agent| {
            let mut involved = self.index.on_hold.iter().chain(&self.index.active);
            self.index.ready.get(&Some(provider)).is_some_and(|ready| !ready.is_empty())
                || involved.any(|at| self.task(*at).agent(self.flow()) == Some(provider))
        };
        holds.iter().map(|(agent, hold)| (*agent, hold)).filter(|(agent, _)| uses(*agent)).collect()
    }

    pub(crate) fn task_ref(&self, at: TaskKey) -> TaskRef {
        TaskRef { piece: self.record.id, task: self.task(at).spec.id.clone() }
    }
}
