//! What is known of each provider. Limits belong to an account, so this spans all pieces.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::flow::Agent;
use crate::flow::AgentChoice;
use crate::piece::Piece;
use crate::{Failure, FailureKind, PieceId, TaskKey, Time, UsageWindow};
use crate::{LaunchOrder, Work};

/// How long a lowered concurrency is left to take effect.
pub(crate) const SETTLING: Duration = Duration::from_secs(2 * 60);
/// How long it must be quiet for the concurrency to grow by one.
const QUIET: Duration = Duration::from_secs(5 * 60);

/// What a limit applies to: an agent's account, or one model of that.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Provider {
    pub agent: Agent,
    /// The account's fingerprint. It is empty for an agent that has no account.
    pub account: String,
    /// The model as tasks name it, where the empty name is the default model. `None` is all models.
    pub model: Option<String>,
}

impl Provider {
    pub fn label(&self) -> String {
        match self.model.as_deref() {
            None => self.agent.label(),
            Some("") => format!("{} with its default model", self.agent.label()),
            Some(model) => format!("{} with {model}", self.agent.label()),
        }
    }

    /// Whether a launch of this choice, which `account` pays for, is subject to the provider's limits.
    pub fn covers(&self, choice: &AgentChoice, account: &str) -> bool {
        let model = choice.model.as_deref().unwrap_or_default();
        (self.agent, &*self.account) == (choice.agent, account)
            && self.model.as_ref().is_none_or(|limited| limited == model)
    }
}

impl From<Provider> for String {
    fn from(Provider { agent, account, model }: Provider) -> Self {
        let model = model.map(|model| format!("/{model}")).unwrap_or_default();
        format!("{agent}/{account}{model}")
    }
}

impl TryFrom<String> for Provider {
    type Error = crate::Refusal;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let mut parts = text.splitn(3, '/').map(str::to_owned);
        let agent = parts.next().unwrap_or_default().parse()?;
        Ok(Self { agent, account: parts.next().unwrap_or_default(), model: parts.next() })
    }
}

/// An account's hold sorts before those of its models, and so is the one that a task waits for first.
pub type Holds = BTreeMap<Provider, Hold>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Providers {
    pub holds: Holds,
    pub states: BTreeMap<Provider, ProviderState>,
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

pub type Held<'a> = (&'a Provider, &'a Hold);

impl Hold {
    pub fn title(&self, provider: &Provider) -> String {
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

    /// Whether a probe is out or will be sent, so that the hold needs no person.
    pub(crate) fn will_lift(&self) -> bool {
        self.until.is_some() || self.probe.is_some()
    }

    pub(crate) fn probe_in(&self, piece: &Piece) -> Option<TaskKey> {
        let probe = self.probe.as_ref().filter(|probe| probe.piece == piece.record.id)?;
        piece.index.key_of(&probe.task)
    }
}

impl Providers {
    /// `None` unless the governor has lowered it.
    pub fn concurrency(&self, account: &Provider) -> Option<u32> {
        Some(self.states.get(account)?.throttle?.limit)
    }

    pub(crate) fn state_mut(&mut self, account: &Provider) -> &mut ProviderState {
        self.states.entry(account.clone()).or_default()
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
    /// The account that pays for this agent's next launch in the piece.
    pub fn account_of(&self, agent: Agent) -> Provider {
        Provider { agent, account: self.fingerprint(agent).to_owned(), model: None }
    }

    pub(crate) fn fingerprint(&self, agent: Agent) -> &str {
        self.record.accounts.get(&agent).map_or("", |account| &account.fingerprint)
    }

    /// The account of the task's current or next launch. A live launch keeps the one that it began
    /// with, even if the piece has taken another since.
    pub fn provider(&self, at: TaskKey) -> Option<Provider> {
        let task = self.task(at);
        let now = self.account_of(task.agent(self.flow())?);
        Some(match task.progress.job.as_ref().map(|job| &job.work) {
            Some(Work::Launch(LaunchOrder { account: Some(account), .. })) => {
                Provider { account: account.clone(), ..now }
            }
            _ => now,
        })
    }

    /// The hold that a launch of this choice would meet.
    pub(crate) fn hold_for<'a>(&self, choice: &AgentChoice, holds: &'a Holds) -> Option<Held<'a>> {
        holds.iter().find(|(provider, _)| provider.covers(choice, self.fingerprint(choice.agent)))
    }

    /// The holds on the task's own agent and model, even if the task may go past them.
    pub(crate) fn holds_of<'a>(
        &self,
        at: TaskKey,
        holds: &'a Holds,
    ) -> impl Iterator<Item = Held<'a>> + use<'a> {
        let own = (!holds.is_empty())
            .then(|| self.task(at).choice(self.flow()).zip(self.provider(at)))
            .flatten();
        let covers = move |(provider, _): &Held| {
            own.as_ref().is_some_and(|(choice, own)| provider.covers(choice, &own.account))
        };
        holds.iter().filter(covers)
    }

    /// The one of those that the task waits for first.
    pub(crate) fn hold_of<'a>(&self, at: TaskKey, holds: &'a Holds) -> Option<Held<'a>> {
        self.holds_of(at, holds).next()
    }

    /// The hold that keeps this task from starting: it is not the probe, and no other agent can take it.
    pub(crate) fn hold_on<'a>(&self, at: TaskKey, holds: &'a Holds) -> Option<Held<'a>> {
        let held = self.hold_of(at, holds).filter(|(_, hold)| hold.probe_in(self) != Some(at));
        held.filter(|_| self.index.active.contains(&at) || self.stand_in(at, holds).is_none())
    }

    /// The holds that matter to its unfinished tasks.
    pub fn holds<'a>(&self, holds: &'a Holds) -> Vec<Held<'a>> {
        let waiting = self.index.ready.values().filter_map(|lane| lane.first());
        let involved = waiting.chain(&self.index.on_hold).chain(&self.index.active);
        let met =
            involved.take_while(|_| !holds.is_empty()).filter_map(|at| self.hold_of(*at, holds));
        BTreeMap::from_iter(met).into_iter().collect()
    }

    pub(crate) fn task_ref(&self, at: TaskKey) -> TaskRef {
        TaskRef { piece: self.record.id, task: self.task(at).spec.id.clone() }
    }
}
