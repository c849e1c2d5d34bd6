//! Which agent and model fill each role.

use std::collections::BTreeMap;

use super::{Agent, Flow, Value};
use crate::SprintPhase;

/// The agent and model that one layer sets for a role. What it omits comes from the next layer.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RoleChoice<'a> {
    pub agent: Option<Agent>,
    pub model: Option<&'a str>,
}

/// The settings `PREFIX_agent` and `PREFIX_model`, by their prefix.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Roles {
    agents: BTreeMap<String, Agent>,
    models: BTreeMap<String, String>,
}

impl Roles {
    pub(super) fn of(values: &[(&str, &Value)]) -> Self {
        let with = |suffix| {
            values.iter().filter_map(move |(key, value)| {
                Some((key.strip_suffix(suffix)?.to_owned(), value.to_string()))
            })
        };
        let agents = with("_agent").filter_map(|(role, name)| Some((role, name.parse().ok()?)));
        Self { agents: agents.collect(), models: with("_model").collect() }
    }

    fn named(&self, role: &str) -> RoleChoice<'_> {
        RoleChoice {
            agent: self.agents.get(role).copied(),
            model: self.models.get(role).map(String::as_str),
        }
    }

    pub(crate) fn worker(&self, phase: SprintPhase) -> RoleChoice<'_> {
        self.named(phase.name())
    }

    pub(crate) fn reviewer(&self, phase: SprintPhase) -> [RoleChoice<'_>; 2] {
        [self.named(&format!("{}_reviewer", phase.name())), self.named("reviewer")]
    }

    pub(crate) fn verdict(&self) -> [RoleChoice<'_>; 2] {
        [self.named("verdict"), self.named("reviewer")]
    }
}

impl Flow {
    /// Picks the agent and model, the nearest layer first. A model that was set for one agent is
    /// not given to another.
    pub(crate) fn resolve_agent<'a>(
        &'a self,
        nearest_first: &[RoleChoice<'a>],
    ) -> (Agent, Option<&'a str>) {
        let over = |(agent, model), layer: &RoleChoice<'a>| {
            let inherited = if layer.agent.is_none_or(|own| own == agent) { model } else { None };
            (layer.agent.unwrap_or(agent), layer.model.or(inherited))
        };
        let (agent, model) =
            nearest_first.iter().rev().fold((self.agent, self.model.as_deref()), over);
        (agent, model.filter(|model| !model.trim().is_empty()))
    }
}
